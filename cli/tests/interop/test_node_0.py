"""No null becomes a node, and a node 0 has one rule whatever the tree's shape."""

import json
import random

import pytest
from interfaces import by_grpcurl, interfaces_to


def request(tree, x, n):
    return json.dumps({"tree": tree, "x": x} | ({} if n is None else {"n": n}))


def level_order(values, x, n=None):
    return request({"level_order": {"values": values}}, x, n)


def edges(sources, targets, x, n=None):
    return request({"edges": {"sources": sources, "targets": targets}}, x, n)


def random_table(rng):
    """The parents and the ids of a table in which one to four rows have a null parent."""
    size = rng.randint(4, 40)
    ids = rng.sample(range(1, rng.choice([size + 1, 2**31])), size)
    roots = rng.randint(1, 4)
    rows = [(None if row < roots else rng.choice(ids[:row]), node) for row, node in enumerate(ids)]
    rng.shuffle(rows)
    return [parent for parent, _ in rows], [node for _, node in rows]


def random_binary_tree(rng, values):
    """A tree of these values, as a level-order list that ends with a node, and as edges."""
    slots = [values[0]]
    pairs = []
    open_slots = [values[0], values[0]]
    for value in values[1:]:
        while len(open_slots) > 1 and rng.random() < 0.3:
            open_slots.pop(0)
            slots.append(-1)
        pairs.append(rng.sample([open_slots.pop(0), value], 2))
        slots.append(value)
        open_slots += [value, value]
    rng.shuffle(pairs)
    return slots, pairs


def test_a_table_with_null_parents_gets_an_answer_only_if_n_counts_the_0(serve):
    address = serve()
    rng = random.Random(1)
    tables = [random_table(rng) for _ in range(200)]

    def ask(count):
        requests = []
        for index, (parents, ids) in enumerate(tables):
            columns = (parents, ids) if index % 2 else (ids, parents)
            requests.append(edges(*columns, x=ids[0], n=count(ids)))
        return by_grpcurl(address, requests)

    for rejection, (parents, _) in zip(ask(lambda _: None), tables, strict=True):
        assert (rejection["reason"], rejection["index"]) == ("malformed", parents.index(None))
        assert "leave out the root's row" in rejection["message"]
    for rejection, _ in zip(ask(len), tables, strict=True):
        assert rejection["reason"] == "count_mismatch"
        assert "leave out the root's row" in rejection["message"]
    assert sum("score" in answer for answer in ask(lambda ids: len(ids) + 1)) == len(tables)


def test_a_list_with_a_null_gets_an_answer_only_if_it_ends_with_minus_1(serve):
    address = serve()
    rng = random.Random(2)
    unmarked = []
    marked = []
    for size in range(2, 20):
        slots, _ = random_binary_tree(rng, rng.sample(range(1, 100), size))
        for index in (index for index, slot in enumerate(slots) if slot != -1):
            values = [*slots[:index], None, *slots[index + 1 :]]
            x = next(value for value in values if value not in (None, -1))
            unmarked += [level_order(values, x=x, n=n) for n in (None, size - 1, size)]
            marked.append(level_order([*values, -1], x=x))

    reasons = [answer.get("reason") for answer in by_grpcurl(address, unmarked)]
    assert reasons == ["malformed"] * len(unmarked)
    assert sum("score" in answer for answer in by_grpcurl(address, marked)) == len(marked)


@pytest.mark.parametrize("interface", ["grpcurl", "post", "sdk", "cli"])
def test_trees_numbered_from_0_are_refused_without_the_mark_and_solved_with_it(serve, interface):
    rng = random.Random(3)
    unmarked = []
    marked = []
    as_root = []
    for _ in range(100):
        n = rng.randint(2, 30)
        slots, pairs = random_binary_tree(rng, rng.sample(range(n), n))
        sources, targets = zip(*pairs, strict=True)
        x = rng.randrange(n)
        unmarked += [level_order(slots, x=x), level_order(slots, x=x, n=n)]
        unmarked.append(edges(sources, targets, x=x))
        marked += [level_order([*slots, -1], x=x), edges(sources, targets, x=x, n=n)]
        as_root += [json.dumps({"root": [None if it == -1 else it for it in slots], "x": x})] * 2

    with interfaces_to(serve()) as interfaces:
        ask = interfaces[interface]
        for rejection, sent in zip(ask(unmarked), unmarked, strict=True):
            assert rejection.get("reason") == "malformed", sent
            assert "if 0 is a node" in rejection["message"]
        scores = [answer["score"] for answer in ask(marked)]
        assert scores == [answer["score"] for answer in ask(as_root)]
        assert len(scores) == len(marked)
