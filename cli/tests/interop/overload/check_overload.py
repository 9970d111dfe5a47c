"""Past its capacity, the server refuses calls and cuts no honest connection.

These checks take some minutes, so only `.ci/release` runs them. They print each rate beside that
of a load that fits, and assert none, since the machine may be busy.
"""

import json
import multiprocessing
import re
import subprocess
import threading
import urllib.request
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from loads import ANSWERED, OVERLOADED, Posts, Streams, Unary, timed

# The manual asks for so many MiB if a server may be overloaded. At 64, mixed loads are cut.
ENOUGH = 128
# Its message is just small enough to take no budget, and its reply is three times as long.
RATED = {"nodes": 15_001, "is_rated": True}


class Server:
    """A server with a memory limit, which knows the callers `busy`, `other` and `sdk`."""

    def __init__(self, start_server, folder, mebibytes):
        self.folder = folder
        self.mebibytes = mebibytes
        (folder / "tokens").write_text("busy one\nother two\nsdk three\n")
        flags = [f"--max-memory={mebibytes}MiB", f"--token-file={folder / 'tokens'}"]
        self.process = start_server(*flags, "--metrics-listen=127.0.0.1:0")

    def run(self, *loads):
        """Runs the loads at once, each in a process. Returns their outcomes and their rates."""
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(len(loads), spawn) as processes:
            results = list(processes.map(timed, loads, [self.process.address] * len(loads)))
        for load, (outcomes, rate) in zip(loads, results, strict=True):
            print(f"\n  {load}\n    {rate:.0f} answers a second; {dict(outcomes)}", end="")
            assert ANSWERED in outcomes
            assert set(outcomes) <= {ANSWERED, OVERLOADED}
        self.assert_it_held()
        return results

    def assert_it_held(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        peak = int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) >> 10
        print(f"\n    a peak of {peak} of {self.mebibytes} MiB", end="")
        assert peak < self.mebibytes

        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        address = re.search(r"http://\S+/metrics", self.process.banner)[0]
        metrics = direct.open(address).read().decode()
        assert 'closed_connections_total{limit="max_memory"} 0\n' in metrics


@pytest.fixture
def server_with(start_server, tmp_path):
    return lambda mebibytes: Server(start_server, tmp_path, mebibytes)


@pytest.mark.parametrize(
    ("mebibytes", "fits", "too_much"),
    [
        (896, Unary(channels=1, calls=50), Unary(channels=3, calls=199)),
        (256, Unary(channels=2, calls=50), Unary(channels=16, calls=50, pause=0)),
        (128, Posts(connections=16), Posts(connections=100)),
        (
            64,
            Posts(connections=2, nodes=50_000, is_rated=True),
            Posts(connections=32, nodes=50_000, is_rated=True),
        ),
    ],
)
def test_too_much_is_refused_and_the_rest_is_answered(server_with, mebibytes, fits, too_much):
    [(outcomes, usual_rate)] = server_with(mebibytes).run(fits)
    assert OVERLOADED not in outcomes
    [(_, rate)] = server_with(mebibytes).run(too_much)
    print(f"\n  {rate / usual_rate:.2f} of the rate of a load that fits")


def test_a_caller_beside_300_browsers_loses_nothing(server_with):
    other = Unary(channels=1, calls=50, token="other")
    [(_, usual_rate), _] = server_with(128).run(other, Posts(connections=16))
    [(outcomes, rate), _] = server_with(128).run(other, Posts(connections=300))
    assert OVERLOADED not in outcomes
    print(f"\n  {rate / usual_rate:.2f} of its rate beside a load that fits")


@pytest.mark.parametrize("games", [{}, RATED], ids=["large", "rated"])
def test_unary_calls_beside_streams_of_rated_games_are_not_cut(server_with, games):
    unary = Unary(channels=4, calls=100, **games)
    server_with(ENOUGH).run(unary, Streams(channels=4, streams=25, **RATED))


def test_streams_of_large_games_beside_posts_are_not_cut(server_with):
    streams = Streams(channels=8, streams=25, nodes=250_000)
    server_with(ENOUGH).run(streams, Posts(connections=64))


@pytest.mark.parametrize("mebibytes", [64, 256, 896])
def test_a_lone_channel_is_never_refused(server_with, mebibytes):
    [(outcomes, _)] = server_with(mebibytes).run(Unary(channels=1, calls=400))
    assert OVERLOADED not in outcomes


def test_a_lone_channel_with_large_replies_is_never_refused(server_with):
    [(outcomes, _)] = server_with(128).run(
        Unary(channels=1, calls=100, nodes=100_001, is_rated=True)
    )
    assert OVERLOADED not in outcomes


def test_a_caller_with_one_call_at_a_time_is_never_refused(server_with):
    patient = Unary(channels=1, calls=1, token="other")
    [(outcomes, _), _] = server_with(128).run(patient, Unary(channels=16, calls=50, pause=0))
    assert OVERLOADED not in outcomes


@pytest.mark.parametrize("token", ["sdk", "busy"])
def test_the_sdk_loses_no_game_beside_a_load_or_as_part_of_it(server_with, token):
    server = server_with(128)
    nodes = 100_000
    games = server.folder / "games.jsonl"
    games.write_text((json.dumps({"root": list(range(1, nodes + 1)), "x": nodes}) + "\n") * 300)
    (server.folder / "token").write_text(token)
    command = ["treecolor", "solve", "--json", games, "--server", server.process.address]
    command += ["--token-file", server.folder / "token"]
    answers = []

    def solve():
        answers.extend(subprocess.check_output(command, timeout=120).splitlines())

    # The load takes a moment to start.
    solving = threading.Timer(2, solve)
    solving.start()
    server.run(Unary(channels=16, calls=50))
    solving.join()
    assert [json.loads(line)["score"]["second"] for line in answers] == [nodes - 1] * 300


def test_more_idle_channels_than_connections_take_turns_without_a_cut(server_with):
    server_with(128).run(Unary(channels=400, calls=1, nodes=99, rest=2))
