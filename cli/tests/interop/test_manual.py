"""The manual says only what is so.

In each `console` block, a line that starts with `$ ` is run and must print the lines below it,
where `...` stands for any lines. It must exit with 0, or with 1 if those lines show that
`treecolor` failed. Each `rust` block is a program, which must exit with 0.
"""

import json
import re
import subprocess
import tomllib

import pytest
from conftest import ROOT, blocks

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FAILURE = re.compile(r'^error: |^\{.*"rejection":', re.M)


def each_page_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def commands(page):
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            yield re.fullmatch(r"(.*?[^\\])\n(.*)", step, re.S).groups()


@each_page_with("console")
def test_each_command_does_what_the_page_shows(page, serve, tmp_path):
    address = serve()
    stand_ins = {
        "localhost:50051": address,
        "127.0.0.1:50051": address,
        "127.0.0.1:50052": serve(),
        "unix:/run/treecolor.sock": serve("--listen", f"unix:{tmp_path}/socket"),
    }
    for folder in ("checkout", "empty"):
        (tmp_path / folder).mkdir()
    for folder in ("docs", "proto"):
        (tmp_path / "checkout" / folder).symlink_to(ROOT / folder)
    for command, shown in commands(page):
        script = re.sub("|".join(map(re.escape, stand_ins)), lambda it: stand_ins[it[0]], command)
        run = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=tmp_path / ("checkout" if re.search("proto|docs/", command) else "empty"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        lines = (
            re.escape(line) + r"\n" if line != "..." else r"(.*\n)*" for line in shown.splitlines()
        )
        assert re.fullmatch("".join(lines), run.stdout), f"$ {command}\n{run.stdout}"
        assert run.returncode == (1 if FAILURE.search(shown) else 0), f"$ {command}\n{run.stdout}"


@pytest.fixture(scope="module")
def run_rust(tmp_path_factory):
    """Runs a program that may use the crates which the manual tells readers to add.

    It is linked to the libraries that `cargo test` has built, since a crate of its own would
    compile many of them again. .ci/install makes such a crate before a release.
    """
    manifests = [tomllib.loads(block) for page in PAGES for block in blocks(page, "toml")]
    crates = {name.replace("-", "_") for it in manifests for table in it.values() for name in table}
    build = ["cargo", "test", "--all-features", "--no-run", "--message-format=json"]
    flags = ["--edition=2024", "-Dwarnings", f"-Ldependency={ROOT}/target/debug/deps"]
    for built in map(json.loads, subprocess.check_output(build, cwd=ROOT).splitlines()):
        for file in built.get("filenames", []):
            if file.endswith(".rlib") and built["target"]["name"] in crates:
                flags.append(f"--extern={built['target']['name']}={file}")
    program = tmp_path_factory.mktemp("rust") / "sample"

    def run(source):
        subprocess.run(["rustc", *flags, "-o", program, "-"], input=source, text=True, check=True)
        return subprocess.check_output([program], text=True, timeout=120)

    return run


@each_page_with("rust")
def test_each_rust_sample_runs(page, serve, run_rust):
    address = serve()
    said = [run_rust(it.replace("localhost:50051", address)) for it in blocks(page, "rust")]
    if page.name == "README.md":
        assert "the second player wins: true" in said[0]


@pytest.mark.parametrize(
    ("name", "shown"),
    [("one_game", "winning replies: [1, 2, 4, 5]"), ("streaming_service", "9 nodes: FirstWins")],
)
def test_each_rust_example_runs(name, shown, serve):
    program = ROOT / "target" / "debug" / "examples" / name
    assert shown in subprocess.check_output([program, serve()], text=True, timeout=120)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda it: it.name)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("command", ["solve", "serve", "play", "generate", "health"])
def test_each_flag_is_in_the_manual(command):
    manual = "".join(page.read_text() for page in PAGES)
    text = subprocess.check_output(["treecolor", command, "--help"], text=True)
    flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text, re.M)
    assert flags
    assert [flag for flag in flags if not re.search(f"`{flag}[ `]", manual)] == []
