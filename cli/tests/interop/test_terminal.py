"""What the command does only for a person at a terminal."""

import os
import pty
import subprocess


def test_the_last_move_can_be_undone_after_the_end():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"3\nundo\n1\n\n")
    said = subprocess.check_output(
        ["treecolor", "play", "[1,2,3]", "-x", "2"], stdin=terminal, text=True, timeout=60
    )
    lost, won = said.split("You take back node 3.")
    assert "You lose 1 to 2." in lost
    assert "You win 2 to 1." in won


def test_a_person_is_told_how_to_end_the_input():
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"root = [1,2,3], x = 2\ny = 3\n\x04")
    run = subprocess.run(
        ["treecolor", "solve"],
        stdin=terminal,
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )
    assert "Ctrl-D" in run.stderr
    assert run.stdout.startswith("The first player wins 2 to 1 by taking node 1.")
