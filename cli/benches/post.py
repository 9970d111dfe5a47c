"""The server's CPU time for SolveOne over gRPC and as a POST of JSON: python post.py TREECOLOR.

Run `source .ci/tools` first. One client, h2load from nghttp2, sends both.
"""

import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.json_format import MessageToDict, ParseDict
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

ROUNDS = 5
# The nodes of a tree, and the calls of a round.
SIZES = {11: 5000, 999: 1000, 40_001: 40}
PATH = "/treecolor.v1.SolverService/SolveOne"


def games(nodes: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """One random binary tree with shuffled values, in each form."""
    rng = random.Random(nodes)
    values = rng.sample(range(1, nodes + 1), nodes)
    nested: dict[int, dict[str, Any]] = {values[0]: {"val": values[0]}}
    free = [(values[0], "left"), (values[0], "right")]
    parents = []
    for value in values[1:]:
        parent, side = free.pop(rng.randrange(len(free)))
        nested[value] = {"val": value}
        nested[parent][side] = nested[value]
        free += [(value, "left"), (value, "right")]
        parents.append(parent)
    level: list[Any] = [nested[values[0]]]
    for node in level:
        level += [node.get("left"), node.get("right")] if node else []
    slots = [node and node["val"] for node in level]

    x = {"x": values[0]}
    text = {"tree": {"text": json.dumps(slots, separators=(",", ":"))}}
    yield "text", text | x
    yield "root", {"root": slots} | x
    yield "level_order", {"tree": {"levelOrder": {"values": [it or -1 for it in slots]}}} | x
    yield "edges", {"tree": {"edges": {"sources": parents, "targets": values[1:]}}} | x
    yield "nested", {"tree": {"root": level[0]}} | x
    yield "text, all rated", text | x | {"topMoves": nodes}


def cpu_seconds(process: int) -> float:
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def time_calls(process: int, url: str, body: bytes, calls: int, flags: list[str]) -> float:
    """The server's CPU time for one call, in µs."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(body)
        file.flush()
        before = cpu_seconds(process)
        said = subprocess.check_output(["h2load", f"-n{calls}", "-d", file.name, *flags, url])
        assert f" {calls} 2xx".encode() in said, said
        return (cpu_seconds(process) - before) / calls * 1e6


def compare(process: int, address: str, game: dict[str, Any], calls: int) -> str:
    url, request = f"http://{address}{PATH}", ParseDict(game, pb.SolveRequest())
    message, text = request.SerializeToString(), json.dumps(game, separators=(",", ":")).encode()
    post = urllib.request.Request(url, text, {"content-type": "application/json"})
    with grpc.insecure_channel(address) as channel:
        expected = MessageToDict(SolverServiceStub(channel).SolveOne(request))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    assert json.load(direct.open(post)) == expected

    ways = [
        (len(message).to_bytes(5) + message, ["-Hcontent-type: application/grpc"]),
        (text, ["-Hcontent-type: application/json"]),
        (text, ["-Hcontent-type: application/json", "--h1"]),
    ]
    rounds = [
        [time_calls(process, url, body, calls, it) for body, it in ways] for _ in range(ROUNDS)
    ]
    over_grpc, over_h2, over_h1 = map(statistics.median, zip(*rounds, strict=True))
    return f"{over_grpc:.0f} µs, ×{over_h2 / over_grpc:.1f}, ×{over_h1 / over_grpc:.1f}"


def main(binary: str) -> None:
    command = [binary, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"listening on (\S+)", line) for line in server.stderr or [])
            address = next(filter(None, found))[1]
            print("nodes, form: gRPC, and against it JSON over HTTP/2 and HTTP/1.1")
            for nodes, calls in SIZES.items():
                for form, game in games(nodes):
                    print(f"{nodes}, {form}: {compare(server.pid, address, game, calls)}")
        finally:
            server.terminate()


main(sys.argv[1])
