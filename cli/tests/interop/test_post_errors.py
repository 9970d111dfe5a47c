"""A POST that goes wrong is told what to change: in its JSON, its path or its content type."""

import gzip
import json
import re
import subprocess

import pytest
from conftest import ROOT
from test_post import GAME, SOLVE_ONE, complete, connect, post, rejection, send

SOLVE = SOLVE_ONE.removesuffix("One")
WORDS_OF_SERDE = (
    r"invalid (type|value|length)|expected|struct|sequence|\bmap\b|field `|EOF|trailing"
)

# Each body, the field that its rejection names, and words of its message.
MISTAKES = [
    # A tree in the wrong place.
    ('{"tree":{"root":[1,2,3]}}', "tree.root", "put the list in the top-level root"),
    ('{"tree":{"levelOrder":[1,2,3]}}', "tree.level_order", "put the list under values"),
    ('{"tree":{"edges":[[1,1],[2,3]]}}', "tree.edges", "pairs in the top-level edges"),
    ('{"tree":{"text":[1,2,3]}}', "tree.text", "is a list; put the list in quotes"),
    ('{"tree":"[1,2,3]"}', "tree", "its text in the top-level root"),
    ('{"tree":[1,2,3]}', "tree", "tree is a list"),
    ('{"tree":{"val":1}}', "tree", "inside tree.root"),
    ('{"root":{"val":1}}', "root", "put nested nodes in tree.root"),
    ('{"edges":{"sources":[1],"targets":[2]}}', "edges", "and targets in tree.edges"),
    ('{"text":"[1]"}', "", "put it inside tree"),
    ('{"tree":{"text":"[1]","x":1}}', "tree", "put it beside tree"),
    ('{"tree":{"text":"Input: root = [1,2,3], x = 1"}}', "tree.text", "send only the list"),
    ('{"root":"Input: root = [1,2,3], x = 1"}', "root", "send only the list"),
    # Keys.
    ('{"root":[1],"topmoves":3}', "", "did you mean top_moves?"),
    ('{"root":[1],"expected":true}', "", "take it out"),
    ('{"tree":{"root":{"val":1,"rigth":{"val":2}}}}', "tree.root", "did you mean right?"),
    (
        '{"tree":{"root":{"val":1,"left":null,"left":null}}}',
        "tree.root",
        "root.left is given twice",
    ),
    ('{"root":[1,2,3],"x":1,"y":null,"y":3}', "y", "y is given twice"),
    ('{"root":[1],"top_moves":1,"topMoves":1}', "top_moves", "given twice"),
    ('{"tree":{"text":"[1]","root":{"val":1}}}', "tree", "keep one of the two"),
    ('{"tree":{"text":"[1]"},"root":[1]}', "root", "both root and tree.text"),
    ('{"tree":{"root":{"val":1,"left":{}}}}', "tree.root", "tree.root.left has no val"),
    # Values.
    ('{"tree":{"levelOrder":{"values":[1,null]}}}', "tree.level_order", "-1 for a missing"),
    ('{"tree":{"edges":{"sources":[null],"targets":[1]}}}', "tree.edges", "a root's row"),
    ('{"edges":[[null,1]]}', "edges", "edges[0][0] is null"),
    ('{"edges":[[1,2,3]]}', "edges", "more than two items"),
    ('{"edges":[["ann","bob"]]}', "edges", "a pair of nodes such as [1,2]"),
    ('{"root":[0,1,2],"x":1,"y":2,"moves":[null]}', "moves[0]", "moves[0] is null"),
    ('{"root":[1,"two"]}', "root", 'root[1] is the string "two"'),
    ('{"root":[1,2.5]}', "root", "root[1] is 2.5"),
    ('{"root":[1,-1,2]}', "root", "null for a missing child"),
    ('{"root":[[1,2]]}', "root", "root[0] is a list"),
    ('{"root":[1],"x":1.5}', "x", "whole number"),
    ('{"root":[1],"x":4294967297}', "x", "to 2147483647"),
    ('{"root":[1],"x":1,"topMoves":true}', "top_moves", "how many"),
    ('{"root":[1],"x":1,"topMoves":-1}', "top_moves", "0 or more"),
    ('{"root":[1],"findOpening":1}', "find_opening", "true or false"),
    # The body as a whole.
    ("[1,2,3]", "", "the request is a list; write one game as an object"),
    (json.dumps(json.dumps(GAME)), "", "write one game as an object"),
    ("null", "", "write one game as an object"),
    ("", "", "the body is empty"),
    ('{"root":[1,2', "", "close each"),
    ("root=[1]&x=1", "", "line 1, column 1, near `root=[1]&x=1`"),
    ('{"x":1,\n"id":"é",}'.encode(), "", "line 2, column 10"),
    ('{"root":[1],"x":1} {"root":[1],"x":1}', "", "one game in each POST"),
    (json.dumps(GAME).encode("utf-16"), "", "UTF-16; save or send it as UTF-8"),
    (json.dumps(GAME).encode("utf-16-le"), "", "UTF-16"),
    (json.dumps(GAME).encode("utf-16-be"), "", "UTF-16"),
    (b'{"id":"\xff"}', "", "byte 8 of the body is not UTF-8"),
    (gzip.compress(b"{}"), "", "content-encoding: gzip"),
]


def test_each_mistake_of_shape_names_its_field_and_its_mend(serve):
    address = serve()
    for body, field, words in MISTAKES:
        status, error = post(address, body)
        found = rejection(error)
        assert (status, error["code"]) == (400, "invalid_argument"), body
        assert (found["reason"], found.get("field", "")) == ("REASON_MALFORMED", field), body
        assert words in error["message"], error["message"]
        assert not re.search(WORDS_OF_SERDE, error["message"].replace('"expected"', "")), body


@pytest.mark.parametrize("padding", [0, 100_000])
def test_a_rejection_names_the_form_that_was_sent_and_the_item(serve, padding):
    address = serve()
    for tree, field, index in [
        ({"root": [1, 7, 7]}, "root", 2),
        ({"root": [1, 2, "three"]}, "root", 2),
        ({"root": "[1,7,7]"}, "root", 2),
        ({"edges": [[1, 2], [2, 1]]}, "edges", 1),
        ({"edges": [[1, 2], [2, None]]}, "edges", 1),
        ({"tree": {"text": "[1,7,7]"}}, "tree.text", 2),
        ({"tree": {"levelOrder": {"values": [1, 7, 7]}}}, "tree.level_order", 2),
        ({"tree": {"levelOrder": {"values": [1, 7, None]}}}, "tree.level_order", 2),
        ({"tree": {"edges": {"sources": [1, None], "targets": [2, 1]}}}, "tree.edges", 1),
        ({"tree": {"root": {"val": 1, "left": {"val": 1}}}}, "tree.root", None),
    ]:
        found = rejection(post(address, json.dumps(tree | {"x": 1}).ljust(padding))[1])
        assert (found["field"], found.get("index")) == (field, index), tree


def test_an_error_starts_with_its_message_and_quotes_little(serve):
    address = serve()
    body = send(connect(address), {"root": [1], "x": 9}).read()
    assert body.startswith(b'{"code":"invalid_argument","message":"x is 9, but')
    long = "é" * 100_000
    for body in [{long: 1}, {"x": long}, f'{{"id":"{long}" {long}'.encode()]:
        assert len(post(address, body)[1]["message"]) < 300


def test_a_post_that_misses_the_interface_is_told_why_in_json(serve):
    address = serve()
    for path, content_type, status, words in [
        ("/", "application/json", 404, f"POST a game to {SOLVE_ONE}"),
        (SOLVE_ONE + "/", "application/json", 404, SOLVE_ONE),
        ("/solve", "text/plain", 404, SOLVE_ONE),
        (SOLVE, "application/json", 404, "streams need gRPC"),
        (SOLVE_ONE, "application/x-www-form-urlencoded", 415, "is application/x-www-form-url"),
        (SOLVE_ONE, "text/plain;charset=UTF-8", 415, "send content-type: application/json"),
        (SOLVE_ONE, None, 415, "no content type"),
        (SOLVE_ONE, "application/grpc-web", 415, "is application/grpc-web"),
        (SOLVE_ONE, "application/grpc", 505, "gRPC needs HTTP/2"),
    ]:
        connection = connect(address)
        headers = {"content-type": content_type} if content_type else {}
        connection.request("POST", path, json.dumps(GAME), headers)
        response = connection.getresponse()
        assert (response.status, response.headers["content-type"]) == (status, "application/json")
        assert words in json.load(response)["message"], (path, content_type)
    assert post(address, GAME, {"content-type": "Application/JSON; charset=utf-8"})[0] == 200


def test_any_other_method_is_shown_how_to_call(serve):
    address = serve()
    for method, path, status in [("GET", "/", 405), ("PUT", SOLVE_ONE, 405), ("GET", "/a", 404)]:
        response = send(connect(address), None, None, method, path)
        assert response.status == status, (method, path)
        assert b"  curl " in response.read()


@pytest.mark.parametrize("nodes", [3, 120_000])
@pytest.mark.parametrize("version", ["--http1.1", "--http2-prior-knowledge"])
@pytest.mark.parametrize(
    ("path", "content_type", "status"),
    [
        (SOLVE_ONE, "application/json", "401"),
        ("/solve", "application/json", "404"),
        (SOLVE_ONE, "text/plain", "415"),
        (SOLVE_ONE, "application/grpc+json", "415"),
    ],
)
def test_a_refusal_reaches_curl_while_it_sends_its_body(
    serve, tmp_path, nodes, version, path, content_type, status
):
    (tmp_path / "tokens").write_text("sesame")
    (tmp_path / "game").write_text(json.dumps(complete(nodes)))
    url = f"http://{serve('--token-file', tmp_path / 'tokens')}{path}"
    command = ["curl", "--silent", "--show-error", "--noproxy", "*", version, url]
    command += ["-H", f"content-type: {content_type}", "--data-binary", f"@{tmp_path / 'game'}"]
    for _ in range(10):
        said = subprocess.check_output([*command, "-w", "%{http_code}"], text=True)
        body, found = said.rsplit("\n", 1)
        assert found == status
        assert json.loads(body)["message"]


def test_a_connect_client_that_calls_solve_learns_that_streams_need_grpc(serve):
    command = ["buf", "curl", "--schema", ROOT / "proto", "--http2-prior-knowledge"]
    command += ["-d", json.dumps(GAME), f"http://{serve()}{SOLVE}"]
    error = json.loads(subprocess.run(command, capture_output=True, timeout=60).stderr)
    assert error["code"] == "unimplemented"
    assert error["message"].startswith("streams need gRPC")


@pytest.mark.parametrize("flags", [[], ["--allow-origin=https://allowed.example"]])
def test_a_refused_preflight_is_logged_once_with_its_origin(start_server, flags):
    server = start_server(*flags)
    for origin in ["https://allowed.example"] * len(flags) + ["https://other.example"] * 5:
        headers = {"origin": origin, "access-control-request-method": "POST"}
        response = send(connect(server.address), None, headers, "OPTIONS")
        is_allowed = response.headers["access-control-allow-origin"] == origin
        assert is_allowed == (origin == "https://allowed.example")
        response.close()
    server.terminate()
    [line] = [line for line in server.stderr if "--allow-origin" in line]
    assert "WARN" in line
    assert "https://other.example" in line
