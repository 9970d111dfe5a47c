"""The manual says only what is so.

In each `console` block, a line that starts with `$ ` is run and must print the lines below it,
where `...` stands for any lines. `.ci/install` runs the Rust samples.
"""

import os
import re
import subprocess

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            yield re.fullmatch(r"(.*?[^\\])\n(.*)", step, re.S).groups()


@pytest.mark.parametrize("page", [it for it in PAGES if any(commands(it))], ids=lambda it: it.name)
def test_each_command_prints_what_the_page_shows(page, serve, tmp_path):
    address, second_address = serve(), serve()
    for folder in ("docs", "proto"):
        (tmp_path / "checkout" / folder).parent.mkdir(exist_ok=True)
        (tmp_path / "checkout" / folder).symlink_to(ROOT / folder)
    (tmp_path / "empty").mkdir()
    for command, shown in commands(page):
        folder = tmp_path / ("checkout" if re.search("proto|docs/", command) else "empty")
        addressed = re.sub(r"(localhost|127\.0\.0\.1):50051", address, command)
        run = subprocess.run(
            ["bash", "-c", addressed.replace("127.0.0.1:50052", second_address)],
            cwd=ROOT if command.startswith("cargo ") else folder,
            env=os.environ | {"CARGO_TERM_QUIET": "true"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        lines = (
            re.escape(line) + r"\n" if line != "..." else r"(.*\n)*" for line in shown.splitlines()
        )
        assert re.fullmatch("".join(lines), run.stdout), f"$ {command}\n{run.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_each_link_leads_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("command", ["solve", "serve", "play", "generate", "health"])
def test_each_flag_is_in_the_manual(command):
    manual = "".join(page.read_text() for page in PAGES)
    text = subprocess.check_output(["treecolor", command, "--help"], text=True)
    flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M)
    assert flags
    assert [flag for flag in flags if not re.search(f"`{flag}[ `]", manual)] == []
