"""The nginx and HAProxy files, as they are, in front of two replicas."""

import concurrent.futures
import contextlib
import json
import re
import subprocess
import threading
import time
import urllib.request

import grpc
import pytest
from conftest import DEPLOY, ROOT, blocks
from support import GAME, output, running, succeeds, wait_until
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

FRONT = "127.0.0.1:50050"
FRONT_FOR_HTTP_1 = {"nginx": "127.0.0.1:50049", "haproxy": FRONT}
REPLICAS = ["127.0.0.1:50051", "127.0.0.1:50052"]


def nginx(folder):
    paths = "".join(
        f"{module}_temp_path {folder};"
        for module in ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    )
    (folder / "main.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths} include {DEPLOY}/nginx.conf; }}"
    )
    return running("nginx", "-e", folder / "error.log", "-c", folder / "main.conf")


def haproxy(_folder):
    return running("haproxy", "-q", "-db", "-f", DEPLOY / "haproxy.cfg")


@contextlib.contextmanager
def front():
    """A stub for the proxy's port, once a call gets through it."""
    wait_until(lambda: succeeds("treecolor", "health", "--server", FRONT))
    with grpc.insecure_channel(FRONT) as channel:
        yield SolverServiceStub(channel)


@pytest.fixture(params=[nginx, haproxy])
def proxy(request, tmp_path):
    with request.param(tmp_path):
        yield request.param.__name__


@pytest.fixture
def restart(start_server):
    """Starts both replicas, and gives a function that restarts one of them."""
    replicas = [start_server("--listen", address) for address in REPLICAS]

    def restart(at):
        replicas[at].terminate()
        assert replicas[at].wait(timeout=30) == 0
        replicas[at] = start_server("--listen", REPLICAS[at])

    return restart


def test_curl_and_fetch_are_answered_over_http_1(restart, proxy):
    site = f"http://{FRONT_FOR_HTTP_1[proxy]}"
    url = f"{site}/treecolor.v1.SolverService/SolveOne"
    curl = ["curl", "--silent", "--noproxy", "*"]

    def post(game):
        flags = ["-H", "content-type: application/json", "-d", "@-"]
        return json.loads(output(*curl, *flags, url, input=json.dumps(game)))

    [script] = blocks(ROOT / "docs" / "grpc.md", "js")
    script = script.replace("http://localhost:50051", site)
    with front():
        assert post({"root": [1, 2, None, 3], "x": 1})["bestMove"] == 2
        assert post({"root": list(range(1, 100_000)), "x": 2})["bestMove"] == 1
        assert post({"root": [1], "x": 9})["code"] == "invalid_argument"
        assert output("node", "--input-type=module", input=script) == "2"
        assert "<html" in output(*curl, "-H", "accept: text/html", site)


def test_one_retry_is_enough_for_grpcio_in_a_rolling_restart(restart, proxy):
    answered = threading.Semaphore(0)

    def restart_in_turn():
        for at in (0, 1, 0, 1):
            restart(at)
            # The caller is on a replica that works before the next one goes.
            while answered.acquire(blocking=False):
                pass
            assert all(answered.acquire(timeout=30) for _ in range(200))

    calls = retries = 0
    with front() as stub, concurrent.futures.ThreadPoolExecutor() as threads:
        restarts = threads.submit(restart_in_turn)
        while not restarts.done():
            try:
                solution = stub.SolveOne(GAME, timeout=30)
            except grpc.RpcError as error:
                assert error.code() == grpc.StatusCode.UNAVAILABLE
                retries += 1
                solution = stub.SolveOne(GAME, timeout=30)
            assert solution.score.second == 2
            calls += 1
            answered.release()
        restarts.result()
    print(f"{calls} calls, {retries} retried, none lost: ", end="")


def test_the_sdk_loses_no_game_in_a_rolling_restart(restart, proxy, tmp_path):
    games = tmp_path / "games.jsonl"
    games.write_text(output("treecolor", "generate", "--count=100000"))
    expected = output("treecolor", "solve", "--json", games).splitlines()
    command = ["treecolor", "solve", "--json", "--server", FRONT, games]
    with running(*command, stdout=subprocess.PIPE, text=True) as client:
        for index, answer in enumerate(expected):
            if index % 20_000 == 1_000:
                restart(index // 20_000 % 2)
            assert client.stdout.readline().strip() == answer
        assert (client.stdout.read(), client.wait()) == ("", 0)
    print(f"{len(expected)} games: ", end="")


def test_a_busy_caller_reaches_a_new_replica(start_server, proxy):
    flags = ["--max-connection-age=1s", "--listen"]
    start_server(*flags, REPLICAS[0])
    with front() as stub:
        assert stub.SolveOne(GAME, timeout=30).score.second == 2
        start_server(*flags, REPLICAS[1], "--metrics-listen=127.0.0.1:9090")
        get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open

        def it_has_solved_a_game():
            for _ in range(20):
                assert stub.SolveOne(GAME, timeout=30).score.second == 2
            page = get("http://127.0.0.1:9090/metrics").read().decode()
            return re.search(r"^treecolor_nodes_total [1-9]", page, re.M)

        wait_until(it_has_solved_a_game)


def test_a_stream_outlasts_nginxs_default_size_and_timeouts(restart, tmp_path):
    nodes = 1_000_000
    large = pb.SolveRequest(tree=pb.Tree(level_order={"values": range(1, nodes + 1)}), x=nodes)

    def games():
        yield large
        time.sleep(65)
        yield GAME

    # 60 MB of replies, which is more than the buffers on their way can hold.
    rated = pb.SolveRequest(
        tree={"level_order": {"values": range(1, 15_001)}}, x=1, top_moves=nodes
    )

    with nginx(tmp_path), front() as stub:
        unread = stub.Solve(iter([rated] * 250))
        assert [it.solution.score.second for it in stub.Solve(games())] == [nodes - 1, 2]
        assert [len(it.solution.top_moves) for it in unread] == [14_999] * 250
