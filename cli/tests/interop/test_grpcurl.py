"""grpcurl, with nothing but reflection."""

import json
import subprocess

import grpc
import pytest

SERVICE = "treecolor.v1.SolverService"


def grpcurl(address, *words, data=None):
    flags = ["-d", data] if data else []
    command = ["grpcurl", "-plaintext", *flags, address, *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_false_verdict_and_a_best_move_of_node_0_are_visible(serve):
    run = grpcurl(serve(), f"{SERVICE}/SolveOne", data='{"tree":{"text":"[1,0,2]"},"x":1}')
    solution = json.loads(run.stdout)
    assert solution["secondPlayerWins"] is False
    assert solution["bestMove"] == 0


def test_a_stream_goes_on_after_a_rejection(serve):
    games = [
        {"id": "a", "tree": {"text": "[1,2,3]"}, "n": 9, "x": 1},
        {"id": "b", "tree": {"root": {"val": 0, "left": {"val": 1}}}, "x": 0},
    ]
    run = grpcurl(serve(), f"{SERVICE}/Solve", data=" ".join(map(json.dumps, games)))
    rejected, solved = json.loads("[" + run.stdout.replace("}\n{", "},{") + "]")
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
    assert '"SERVING"' in grpcurl(address, "grpc.health.v1.Health/Check").stdout


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_both_versions_of_reflection_are_served(serve, version):
    method = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
    list_services = b"\x3a\x00"
    with grpc.insecure_channel(serve()) as channel:
        assert SERVICE.encode() in next(channel.stream_stream(method)(iter([list_services])))
