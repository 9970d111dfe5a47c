"""The manual's streaming samples, while their server fails in various ways."""

import signal
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from samples import LANGUAGES, reserved_address, running
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1 import solver_pb2_grpc

GAMES = 30_000
STOPS = {5_000: signal.SIGTERM, 15_000: signal.SIGKILL}
ANSWERS = ["true", "false", "x is 99"]

pytestmark = pytest.mark.parametrize("language", LANGUAGES)


def test_every_answer_comes_once_and_in_order_through_a_sigterm_and_a_sigkill(
    language, start_server
):
    with reserved_address() as address, running(language, address, GAMES) as caller:
        server = start_server("--listen", address, "--drain-timeout", "1s")
        for index in range(GAMES):
            if index in STOPS:
                assert caller.poll() is None
                server.send_signal(STOPS[index])
                server.wait(timeout=30)
                server = start_server("--listen", address)
            line = caller.stdout.readline()
            assert line.lower().startswith(f"game-{index} {ANSWERS[index % 3]}"), (
                line or caller.stderr.read()
            )
        assert (caller.stdout.read(), caller.wait()) == ("", 0)
        server.terminate()
        assert "a game was rejected" in server.stderr.read(), "the last server had games left to do"


class FailsOnceAsInternal(solver_pb2_grpc.SolverServiceServicer):
    """Ends its first call with INTERNAL, once 400 games are in flight and 100 are answered."""

    has_failed = False

    def Solve(self, requests, context):
        if self.has_failed:
            yield from map(self.answer, requests)
            return
        self.has_failed = True
        received = [next(requests) for _ in range(500)]
        yield from map(self.answer, received[:100])
        context.abort(grpc.StatusCode.INTERNAL, "the stream ended early")

    def answer(self, request):
        return pb.SolveResponse(id=request.id, solution=pb.Solution(second_player_wins=True))


def test_the_games_in_flight_are_sent_again_after_internal(language):
    server = grpc.server(ThreadPoolExecutor(2))
    solver_pb2_grpc.add_SolverServiceServicer_to_server(FailsOnceAsInternal(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with running(language, f"127.0.0.1:{port}", 1000) as caller:
            printed, complaint = caller.communicate(timeout=60)
    finally:
        server.stop(grace=None).wait()
    assert printed.lower().splitlines() == [f"game-{index} true" for index in range(1000)], (
        complaint
    )


def test_it_calls_a_server_with_tls_and_a_token(language, serve, tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    both = tmp_path / "both.pem"
    authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(both)
    (tmp_path / "tokens").write_text("sesame")
    address = serve("--tls-cert", both, "--tls-key", both, "--token-file", tmp_path / "tokens")
    monkeypatch.setenv("CA_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("TOKEN", "sesame")
    with running(language, address.replace("127.0.0.1", "localhost"), 2) as caller:
        printed, complaint = caller.communicate(timeout=30)
    assert printed.lower().splitlines() == ["game-0 true", "game-1 false"], complaint


def test_a_failure_that_will_not_pass_is_raised_at_once(language, serve, tmp_path):
    (tmp_path / "tokens").write_text("sesame")
    with running(language, serve("--token-file", tmp_path / "tokens"), 3) as caller:
        printed, complaint = caller.communicate(timeout=30)
    assert (printed, caller.returncode) == ("", 1)
    assert "unauthenticated" in complaint.lower()
