"""One request means the same to the POST, the SDK, the command line and grpcurl.

The table gives each request with the interfaces that answer it, all with the same solution. The
others must refuse it. So every difference between the interfaces is written down here.
"""

import json

import pytest
from conftest import ROOT, blocks
from interfaces import interfaces_to

ALL = {"post", "sdk", "cli", "grpcurl"}
OURS = {"post", "sdk", "cli"}
NONE = set()

LIST = [5, 3, 8, None, 4, 7, 9]
PACKED = [5, 3, 8, -1, 4, 7, 9]
NESTED = {"val": 5, "left": {"val": 3, "left": None, "right": {"val": 4}}, "right": {"val": 8}}
CHAIN = {"sources": [0, 1], "targets": [1, 2]}
ASK_ALL = {"top_moves": 9, "include_line": True, "include_played": True, "include_board": True}


def chain(depth):
    node = None
    for value in range(depth):
        node = {"val": value, "left": node}
    return {"tree": {"root": node}, "x": 0}


CASES = [
    # Protobuf's JSON, in every form of tree.
    ({"root": [1, 2, 3], "n": 3, "x": 1}, ALL),
    ({"root": LIST, "x": 3, "y": 7, "moves": [5], **ASK_ALL}, ALL),
    ({"root": LIST, "x": 4, "y": 3, "moves": [5], **ASK_ALL}, ALL),
    ({"root": LIST, "findOpening": True, "topMoves": 2, "includeLine": True}, ALL),
    ({"root": LIST, "x": 4, "onlyWinning": True, "includePlayed": True, "id": "a"}, ALL),
    ({"root": LIST, "x": "3", "n": "6", "y": "7", "moves": ["5"], "top_moves": "2"}, ALL),
    ({"root": [1.0, 0, 2e0], "x": 1}, ALL),
    ({"root": None, "tree": {"text": "[1,2,3]"}, "x": 1}, ALL),
    ({"tree": {"text": "[5, 3, 8, null, 4, 7, 9]"}, "x": 8, **ASK_ALL}, ALL),
    ({"tree": {"level_order": {"values": PACKED}}, "x": 8, **ASK_ALL}, ALL),
    ({"tree": {"levelOrder": {"values": [1, 0, 2, -1]}}, "x": 0}, ALL),
    ({"tree": {"root": NESTED}, "x": 3, "top_moves": 9}, ALL),
    ({"tree": {"root": {"val": 0}}, "find_opening": True}, ALL),
    (chain(125), ALL),
    ({"tree": {"edges": {"sources": [4, 4, 2], "targets": [9, 2, 7]}}, "x": 4}, ALL),
    ({"tree": {"edges": CHAIN}, "n": 3, "x": 1, "top_moves": 9}, ALL),
    # grpcurl's own liberties: a list of one for a value and the reverse, and a flag in quotes.
    ({"root": LIST, "x": [3], "id": ["a"]}, ALL - {"cli"}),
    ({"tree": [{"text": ["[1,2,3]"]}], "x": 2}, ALL - {"cli"}),
    ({"tree": {"root": {"val": 1, "left": [], "right": [{"val": 2}]}}, "x": 2}, ALL - {"cli"}),
    ({"root": LIST, "x": 3, "y": 7, "moves": 5}, ALL - {"cli"}),
    ({"tree": {"edges": {"sources": 1, "targets": 2}}, "x": 2}, ALL - {"cli"}),
    ({"root": LIST, "find_opening": "true"}, ALL),
    # Protobuf allows these, but grpcurl does not.
    ({"root": [1, 2, 3], "x": 1.0, "y": None, "moves": None}, OURS),
    ({"root": [1, 2, 3], "x": "2e0"}, OURS),
    ({"tree": {"text": "[1,2,3]", "edges": None}, "x": 1}, OURS),
    # A tree with no form counts as left out. In gRPC it is a second tree.
    ({"root": LIST, "tree": {}, "x": 3}, OURS),
    ({"tree": {"text": None, "edges": None}, "root": LIST, "x": 3}, OURS),
    # Spellings that people write by hand.
    ({"root": "[5,3,8,null,4]", "x": 3}, OURS),
    ({"root": ["1", "2"], "x": 1, "id": 7}, OURS),
    ({"edges": [[0, 1], [1, 2]], "x": 1, **ASK_ALL}, OURS),
    ({"root": LIST, "x": 3, "top_moves": 2**53}, {"post", "sdk"}),
    # Saved games may have notes and keys of the user's own. A POST has neither.
    ({"root": [1, 2, 3], "x": 1, "note": "mine"}, {"sdk", "cli"}),
    ({"edges": [["z", "m"], ["m", "a"]], "x": "m", **ASK_ALL}, {"sdk", "cli"}),
    # The command line reads files of every shape, and takes a null for no node wherever it stands.
    ({"tree": {"root": [1, 2, 3]}, "x": 1}, {"cli"}),
    ({"tree": {"levelOrder": [1, 2, 3]}, "x": 1}, {"cli"}),
    ({"tree": {"edges": [[1, 2], [1, 3]]}, "x": 1}, {"cli"}),
    ({"tree": {"edges": [[0, 1], [1, 2]]}, "x": 1}, {"cli"}),
    ({"tree": {"level_order": {"values": [1, 0, 3, None]}}, "x": 1}, {"cli"}),
    ({"tree": "[1,2,3]", "x": 1}, {"cli"}),
    ({"root": [1, -1, 2], "x": 1}, {"cli"}),
    ({"tree": {"level_order": {"values": [1, 2, None, 3]}}, "x": 1}, {"cli"}),
    ({"tree": {"edges": {"sources": [None, 1, 2], "targets": [1, 2, 3]}}, "x": 1}, {"cli"}),
    # serde reads by recursion, so the POST and the SDK limit the depth.
    (chain(126), {"cli", "grpcurl"}),
    # grpcurl turns a null into 0, and lets the last of two values win. We refuse both.
    ({"root": [1, 2, 0], "x": 1, "y": 2, "moves": [None]}, {"grpcurl"}),
    ({"root": [1, 2, 3], "x": [1, 2]}, {"grpcurl"}),
    ('{"root": [1,2,3], "x": 1, "x": 2}', {"grpcurl"}),
    ('{"root": [1,2,3], "x": 1, "top_moves": 1, "topMoves": 2}', {"grpcurl"}),
    ({"tree": {"text": "[1]", "root": {"val": 1}}, "x": 1}, {"grpcurl"}),
    # Faults.
    ('{"root": [1,2,3], "x": 1, "y": null, "y": 3}', NONE),
    ({"tree": {"edges": [[1, 1], [2, 3]]}, "x": 1}, NONE),
    ({"tree": {"edges": CHAIN}, "x": 1}, NONE),
    ({"tree": {"levelOrder": {"values": [1, 0, 2]}}, "n": 3, "x": 0}, NONE),
    ({"root": [1, 2, 3], "tree": {"text": "[1]"}, "x": 1}, NONE),
    ({"root": [1, 2, 3], "x": 1, "move": [2]}, NONE),
    ({"root": [1, 2.5], "x": 1}, NONE),
    ({"root": [1, -2], "x": 1}, NONE),
    ({"root": [1, 2, 3], "x": 1, "top_moves": -1}, NONE),
    ({"root": [1, 2, 3], "x": 1, "find_opening": True}, NONE),
    ({"tree": {"edges": {"sources": [1, 1], "targets": [2]}}, "x": 1}, NONE),
    ({"tree": {"root": {"val": 1, "left": {"val": 1}}}, "x": 1}, NONE),
    ({"tree": {"root": {"val": 1, "left": {}}}, "x": 1}, NONE),
    ({"tree": {}, "x": 1}, NONE),
]
TEXTS = [
    (case if isinstance(case, str) else json.dumps(case), interfaces) for case, interfaces in CASES
]


@pytest.mark.parametrize(("text", "answering"), TEXTS, ids=[text[:100] for text, _ in TEXTS])
def test_the_interfaces_that_answer_a_request_give_the_same_solution(serve, text, answering):
    with interfaces_to(serve()) as interfaces:
        answers = {interface: ask([text])[0] for interface, ask in interfaces.items()}
    assert {interface for interface, answer in answers.items() if "score" in answer} == answering, (
        answers
    )
    for interface in answering:
        assert answers[interface] == answers[min(answering)], interface


def test_each_request_in_the_manual_is_answered_at_every_interface(serve):
    requests = "".join(blocks(ROOT / "docs" / "grpc.md", "json")).splitlines()
    assert requests
    with interfaces_to(serve()) as interfaces:
        for interface, ask in interfaces.items():
            scores = [answer.get("score") for answer in ask(requests)]
            assert scores == [{"first": 1, "second": 2}] * len(requests), interface
