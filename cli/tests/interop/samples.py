"""Building and starting the manual's streaming samples."""

import contextlib
import functools
import socket
import subprocess

from conftest import ROOT

LANGUAGES = ["python", "node", "go"]


@contextlib.contextmanager
def reserved_address():
    """An address that nobody else is given while its server is away."""
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@functools.cache
def built(language):
    """The folder in which the sample runs, and its command."""
    if language == "python":
        return ROOT / "docs", ["python", "caller.py"]
    folder = ROOT / "docs" / language
    if language == "node":
        subprocess.run(["npm", "run", "--silent", "build"], cwd=folder, check=True)
        return folder, ["node", "build/caller.js"]
    subprocess.run([ROOT / ".ci" / "go"], check=True)
    return folder, [ROOT / "target" / "go" / "caller"]


@contextlib.contextmanager
def running(language, address, games):
    """The process of the sample, which solves this many games."""
    folder, command = built(language)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, address, str(games)], cwd=folder, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
