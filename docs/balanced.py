"""Spreads calls over replicas: python balanced.py IP:PORT,IP:PORT."""

import json
import sys

import grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

RETRIES = {
    "maxAttempts": 5,
    "initialBackoff": "0.05s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "methodConfig": [{"name": [{"service": "treecolor.v1.SolverService"}], "retryPolicy": RETRIES}],
}
OPTIONS = [("grpc.service_config", json.dumps(CONFIG)), ("grpc.default_authority", "treecolor")]

with grpc.insecure_channel(f"ipv4:{sys.argv[1]}", OPTIONS) as channel:
    solve = SolverServiceStub(channel).SolveOne
    games = [pb.SolveRequest(tree=pb.Tree(text="[1,2,3,4,5]"), x=x) for x in (2, 1, 3, 4, 5)]
    print([solve(game, timeout=30).second_player_wins for game in games])
