"""The server among the tools that operators run it with."""

import os
import re
import socket
import subprocess
import threading
import urllib.request

import grpc
import pytest
from conftest import ROOT
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

DEPLOY = ROOT / "docs" / "deploy"
GAME = pb.SolveRequest(tree=pb.Tree(text="[1,2,3]"), x=2)


@pytest.fixture
def reserve():
    """Gives a loopback address that refuses connections until a server takes it."""
    sockets = []

    def address():
        sockets.append(socket.socket())
        sockets[-1].setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sockets[-1].bind(("127.0.0.1", 0))
        return f"127.0.0.1:{sockets[-1].getsockname()[1]}"

    yield address
    for reserved in sockets:
        reserved.close()


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)))


def open_upload(address):
    """A call that has sent only the prefix of a large message, and so keeps a drain going."""

    def frame(kind, flags, stream, payload):
        return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload

    headers = [":method", "POST", ":scheme", "http", "content-type", "application/grpc"]
    headers += [":path", "/treecolor.v1.SolverService/Solve"]
    block = b"".join(
        b"\0" * (index % 2 == 0) + bytes([len(text)]) + text.encode()
        for index, text in enumerate(headers)
    )
    upload = connect(address)
    upload.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0, b""))
    upload.sendall(frame(1, 4, 1, block) + frame(0, 0, 1, b"\0" + (1 << 20).to_bytes(4)))
    assert upload.recv(1), "the server has taken the connection on"
    return upload


def test_a_round_robin_client_loses_no_call_while_a_replica_drains(start_server):
    draining, staying = start_server(), start_server()
    options = [("grpc.lb_policy_name", "round_robin"), ("grpc.default_authority", "treecolor")]
    target = f"ipv4:{draining.address},{staying.address}"
    with open_upload(draining.address), grpc.insecure_channel(target, options) as channel:
        stub = SolverServiceStub(channel)
        for call in range(300):
            if call == 100:
                draining.terminate()
            assert stub.SolveOne(GAME, timeout=30).score.second == 2
        assert draining.poll() is None, "the upload kept it draining throughout"


def test_one_retry_is_enough_while_the_replicas_behind_haproxy_restart(start_server, reserve):
    front, *addresses = reserve(), reserve(), reserve()
    replicas = [start_server("--listen", address) for address in addresses]
    environment = dict(zip(["FRONT", "REPLICA_1", "REPLICA_2"], [front, *addresses], strict=True))
    command = ["haproxy", "-q", "-db", "-f", DEPLOY / "haproxy.cfg"]
    answered, finished = threading.Semaphore(0), threading.Event()

    def restart_in_turn():
        for at in (0, 1, 0, 1):
            # The connection is on a replica that works before the next one goes.
            while answered.acquire(blocking=False):
                pass
            if not all(answered.acquire(timeout=30) for _ in range(50)):
                break
            replicas[at].terminate()
            replicas[at].wait()
            replicas[at] = start_server("--listen", addresses[at])
        finished.set()

    proxy = subprocess.Popen(command, env=os.environ | environment)
    restarts = threading.Thread(target=restart_in_turn)
    try:
        with grpc.insecure_channel(front) as channel:
            stub = SolverServiceStub(channel)
            stub.SolveOne(GAME, timeout=30, wait_for_ready=True)
            restarts.start()
            while not finished.is_set():
                try:
                    solution = stub.SolveOne(GAME, timeout=30)
                except grpc.RpcError as error:
                    assert error.code() == grpc.StatusCode.UNAVAILABLE
                    solution = stub.SolveOne(GAME, timeout=30)
                assert solution.score.second == 2
                answered.release()
    finally:
        proxy.kill()
        proxy.wait()
        if restarts.is_alive():
            restarts.join()


def test_promtool_accepts_the_metrics(start_server, tmp_path):
    (tmp_path / "tokens").write_text('sesame a"b\\c\n')
    server = start_server("--metrics-listen", "127.0.0.1:0", "--token-file", tmp_path / "tokens")
    with grpc.insecure_channel(server.address) as channel:
        games = iter([GAME, pb.SolveRequest()])
        metadata = [("authorization", "Bearer sesame")]
        assert len(list(SolverServiceStub(channel).Solve(games, metadata=metadata))) == 2
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    page = direct.open(re.search(r"http://\S+", server.banner)[0]).read()
    assert rb'treecolor_rejections_total{caller="a\"b\\c",reason="empty_tree"} 1' in page
    subprocess.run(["promtool", "check", "metrics"], input=page, check=True)


def test_the_kubernetes_file_keeps_to_the_schema(tmp_path):
    text = (DEPLOY / "kubernetes.yaml").read_text()
    for manifest, is_valid in ((text, True), (text.replace("preStop:", "prestop:"), False)):
        (tmp_path / "it.yaml").write_text(manifest)
        run = subprocess.run(["kubernetes-validate", "--strict", tmp_path / "it.yaml"], check=False)
        assert (run.returncode == 0) == is_valid


def test_the_manuals_recipe_makes_certificates_that_work(start_server, tmp_path, monkeypatch):
    page = (ROOT / "docs" / "operations.md").read_text()
    make, serve, ask = re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S)
    monkeypatch.chdir(tmp_path)
    subprocess.run(["bash", "-e", "-c", make], check=True)
    server = start_server(*serve.split()[2:])
    ask = ask.replace("50051", server.address.split(":")[1])
    assert "second player wins" in subprocess.check_output(["bash", "-e", "-c", ask], text=True)
    with grpc.secure_channel(
        server.address,
        grpc.ssl_channel_credentials(
            *((tmp_path / name).read_bytes() for name in ("ca.pem", "client.key", "client.pem"))
        ),
    ) as channel:
        assert SolverServiceStub(channel).SolveOne(GAME, timeout=30).score.second == 2
