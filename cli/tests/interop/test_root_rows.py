"""Tables of id and parent, whose root has a null parent, sent as edges through grpcurl."""

import random

import pytest
from test_grpcurl import responses


def table(rng):
    """The ids and the parents of a random tree, with the rows in any order."""
    size = rng.randint(1, 40)
    ids = rng.sample(range(1, rng.choice([size + 1, 2**31])), size)
    rows = [(node, rng.choice(ids[:row]) if row else None) for row, node in enumerate(ids)]
    rng.shuffle(rows)
    return [node for node, _ in rows], [parent for _, parent in rows]


@pytest.mark.parametrize("columns", [("sources", "targets"), ("targets", "sources")])
def test_a_table_with_a_null_at_the_top_gets_no_answer(serve, columns):
    rng = random.Random(1)
    tables = [table(rng) for _ in range(300)]
    games = [
        {"tree": {"edges": dict(zip(columns, (ids, parents), strict=True))}, "x": ids[0]}
        for ids, parents in tables
    ]
    counted = [game | {"n": len(ids)} for game, (ids, _) in zip(games, tables, strict=True)]
    rejections = [answer["rejection"] for answer in responses(serve(), games + counted)]

    for rejection, (_, parents) in zip(rejections[:300], tables, strict=True):
        assert rejection["reason"] == "REASON_MALFORMED"
        assert rejection["index"] == parents.index(None)
        assert "leave out the root's row" in rejection["message"]
    assert [it["reason"] for it in rejections[300:]] == ["REASON_COUNT_MISMATCH"] * 300
    assert all("null into 0" in it["message"] for it in rejections[300:])


def test_the_chain_0_1_2_is_solved_with_n(serve):
    game = {"tree": {"edges": {"sources": [0, 1], "targets": [1, 2]}}, "x": 0, "n": 3}
    [answer] = responses(serve(), [game])
    assert answer["solution"]["score"] == {"first": 1, "second": 2}
