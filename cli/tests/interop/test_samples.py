"""The manual's streaming samples, while their server is stopped and started again."""

import contextlib
import signal
import socket
import subprocess

import pytest
from conftest import ROOT

GAMES = 30_000
STOPS = {5_000: signal.SIGTERM, 15_000: signal.SIGKILL}
ANSWERS = ["true", "false", "x is 99"]


@contextlib.contextmanager
def reserved_address():
    """An address that nobody else is given while its server is away."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(params=["python", "node"])
def sample(request):
    """Starts the sample with these arguments."""
    folder, command = ROOT / "docs", ["python", "caller.py"]
    if request.param == "node":
        folder, command = folder / "node", ["node", "build/caller.js"]
        subprocess.run(["npm", "run", "--silent", "build"], cwd=folder, check=True)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as running:

        def start(*arguments):
            process = subprocess.Popen([*command, *arguments], cwd=folder, **pipes)
            running.enter_context(process)
            running.callback(process.kill)
            return process

        yield start


def test_every_answer_comes_once_and_in_order_through_a_sigterm_and_a_sigkill(sample, start_server):
    with reserved_address() as address:
        server = start_server("--listen", address, "--drain-timeout", "1s")
        caller = sample(address, str(GAMES))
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


def test_a_failure_that_will_not_pass_is_raised_at_once(sample, serve, tmp_path):
    (tmp_path / "tokens").write_text("sesame")
    caller = sample(serve("--token-file", tmp_path / "tokens"), "3")
    printed, complaint = caller.communicate(timeout=30)
    assert (printed, caller.returncode) == ("", 1)
    assert "UNAUTHENTICATED" in complaint
