"""The real binary, for clients that share no code with it. `.ci/run` generates the stubs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BINARIES = ROOT / "target" / "debug"


@pytest.fixture(autouse=True)
def treecolor_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BINARIES}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def start_server():
    """Starts a server with the given flags, and returns its process, with its `address`."""
    servers = []

    def start(*flags):
        command = [BINARIES / "treecolor", "serve", *flags]
        environment = os.environ | {"TREECOLOR_LISTEN": "127.0.0.1:0"}
        server = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        servers.append(server)
        server.banner = ""
        while not (listening := re.search(r"listening on (\S+)", server.banner)):
            line = server.stderr.readline()
            assert line, server.banner
            server.banner += line
        server.address = listening[1]
        return server

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture
def serve(start_server):
    """Starts a server with the given flags, and returns its address."""
    return lambda *flags: start_server(*flags).address
