"""One request means the same to grpcurl, to the SDK's serde and to the command line."""

import json
import re
import subprocess
import urllib.error
import urllib.request

import pytest
from conftest import ROOT

ALL = {"grpcurl", "serde", "cli"}
LIST = [5, 3, 8, None, 4, 7, 9]
PACKED = [5, 3, 8, -1, 4, 7, 9]
NESTED = {"val": 5, "left": {"val": 3, "left": None, "right": {"val": 4}}, "right": {"val": 8}}
CHAIN = {"sources": [0, 1], "targets": [1, 2]}
ASK_ALL = {"top_moves": 9, "include_line": True, "include_played": True, "include_board": True}

# Each request, and the doors that answer it. The others must refuse it.
CASES = [
    ({"root": [1, 2, 3], "n": 3, "x": 1}, ALL),
    ({"root": LIST, "x": 3, "y": 7, "moves": [5], **ASK_ALL}, ALL),
    ({"root": LIST, "x": 4, "y": 3, "moves": [5], **ASK_ALL}, ALL),
    ({"root": LIST, "findOpening": True, "topMoves": 2, "includeLine": True}, ALL),
    ({"root": LIST, "x": 4, "onlyWinning": True, "includePlayed": True, "id": "a"}, ALL),
    ({"root": LIST, "x": "3", "n": "6", "y": "7", "moves": ["5"], "top_moves": "2"}, ALL),
    ({"root": [1.0, 0, 2e0], "x": 1}, ALL),
    ({"tree": {"text": "[5, 3, 8, null, 4, 7, 9]"}, "x": 8, **ASK_ALL}, ALL),
    ({"tree": {"level_order": {"values": PACKED}}, "x": 8, **ASK_ALL}, ALL),
    ({"tree": {"levelOrder": {"values": [1, 0, 2, -1]}}, "x": 0}, ALL),
    ({"tree": {"root": NESTED}, "x": 3, "top_moves": 9}, ALL),
    ({"tree": {"root": {"val": 0}}, "find_opening": True}, ALL),
    ({"tree": {"edges": {"sources": [4, 4, 2], "targets": [9, 2, 7]}}, "x": 4}, ALL),
    ({"tree": {"edges": CHAIN}, "n": 3, "x": 1, "top_moves": 9}, ALL),
    # Spellings that grpcurl does not take.
    ({"root": [1, 2, 3], "x": 1.0, "y": None, "moves": None}, {"serde", "cli"}),
    ({"root": "[5,3,8,null,4]", "x": 3}, {"serde", "cli"}),
    ({"edges": [[0, 1], [1, 2]], "x": 1, "note": "mine"}, {"serde", "cli"}),
    ({"edges": [["z", "m"], ["m", "a"]], "x": "m", **ASK_ALL}, {"serde", "cli"}),
    # A null or a 0 that may stand for no node. The command line can tell the two apart.
    ({"tree": {"level_order": {"values": [1, 2, None, 3]}}, "x": 1}, {"cli"}),
    ({"tree": {"edges": {"sources": [None, 1, 2], "targets": [1, 2, 3]}}, "x": 1}, {"cli"}),
    ({"tree": {"edges": CHAIN}, "x": 1}, set()),
    # Faults.
    ({"root": [1, 2, 3], "tree": {"text": "[1]"}, "x": 1}, set()),
    ({"root": [1, 2, 3], "x": 1, "move": [2]}, set()),
    ({"root": [1, 2.5], "x": 1}, set()),
    ({"root": [1, 2, 3], "x": 1, "top_moves": -1}, set()),
    ({"root": [1, 2, 3], "x": 1, "find_opening": True}, set()),
    ({"tree": {"edges": {"sources": [1, 1], "targets": [2]}}, "x": 1}, set()),
    ({"tree": {"root": {"val": 1, "left": {"val": 1}}}, "x": 1}, set()),
    ({"tree": {}, "x": 1}, set()),
]


def by_command(command, request):
    run = subprocess.run(command, input=request, capture_output=True, text=True, timeout=60)
    return json.loads(run.stdout) if run.returncode == 0 else None


def by_post(url, request):
    post = urllib.request.Request(url, request.encode(), {"content-type": "application/json"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(post) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        assert error.code == 422
        return None


def in_one_spelling(value):
    """Protobuf's JSON has camel case, and a prefix on each enum value."""
    if isinstance(value, dict):
        snake = {re.sub("([A-Z])", r"_\1", key).lower(): item for key, item in value.items()}
        return {key: in_one_spelling(item) for key, item in snake.items() if key != "id"}
    if isinstance(value, list):
        return [in_one_spelling(item) for item in value]
    if isinstance(value, str):
        return re.sub("^(OUTCOME|PLAYER|SIDE)_", "", value).lower()
    return value


@pytest.fixture
def doors(serve):
    """For each door, a function that gives a request's solution, or None if it is refused."""
    address = serve()
    example = [ROOT / "target" / "debug" / "examples" / "http_service", address, "127.0.0.1:0"]
    grpcurl = ["grpcurl", "-plaintext", "-d", "@", address, "treecolor.v1.SolverService/SolveOne"]
    with subprocess.Popen(example, stdout=subprocess.PIPE, text=True) as service:
        url = f"http://{service.stdout.readline().split()[-1]}/solve"
        yield {
            "grpcurl": lambda request: by_command(grpcurl, request),
            "serde": lambda request: by_post(url, request),
            "cli": lambda request: by_command(["treecolor", "solve", "--json"], request),
        }
        service.kill()


@pytest.mark.parametrize(("case", "accepting"), CASES, ids=[json.dumps(it) for it, _ in CASES])
def test_the_doors_that_accept_a_request_give_the_same_answer(doors, case, accepting):
    answers = {door: in_one_spelling(ask(json.dumps(case))) for door, ask in doors.items()}
    assert {door for door, answer in answers.items() if answer} == accepting, answers
    for door in accepting:
        assert "score" in answers[door]
        assert answers[door] == answers[min(accepting)], door
