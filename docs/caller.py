"""Streams games to treecolor, and outlasts its restarts: python caller.py ADDRESS COUNT."""

import itertools
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from queue import SimpleQueue

import grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

IN_FLIGHT = 500
# It gives up after about a minute without an answer.
RETRIES, PAUSE = 300, 0.2


def solve_all(
    channel: grpc.Channel, games: Iterable[pb.SolveRequest]
) -> Iterator[pb.SolveResponse]:
    """Yields one response for each game, in order."""
    games, retries = iter(games), 0
    unanswered: deque[pb.SolveRequest] = deque()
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
            if error.code() != grpc.StatusCode.UNAVAILABLE or retries == RETRIES:
                raise
            retries += 1
            time.sleep(PAUSE)
        finally:
            outbox.put(None)
            call.cancel()


def example_games(count: int) -> Iterator[pb.SolveRequest]:
    tree = pb.Tree(text="[1,2,null,3]")
    for index in range(count):
        yield pb.SolveRequest(id=f"game-{index}", tree=tree, x=(1, 2, 99)[index % 3])


if __name__ == "__main__":
    with grpc.insecure_channel(sys.argv[1]) as channel:
        for response in solve_all(channel, example_games(int(sys.argv[2]))):
            if response.HasField("solution"):
                print(response.id, response.solution.second_player_wins)
            else:
                print(response.id, response.rejection.message)
