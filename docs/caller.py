"""Streams games to treecolor: python caller.py ADDRESS."""

import sys
from collections.abc import Iterator

import grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub


def games() -> Iterator[pb.SolveRequest]:
    tree = pb.Tree(level_order=pb.LevelOrder(values=range(1, 12)))
    for x in (2, 3, 99):
        yield pb.SolveRequest(id=f"x={x}", tree=tree, x=x)


with grpc.insecure_channel(sys.argv[1]) as channel:
    for response in SolverServiceStub(channel).Solve(games()):
        if response.HasField("solution"):
            print(response.id, response.solution.second_player_wins)
        else:
            print(response.id, response.rejection.message)
