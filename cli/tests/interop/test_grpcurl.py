"""grpcurl, with nothing but reflection."""

import json
import subprocess

import grpc
import pytest

SERVICE = "treecolor.v1.SolverService"


def grpcurl(address, *words, data=None):
    flags = ["-d", "@"] if data else []
    command = ["grpcurl", "-plaintext", *flags, address, *words]
    return subprocess.run(command, input=data or "", capture_output=True, text=True, timeout=60)


def test_a_false_verdict_and_a_best_move_of_node_0_are_visible(serve):
    run = grpcurl(serve(), f"{SERVICE}/SolveOne", data='{"tree":{"text":"[1,0,2]"},"x":1}')
    solution = json.loads(run.stdout)
    assert solution["secondPlayerWins"] is False
    assert solution["bestMove"] == 0


def responses(address, games):
    run = grpcurl(address, f"{SERVICE}/Solve", data=" ".join(map(json.dumps, games)))
    return json.loads("[" + run.stdout.replace("}\n{", "},{") + "]")


def test_generated_games_get_their_verdicts_when_sent_as_the_problem_states_them(serve):
    lines = subprocess.check_output(["treecolor", "generate", "--count", "200"]).splitlines()
    games = [json.loads(line) for line in lines]
    assert sum(None in game["root"] for game in games) > 100
    answers = responses(serve(), [{key: game[key] for key in ("root", "n", "x")} for game in games])
    verdicts = [answer["solution"]["secondPlayerWins"] for answer in answers]
    assert verdicts == [game["expected"] for game in games]


def test_generated_games_with_nulls_are_all_rejected_as_level_order(serve):
    lines = subprocess.check_output(["treecolor", "generate", "--count", "200"]).splitlines()
    games = [game for game in map(json.loads, lines) if None in game["root"]]
    assert len(games) > 100
    packed = [{"tree": {"level_order": {"values": it["root"]}}, "x": it["x"]} for it in games]
    counted = [request | {"n": game["n"]} for request, game in zip(packed, games, strict=True)]
    reasons = [answer["rejection"]["reason"] for answer in responses(serve(), packed + counted)]
    assert reasons[: len(games)] == ["REASON_MALFORMED"] * len(games)
    assert len(reasons) == 2 * len(games)


def test_a_stream_goes_on_after_a_rejection(serve):
    games = [
        {"id": "a", "tree": {"text": "[1,2,3]"}, "n": 9, "x": 1},
        {"id": "b", "tree": {"root": {"val": 0, "left": {"val": 1}}}, "x": 0},
    ]
    rejected, solved = responses(serve(), games)
    assert (rejected["id"], rejected["rejection"]["reason"]) == ("a", "REASON_COUNT_MISMATCH")
    assert (solved["id"], solved["solution"]["outcome"]) == ("b", "OUTCOME_DRAW")


def test_error_details_are_decoded(serve):
    run = grpcurl(serve(), f"{SERVICE}/SolveOne", data='{"tree":{"text":"[1,2,3]"},"x":99}')
    assert "Code: InvalidArgument" in run.stderr
    assert '"reason": "UNKNOWN_NODE"' in run.stderr
    assert '"field": "x"' in run.stderr


def test_reflection_shows_the_comments_and_health(serve):
    address = serve()
    assert {SERVICE, "grpc.health.v1.Health"} <= set(grpcurl(address, "list").stdout.split())
    assert "Rate this many" in grpcurl(address, "describe", "treecolor.v1.SolveRequest").stdout
    assert "repeated" in grpcurl(address, "describe", "google.protobuf.ListValue").stdout
    assert '"SERVING"' in grpcurl(address, "grpc.health.v1.Health/Check").stdout


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_both_versions_of_reflection_are_served(serve, version):
    method = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
    list_services = b"\x3a\x00"
    with grpc.insecure_channel(serve()) as channel:
        assert SERVICE.encode() in next(channel.stream_stream(method)(iter([list_services])))
