"""The server among the tools that operators run it with."""

import contextlib
import json
import os
import re
import socket
import subprocess
import urllib.request
from pathlib import Path

import grpc
import pytest
import trustme
from conftest import DEPLOY, ROOT, blocks
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

OPERATIONS = ROOT / "docs" / "operations.md"
GAME = pb.SolveRequest(tree=pb.Tree(text="[1,2,3]"), x=2)


def connect(address, timeout=None):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout)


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
    draining = start_server()
    staying = start_server()
    options = [("grpc.lb_policy_name", "round_robin"), ("grpc.default_authority", "treecolor")]
    target = f"ipv4:{draining.address},{staying.address}"
    with open_upload(draining.address), grpc.insecure_channel(target, options) as channel:
        stub = SolverServiceStub(channel)
        for call in range(300):
            if call == 100:
                draining.terminate()
            assert stub.SolveOne(GAME, timeout=30).score.second == 2
        assert draining.poll() is None, "the upload kept it draining throughout"


@pytest.fixture
def metrics_page(start_server, tmp_path):
    """The page of a server with TLS and tokens that has solved one game and rejected one."""
    authority = trustme.CA()
    both = tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    (tmp_path / "tokens").write_text('sesame a"b\\c\n')
    access = ["--token-file", tmp_path / "tokens", "--tls-cert", both, "--tls-key", both]
    server = start_server("--metrics-listen", "127.0.0.1:0", *access)
    credentials = grpc.ssl_channel_credentials(authority.cert_pem.bytes())
    with grpc.secure_channel(server.address, credentials) as channel:
        games = iter([GAME, pb.SolveRequest()])
        metadata = [("authorization", "Bearer sesame")]
        assert len(list(SolverServiceStub(channel).Solve(games, metadata=metadata))) == 2
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return direct.open(re.search(r"http://\S+", server.banner)[0]).read().decode()


def test_promtool_accepts_the_metrics(metrics_page):
    assert r'treecolor_rejections_total{caller="a\"b\\c",reason="empty_tree"} 1' in metrics_page
    subprocess.run(["promtool", "check", "metrics"], input=metrics_page, text=True, check=True)


def test_promtool_accepts_the_manuals_alerts_and_the_server_has_their_series(
    metrics_page, tmp_path
):
    queries = "".join(blocks(OPERATIONS, "promql")).splitlines()
    rules = [{"alert": f"Alert{index}", "expr": query} for index, query in enumerate(queries)]
    file = tmp_path / "rules.json"
    file.write_text(json.dumps({"groups": [{"name": "treecolor", "rules": rules}]}))
    said = subprocess.check_output(["promtool", "check", "rules", file], text=True)
    assert "SUCCESS: 3 rules found" in said
    for query in queries:
        series = re.findall(r"(?:grpc_server|treecolor)_\w+", query)
        assert series, query
        for name in series:
            assert re.search(rf"^{name}[ {{]", metrics_page, re.M), name


def test_the_kubernetes_file_keeps_to_the_schema(tmp_path):
    text = (DEPLOY / "kubernetes.yaml").read_text()
    for manifest, is_valid in ((text, True), (text.replace("preStop:", "prestop:"), False)):
        (tmp_path / "it.yaml").write_text(manifest)
        run = subprocess.run(["kubernetes-validate", "--strict", tmp_path / "it.yaml"], check=False)
        assert (run.returncode == 0) == is_valid


def test_the_manuals_recipe_makes_certificates_that_work(start_server, tmp_path, monkeypatch):
    make, serve, ask = blocks(OPERATIONS, "sh")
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


def test_probes_are_answered_beside_a_hundred_idle_sockets(start_server):
    server = start_server("--metrics-listen", "127.0.0.1:0")
    address = re.search(r"http://([^/]+)", server.banner)[1]
    with contextlib.ExitStack() as sockets:
        for _ in range(100):
            sockets.enter_context(connect(address))
        probes = []
        for _ in range(100):
            # The Kubernetes file's liveness probe waits this long.
            probes.append(sockets.enter_context(connect(address, timeout=5)))
            probes[-1].sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        assert {probe.recv(15) for probe in probes} == {b"HTTP/1.0 200 OK"}


def test_the_server_takes_no_huge_pages(start_server):
    """The kernel would fill them up again while the server is idle."""
    status = Path(f"/proc/{start_server().pid}/status").read_text()
    assert re.search(r"^THP_enabled:\s0$", status, re.M)


def test_solve_takes_no_huge_pages_if_its_user_has_turned_them_off():
    environment = os.environ | {"MIMALLOC_ALLOW_THP": "0"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["treecolor", "solve", "--json"], env=environment, **pipes) as solve:
        print('{"root":[1],"x":1}', file=solve.stdin, flush=True)
        assert "score" in solve.stdout.readline()
        assert re.search(r"^THP_enabled:\s0$", Path(f"/proc/{solve.pid}/status").read_text(), re.M)
