"""Python's grpcio, sending more at once than the server has room for."""

import grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub


def test_one_channel_sends_300_games_of_a_megabyte_at_once_and_gets_every_answer(serve):
    nodes = 250_000
    game = pb.SolveRequest(
        tree=pb.Tree(level_order=pb.LevelOrder(values=range(1, nodes + 1))), x=nodes
    )
    with grpc.insecure_channel(serve("--max-memory", "512MiB")) as channel:
        solve = SolverServiceStub(channel).SolveOne
        calls = [solve.future(game, timeout=120) for _ in range(300)]
        assert [call.result().score.second for call in calls] == [nodes - 1] * 300
