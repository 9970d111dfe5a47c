"""Honest callers with stock clients. They read every reply, check it, and stop by themselves.

Each load counts how its calls ended: ANSWERED, OVERLOADED, or the words of any other failure.
"""

import asyncio
import http.client
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import grpc
from treecolor.v1 import solver_pb2 as pb

ANSWERED = "answered"
OVERLOADED = "OVERLOADED"
SECONDS = 6
TIMEOUT = 30
SERVICE = "/treecolor.v1.SolverService"
# Without the first option, all channels to one address would share a connection.
OPTIONS = [("grpc.use_local_subchannel_pool", 1), ("grpc.max_receive_message_length", -1)]


@dataclass(frozen=True, kw_only=True)
class Load:
    """Its games are complete trees, in which the second player takes all but one node."""

    nodes: int
    is_rated: bool = False
    token: str = "busy"
    # The seconds that a caller waits after a failure.
    pause: float = 0.2

    def top_moves(self):
        return self.nodes if self.is_rated else 0

    def request(self):
        tree = {"level_order": {"values": range(1, self.nodes + 1)}}
        game = pb.SolveRequest(tree=tree, x=self.nodes, top_moves=self.top_moves())
        return game.SerializeToString()

    def metadata(self):
        return [("authorization", f"Bearer {self.token}")]

    def judge(self, solution):
        return ANSWERED if solution.score.second == self.nodes - 1 else "a wrong answer"


def failure(error):
    details = dict(tuple(error.trailing_metadata() or ())).get("grpc-status-details-bin", b"")
    return OVERLOADED if b"OVERLOADED" in details else f"{error.code().name}: {error.details()}"


def in_threads(count, caller):
    """Runs so many callers until the time is up, and adds up their outcomes."""
    end = time.monotonic() + SECONDS
    with ThreadPoolExecutor(count) as threads:
        return sum(threads.map(caller, range(count), [end] * count), Counter())


@dataclass(frozen=True, kw_only=True)
class Unary(Load):
    """grpcio channels, each with so many `SolveOne` calls at once."""

    channels: int
    calls: int
    nodes: int = 250_000
    # The longest that a caller rests before each call, in seconds.
    rest: float = 0

    def run(self, address):
        return asyncio.run(self.call_all(address))

    async def call_all(self, address):
        request = self.request()
        outcomes = Counter()
        end = time.monotonic() + SECONDS

        async def keep_calling(solve, rng):
            await asyncio.sleep(rng.random() * self.pause if self.rest else 0)
            while time.monotonic() < end:
                try:
                    solution = await solve(request, metadata=self.metadata(), timeout=TIMEOUT)
                    outcomes[self.judge(solution)] += 1
                except grpc.RpcError as error:
                    outcomes[failure(error)] += 1
                    await asyncio.sleep(self.pause)
                await asyncio.sleep(rng.random() * self.rest)

        async def use_channel(seed):
            async with grpc.aio.insecure_channel(address, OPTIONS) as channel:
                solve = channel.unary_unary(f"{SERVICE}/SolveOne", None, pb.Solution.FromString)
                rng = random.Random(seed)
                await asyncio.gather(*(keep_calling(solve, rng) for _ in range(self.calls)))

        await asyncio.gather(*map(use_channel, range(self.channels)))
        return outcomes


@dataclass(frozen=True, kw_only=True)
class Streams(Load):
    """grpcio channels, each with so many `Solve` streams that send ten games ahead."""

    channels: int
    streams: int

    def run(self, address):
        request = self.request()
        channels = [grpc.insecure_channel(address, OPTIONS) for _ in range(self.channels)]

        def keep_streaming(index, end):
            channel = channels[index % self.channels]
            solve = channel.stream_stream(f"{SERVICE}/Solve", None, pb.SolveResponse.FromString)
            outcomes = Counter()
            while time.monotonic() < end:
                replies = solve(iter([request] * 10), metadata=self.metadata(), timeout=TIMEOUT)
                try:
                    for reply in replies:
                        outcomes[self.judge(reply.solution)] += 1
                except grpc.RpcError as error:
                    outcomes[failure(error)] += 1
                    time.sleep(self.pause)
            return outcomes

        return in_threads(self.channels * self.streams, keep_streaming)


@dataclass(frozen=True, kw_only=True)
class Posts(Load):
    """HTTP/1.1 connections, each with one POST of JSON at a time."""

    connections: int
    nodes: int = 80_000

    def run(self, address):
        game = {"root": list(range(1, self.nodes + 1)), "x": self.nodes}
        body = json.dumps(game | {"topMoves": self.top_moves()}, separators=",:").encode()
        headers = dict(self.metadata()) | {"content-type": "application/json"}

        def post(connection):
            try:
                connection.request("POST", f"{SERVICE}/SolveOne", body, headers)
                response = connection.getresponse()
                reply = response.read()
            except (OSError, http.client.HTTPException) as error:
                connection.close()
                return type(error).__name__
            if response.status == 200 and f'"second":{self.nodes - 1}'.encode() in reply[:200]:
                return ANSWERED
            if (
                response.status == 503
                and b"OVERLOADED" in reply
                and "retry-after" in response.headers
            ):
                return OVERLOADED
            return f"status {response.status}: {reply[:200]}"

        def keep_posting(_, end):
            connection = http.client.HTTPConnection(address, timeout=TIMEOUT)
            outcomes = Counter()
            while time.monotonic() < end:
                outcome = post(connection)
                outcomes[outcome] += 1
                if outcome != ANSWERED:
                    time.sleep(self.pause)
            return outcomes

        return in_threads(self.connections, keep_posting)


def timed(load, address):
    """Returns the load's outcomes, and its answers a second."""
    start = time.monotonic()
    outcomes = load.run(address)
    return outcomes, outcomes[ANSWERED] / (time.monotonic() - start)
