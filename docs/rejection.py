"""Reads why SolveOne rejected a game: python rejection.py ADDRESS."""

import sys

import grpc
from grpc_status import rpc_status
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

# Only a `unix:` address needs this option.
with grpc.insecure_channel(sys.argv[1], [("grpc.default_authority", "localhost")]) as channel:
    game = pb.SolveRequest(tree=pb.Tree(text="[1,7,7]"), x=1)
    try:
        print(SolverServiceStub(channel).SolveOne(game, timeout=30))
    except grpc.RpcError as error:
        status = rpc_status.from_call(error) if isinstance(error, grpc.Call) else None
        rejection = pb.Rejection()
        if status is None or not any(detail.Unpack(rejection) for detail in status.details):
            raise
        print(f"{pb.Reason.Name(rejection.reason)} in {rejection.field}, nodes {rejection.nodes}")
        print(rejection.message)
