"""Streams games to treecolor, and outlasts its restarts: python caller.py ADDRESS COUNT."""

import itertools
import os
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from queue import SimpleQueue

import grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

IN_FLIGHT = 500
# It gives up after about a minute of failed calls.
RETRIES = 300
PAUSE = 0.2
# gRPC may report a stream that ended early as INTERNAL, whatever status the server gave.
RETRYABLE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL)
# By default a channel waits up to two minutes to reconnect, and would miss a server that is back.
CHANNEL_OPTIONS = [("grpc.max_reconnect_backoff_ms", 1000)]


def solve_all(
    channel: grpc.Channel, games: Iterable[pb.SolveRequest]
) -> Iterator[pb.SolveResponse]:
    """Yields one response for each game, in order. Open the channel with CHANNEL_OPTIONS."""
    games = iter(games)
    unanswered: deque[pb.SolveRequest] = deque()
    retries = 0
    while True:
        # grpcio sends from a thread of its own. It gets a queue and not `games`, since it would
        # go on taking games for a call that has failed.
        outbox: SimpleQueue[pb.SolveRequest | None] = SimpleQueue()
        for game in unanswered:
            outbox.put(game)
        call = SolverServiceStub(channel).Solve(iter(outbox.get, None))
        try:
            while True:
                for game in itertools.islice(games, IN_FLIGHT - len(unanswered)):
                    unanswered.append(game)
                    outbox.put(game)
                if not unanswered:
                    outbox.put(None)
                    yield from call
                    return
                yield next(call)
                unanswered.popleft()
                retries = 0
        except grpc.RpcError as error:
            if error.code() not in RETRYABLE or retries == RETRIES:
                raise
            retries += 1
            time.sleep(PAUSE)
        finally:
            outbox.put(None)
            call.cancel()


def open_channel(address: str) -> grpc.Channel:
    """Uses TLS if the variable CA_FILE names an authority, and then sends the TOKEN, if any."""
    if "CA_FILE" not in os.environ:
        return grpc.insecure_channel(address, CHANNEL_OPTIONS)
    credentials = grpc.ssl_channel_credentials(Path(os.environ["CA_FILE"]).read_bytes())
    if "TOKEN" in os.environ:
        token = grpc.access_token_call_credentials(os.environ["TOKEN"])
        credentials = grpc.composite_channel_credentials(credentials, token)
    return grpc.secure_channel(address, credentials, CHANNEL_OPTIONS)


def example_games(count: int) -> Iterator[pb.SolveRequest]:
    tree = pb.Tree(text="[1,2,null,3]")
    for index in range(count):
        yield pb.SolveRequest(id=f"game-{index}", tree=tree, x=(1, 2, 99)[index % 3])


if __name__ == "__main__":
    with open_channel(sys.argv[1]) as channel:
        for response in solve_all(channel, example_games(int(sys.argv[2]))):
            if response.HasField("solution"):
                print(response.id, response.solution.second_player_wins)
            else:
                print(response.id, response.rejection.message)
