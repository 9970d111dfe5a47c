"""The systemd unit. systemd checks it, and its command is run without systemd."""

import re
import signal
import subprocess

import grpc
from conftest import BINARY, DEPLOY
from support import ask_with_tls, wait_until, write_secrets

UNIT = (DEPLOY / "treecolor.service").read_text().replace("/usr/local/bin/treecolor", str(BINARY))


def complaints(unit, folder):
    """systemd-analyze exits with 0 after most of them, so only its output tells."""
    (folder / "treecolor.service").write_text(unit)
    command = ["systemd-analyze", "verify", folder / "treecolor.service"]
    run = subprocess.run(command, capture_output=True, text=True)
    return run.returncode, run.stdout + run.stderr


def test_systemd_analyze_has_no_complaint(tmp_path):
    assert complaints(UNIT, tmp_path) == (0, "")
    assert "MemoryMaximum" in complaints(UNIT.replace("MemoryMax", "MemoryMaximum"), tmp_path)[1]


def test_the_units_command_serves_reloads_and_stops(start_server, tmp_path):
    secrets = write_secrets(tmp_path / "secrets", 0o600)
    command = re.search(r"^ExecStart=(.*)", UNIT.replace("\\\n", ""), re.M)[1]
    server = start_server(*command.replace("/etc/treecolor", str(secrets)).split()[2:])
    assert ask_with_tls("sesame") == 2
    (secrets / "tokens").write_text("another judge\n")
    server.send_signal(signal.SIGHUP)
    wait_until(lambda: ask_with_tls("sesame") == grpc.StatusCode.UNAUTHENTICATED)
    assert ask_with_tls("another") == 2
    server.terminate()
    assert server.wait(timeout=30) == 0
