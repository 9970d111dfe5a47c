"""Python's grpcio, with its default settings."""

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub


def complete(nodes, **fields):
    """A game in which the second player takes all but one node."""
    tree = pb.Tree(level_order=pb.LevelOrder(values=range(1, nodes + 1)))
    return pb.SolveRequest(tree=tree, x=nodes, **fields)


def codes(channel, **options):
    """How each of the two calls ends."""
    stub = SolverServiceStub(channel)
    for call in (
        lambda: stub.SolveOne(complete(3), timeout=30, **options),
        lambda: next(stub.Solve(iter([complete(3)]), timeout=30, **options)).solution,
    ):
        try:
            assert call().score.second == 2
            yield grpc.StatusCode.OK
        except grpc.RpcError as error:
            yield error.code()


def test_a_caller_who_reads_only_once_it_is_held_back_gets_every_answer(serve):
    total, sent = 30_000, 0

    def requests():
        nonlocal sent
        for sent in range(1, total + 1):
            # Long ids fill the windows with fewer games.
            yield complete(sent % 3 + 1, id=f"{sent:01000}")

    with grpc.insecure_channel(serve()) as channel:
        stub = SolverServiceStub(channel)
        responses = stub.Solve(requests())
        # The stream counts as held back once it has sent nothing during many other calls.
        before = -1
        while before != sent:
            before = sent
            for _ in range(500):
                assert stub.SolveOne(complete(3), timeout=30).score.second == 2
        assert sent < total, "it was never held back"
        answers = [(int(it.id), it.solution.score.second) for it in responses]
    assert answers == [(game, game % 3) for game in range(1, total + 1)]


@pytest.mark.parametrize("compression", [grpc.Compression.NoCompression, grpc.Compression.Gzip])
def test_earlier_answers_arrive_before_a_message_too_large(serve, compression):
    with grpc.insecure_channel(serve("--max-message-size", "1MiB")) as channel:
        games = [complete(3), complete(100_000), complete(1_000_000), complete(3)]
        responses = SolverServiceStub(channel).Solve(iter(games), compression=compression)
        assert [next(responses).solution.score.second for _ in range(2)] == [2, 99_999]
        with pytest.raises(grpc.RpcError) as raised:
            next(responses)
    assert raised.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert "--max-message-size" in raised.value.details()


def test_a_large_reply_arrives_whole(serve):
    with grpc.insecure_channel(serve()) as channel:
        solution = SolverServiceStub(channel).SolveOne(complete(100_000, top_moves=2**31 - 1))
    assert len(solution.top_moves) == 99_999


def test_a_token_guards_both_calls_but_not_health(serve, tmp_path):
    (tmp_path / "tokens").write_text("old\nnew\n")
    with grpc.insecure_channel(serve("--token-file", tmp_path / "tokens")) as channel:
        for header in ("Bearer old", "bearer new"):
            assert set(codes(channel, metadata=[("authorization", header)])) == {grpc.StatusCode.OK}
        refused = {grpc.StatusCode.UNAUTHENTICATED}
        assert set(codes(channel)) == refused
        for header in ("Bearer wrong", "Bearer ", "Basic old", "old"):
            assert set(codes(channel, metadata=[("authorization", header)])) == refused
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health_pb2.HealthCheckResponse.SERVING


def test_a_missing_or_foreign_certificate_gets_nothing(serve, tmp_path):
    ours, foreign = trustme.CA(), trustme.CA()
    both, roots = tmp_path / "server.pem", tmp_path / "ca.pem"
    ours.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    ours.cert_pem.write_to_path(roots)
    address = serve("--tls-cert", both, "--tls-key", both, "--tls-client-ca", roots)

    def outcome(authority):
        identity = []
        if authority:
            leaf = authority.issue_cert("client")
            identity = [leaf.private_key_pem.bytes(), leaf.cert_chain_pems[0].bytes()]
        credentials = grpc.ssl_channel_credentials(ours.cert_pem.bytes(), *identity)
        with grpc.secure_channel(address, credentials) as channel:
            return set(codes(channel))

    assert outcome(ours) == {grpc.StatusCode.OK}
    assert outcome(None) == outcome(foreign) == {grpc.StatusCode.UNAVAILABLE}


def test_a_unix_socket_needs_the_authority_option(serve, tmp_path):
    address = serve("--listen", f"unix:{tmp_path}/socket")
    with grpc.insecure_channel(address, [("grpc.default_authority", "localhost")]) as channel:
        assert set(codes(channel)) == {grpc.StatusCode.OK}
    with grpc.insecure_channel(address) as channel:
        assert grpc.StatusCode.OK not in set(codes(channel))
