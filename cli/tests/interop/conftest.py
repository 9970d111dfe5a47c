"""The real binary, for clients that share no code with it.

Run `source .ci/tools` first. TREECOLOR may name another `treecolor` than the one that
`cargo test` builds.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("TREECOLOR", ROOT / "target" / "debug" / "treecolor")).resolve()
DEPLOY = ROOT / "docs" / "deploy"


def blocks(page, language):
    """The text of each code block of a Markdown page that is in this language."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.fixture(autouse=True)
def treecolor_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def start_server():
    """Starts a server with the given flags, and returns its process, with its `address`."""
    servers = []

    def start(*flags):
        command = [BINARY, "serve", *flags]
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
