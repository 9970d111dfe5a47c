"""SolveOne as a plain POST: from curl, from `buf curl`, and from Python's own HTTP client."""

import base64
import gzip
import http.client
import json
import random
import re
import subprocess
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trustme
from conftest import ROOT
from test_grpcurl import responses
from treecolor.v1 import solver_pb2 as pb

SOLVE_ONE = "/treecolor.v1.SolverService/SolveOne"
MIB = 1 << 20
GAME = {"root": [1, 2, None, 3], "x": 1}
JSON = {"content-type": "application/json"}


def connect(address):
    return http.client.HTTPConnection(address, timeout=60)


def send(connection, body, headers=None, method="POST", path=SOLVE_ONE):
    """Sends a dict as JSON, and an iterator in chunks."""
    body = json.dumps(body, separators=",:") if isinstance(body, dict) else body
    connection.request(method, path, body, JSON | (headers or {}))
    return connection.getresponse()


def post(address, body, headers=None):
    response = send(connect(address), body, headers)
    assert response.headers["content-type"] == "application/json"
    return response.status, json.load(response)


def detail(error, name):
    return next(it for it in error["details"] if it["type"] == name)


def rejection(error):
    return detail(error, "treecolor.v1.Rejection")["debug"]


def complete(nodes, **fields):
    """A game in which the second player takes all but one node."""
    return {"root": list(range(1, nodes + 1)), "x": nodes, **fields}


def curl(url, *flags):
    command = ["curl", "--silent", "--show-error", "--noproxy", "*", *flags, url + SOLVE_ONE]
    command += ["-H", "content-type: application/json", "-d", json.dumps(GAME)]
    said = subprocess.check_output([*command, "-w", "%{http_code} %{http_version}"], text=True)
    body, outcome = said.rsplit("\n", 1)
    return json.loads(body).get("bestMove"), outcome


def metrics(server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return direct.open(re.search(r"http://\S+", server.banner)[0]).read().decode()


def test_curl_is_answered_over_both_versions_of_http_and_a_unix_socket(serve, tmp_path):
    url = f"http://{serve()}"
    assert curl(url) == (2, "200 1.1")
    assert curl(url, "--http2-prior-knowledge") == (2, "200 2")
    serve("--listen", f"unix:{tmp_path}/socket")
    assert curl("http://localhost", "--unix-socket", tmp_path / "socket") == (2, "200 1.1")


@pytest.mark.parametrize("version", ["1.1", "2"])
def test_curl_needs_its_certificate_and_its_token(serve, tmp_path, version):
    authority = trustme.CA()
    both = tmp_path / "both.pem"
    roots = tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    authority.cert_pem.write_to_path(roots)
    (tmp_path / "tokens").write_text("sesame")
    tls = ["--tls-cert", both, "--tls-key", both, "--tls-client-ca", roots]
    url = "https://" + serve(*tls, "--token-file", tmp_path / "tokens")
    flags = [f"--http{version}", "--cacert", roots]
    token = ["--oauth2-bearer", "sesame"]
    assert curl(url, *flags, *token, "--cert", both) == (2, f"200 {version}")
    assert curl(url, *flags, "--cert", both) == (None, f"401 {version}")
    with pytest.raises(subprocess.CalledProcessError):
        curl(url, *flags, *token)


def test_buf_curl_is_answered_in_its_default_protocol(serve):
    url = f"http://{serve()}{SOLVE_ONE}"

    def buf_curl(game):
        command = ["buf", "curl", "--schema", ROOT / "proto", "-d", json.dumps(game), url]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert json.loads(buf_curl(GAME).stdout)["bestMove"] == 2
    error = json.loads(buf_curl(GAME | {"x": 99}).stderr)
    assert error["code"] == "invalid_argument"
    assert detail(error, "treecolor.v1.Rejection")


def nested_nodes(slots):
    """The root of a level-order list. The node with k nodes before it has slots 2k+1 and 2k+2."""
    nodes = [{"val": slots[0]}]
    for at, value in enumerate(slots[1:]):
        child = None if value is None else {"val": value}
        nodes[at // 2]["right" if at % 2 else "left"] = child
        if child:
            nodes.append(child)
    return nodes[0]


def varied_games():
    """Generated games in every form and with every question. Some of their moves are illegal."""
    rng = random.Random(1)
    lines = subprocess.check_output(["treecolor", "generate", "--count=1000", "--seed=1"])
    for game in map(json.loads, lines.splitlines()):
        slots = game["root"]
        nodes = [slot for slot in slots if slot is not None]
        parents = [rng.choice(nodes[:at]) for at in range(1, len(nodes))]
        packed = {"values": [-1 if slot is None else slot for slot in slots]}
        trees = [
            {"root": slots},
            {"tree": {"text": json.dumps(slots)}},
            {"tree": {rng.choice(["levelOrder", "level_order"]): packed}},
            {"tree": {"edges": {"sources": parents, "targets": nodes[1:]}}},
            {"tree": {"root": nested_nodes(slots)}},
        ]
        x = game["x"]
        y = rng.choice(nodes)
        move = rng.choice(nodes)
        questions = [
            {"x": x, "n": game["n"]},
            {"x": str(x), "moves": None},
            {"findOpening": True, "top_moves": 3},
            {"x": x, "only_winning": True, "id": 'é"\n'},
            {"x": x, "y": y, "includeLine": True, "topMoves": 1000},
            {"x": x, "y": y, "includePlayed": True, "include_board": True},
            {"x": x, "y": y, "moves": [move]},
        ]
        yield rng.choice(trees) | rng.choice(questions)


def test_a_thousand_games_get_the_same_json_from_curl_and_from_grpcurl(serve):
    address = serve()
    games = list(varied_games())
    request = f'url "{address}{SOLVE_ONE}"\nnoproxy "*"\nheader "content-type: application/json"\n'
    script = "next\n".join(f"{request}data {json.dumps(json.dumps(it))}\n" for it in games)
    lines = subprocess.check_output(["curl", "--silent", "--config", "-"], input=script, text=True)
    posted = [rejection(it) if "code" in it else it for it in map(json.loads, lines.splitlines())]
    streamed = [it.get("solution") or it["rejection"] for it in responses(address, games)]
    # As text, so that the order of the keys counts too.
    assert [json.dumps(it) for it in posted if "score" in it] == [
        json.dumps(it) for it in streamed if "score" in it
    ]
    assert posted == streamed
    assert len(posted) == 1000
    assert 100 < sum("reason" in it for it in posted) < 500


def test_a_field_that_is_null_is_left_out(serve):
    address = serve()
    names = ["id", "tree", "n", "y", "moves", "findOpening", "topMoves"]
    assert post(address, GAME | dict.fromkeys(names)) == post(address, GAME)


def test_protobuf_is_taken_too_and_its_errors_are_json(serve):
    connection = connect(serve())
    headers = {"content-type": "application/proto"}
    for nodes in (3, 100_000):
        tree = {"level_order": {"values": range(1, nodes + 1)}}
        game = pb.SolveRequest(tree=tree, x=nodes, top_moves=nodes)
        response = send(connection, game.SerializeToString(), headers)
        assert response.headers["content-type"] == "application/proto"
        assert len(pb.Solution.FromString(response.read()).top_moves) == nodes - 1

    response = send(connection, b"", headers)
    assert (response.status, response.headers["content-type"]) == (400, "application/json")
    value = detail(json.load(response), "treecolor.v1.Rejection")["value"]
    assert "=" not in value
    assert pb.Rejection.FromString(base64.b64decode(value + "==")).reason == pb.REASON_EMPTY_TREE


def in_chunks(body):
    return (body[at : at + 10_000] for at in range(0, len(body), 10_000))


@pytest.mark.parametrize("length", [100, 16 << 10, (16 << 10) + 1, MIB, MIB + 1])
def test_a_body_may_be_a_mebibyte_however_it_is_sent(serve, length):
    address = serve()
    body = b'\xef\xbb\xbf{"root":[1,2,3],"x":2.0}'.ljust(length)
    zipped = {"content-encoding": "GZip"}
    for sent, headers in [
        (body, {}),
        (in_chunks(body), {}),
        (gzip.compress(body), zipped),
        (in_chunks(gzip.compress(body)), zipped),
    ]:
        status, answer = post(address, sent, headers)
        if length <= MIB:
            assert (status, answer["score"]) == (200, {"first": 1, "second": 2})
        else:
            assert (status, answer["code"]) == (429, "resource_exhausted")
            assert "gRPC" in answer["message"]


def test_a_tree_that_is_nested_too_deeply_is_pointed_to_grpc(serve):
    def chain(depth):
        nodes = "".join(f'{{"val":{node},"left":' for node in range(depth))
        return f'{{"x":0,"tree":{{"root":{nodes}null{"}" * depth}}}}}'

    address = serve()
    assert post(address, chain(125))[1]["score"]["second"] == 124
    for depth in (126, 40_000):
        status, error = post(address, chain(depth))
        assert (status, rejection(error)["reason"]) == (429, "REASON_TOO_LARGE")
        assert "gRPC" in error["message"]


def begin_upload(address, length, headers=None):
    """Sends the headers of a body, and none of its bytes."""
    connection = connect(address)
    connection.request("POST", SOLVE_ONE, None, JSON | {"content-length": length} | (headers or {}))
    return connection


def test_a_refusal_does_not_wait_for_the_body(serve, tmp_path):
    (tmp_path / "tokens").write_text("sesame")
    address = serve("--token-file", tmp_path / "tokens")
    token = {"authorization": "Bearer sesame"}
    for length, headers, status, code in [
        (100, {}, 401, "unauthenticated"),
        (1 << 40, token, 429, "resource_exhausted"),
        (100, token | {"content-encoding": "br"}, 501, "unimplemented"),
        (100, token | {"connect-timeout-ms": "5s"}, 400, "invalid_argument"),
        (100, token | {"connect-timeout-ms": "50"}, 504, "deadline_exceeded"),
        (MIB, token | {"connect-timeout-ms": "50"}, 504, "deadline_exceeded"),
    ]:
        response = begin_upload(address, length, headers).getresponse()
        assert (response.status, json.load(response)["code"]) == (status, code)
    assert post(address, GAME, token | {"connect-timeout-ms": "9999999999"})[0] == 200


def test_the_limits_of_grpc_apply(serve):
    address = serve(
        "--max-nodes=3", "--max-message-size=1KiB", "--max-streams=1", "--allow-origin=*"
    )
    status, error = post(address, complete(4))
    assert (status, rejection(error)["reason"]) == (429, "REASON_TOO_LARGE")
    assert "--max-message-size" in post(address, json.dumps(GAME).ljust(1025))[1]["message"]

    holder = begin_upload(address, 100, {"expect": "100-continue"})
    assert holder.sock.recv(100).startswith(b"HTTP/1.1 100")
    response = send(connect(address), GAME, {"origin": "https://example.org"})
    error = json.load(response)
    assert (response.status, error["code"]) == (503, "unavailable")
    assert response.headers["retry-after"] == "1"
    assert response.headers["access-control-expose-headers"] == "retry-after"
    assert detail(error, "google.rpc.ErrorInfo")["debug"]["reason"] == "OVERLOADED"


@pytest.mark.parametrize("length", [100, MIB])
def test_an_upload_that_stalls_is_ended(serve, length):
    response = begin_upload(serve("--stall-timeout=200ms"), length).getresponse()
    assert detail(json.load(response), "google.rpc.ErrorInfo")["debug"]["reason"] == "STALLED"


def test_calls_are_counted_and_logged_like_any_other(start_server):
    server = start_server("--metrics-listen=127.0.0.1:0")
    assert len(post(server.address, complete(20_000, topMoves=20_000))[1]["topMoves"]) == 19_999
    assert post(server.address, GAME)[0] == 200
    assert post(server.address, {"y": []}, {"x-request-id": "mine"})[0] == 400
    handled = re.findall(r'handled_total\{.*grpc_code="(\w+)".*\} ([1-9]\d*)', metrics(server))
    assert dict(handled) == {"OK": "2", "InvalidArgument": "1"}
    warning = next(line for line in server.stderr if "WARN" in line)
    assert 'request_id="mine"' in warning
    assert 'reason="malformed"' in warning


def test_a_drain_finishes_a_call_that_has_begun_and_closes_an_idle_connection(start_server):
    server = start_server("--drain-timeout=60s")
    body = json.dumps(GAME).encode()
    idle = connect(server.address)
    assert send(idle, GAME).read()
    begun = begin_upload(server.address, len(body), {"expect": "100-continue"})
    assert begun.sock.recv(100).startswith(b"HTTP/1.1 100")
    server.terminate()
    assert idle.sock.recv(1) == b""
    begun.send(body)
    assert json.load(begun.getresponse())["bestMove"] == 2
    begun.close()
    idle.close()
    assert server.wait(timeout=30) == 0


@pytest.mark.parametrize("load", ["rated", "densest"])
def test_two_hundred_mebibytes_at_once_stay_within_the_memory_limit(start_server, load):
    server = start_server("--max-memory=256MiB")
    # The rated game has a reply of 12 MB. The densest has the most items that fit in a body.
    game = complete(160_000, topMoves=160_000) if load == "rated" else {"root": [1] * 524_000}
    body = json.dumps(game, separators=",:").encode().ljust(MIB)

    def call(index):
        response = send(connect(server.address), in_chunks(body) if index % 2 else body)
        while response.read(MIB):
            pass
        return response.status

    with ThreadPoolExecutor(200) as threads:
        assert set(threads.map(call, range(200))) == {200 if load == "rated" else 400}
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())
    print(f"a peak of {int(peak[1]) >> 10} MiB")
    assert int(peak[1]) <= 256 << 10
