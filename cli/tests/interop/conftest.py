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
def serve():
    """Starts a server with the given flags, and returns its address."""
    servers = []

    def start(*flags):
        command = [BINARIES / "treecolor", "serve", "--listen", "127.0.0.1:0", *flags]
        servers.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        return re.search(r"listening on (\S+)", servers[-1].stderr.readline())[1]

    yield start
    for server in servers:
        server.kill()
        server.communicate()
