"""The page at `/`, played in headless Chromium against the real server."""

import http.client
import http.server
import json
import os
import shutil
import socket
import subprocess
import threading
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright
from test_browser import FLAGS

EXAMPLE = "[1,2,3,4,5,6,7,8,9,10,11]"
SOLVE_ONE = "/treecolor.v1.SolverService/SolveOne"
BROWSER_ACCEPTS = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

# Only a failing test waits this long.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails if its script throws, or breaks the page's security policy."""
    faults = []

    def note_if_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", note_if_blocked)
        yield page
    assert faults == []


def visit(page, address, **position):
    """Opens the page, at a position if one is given, and waits for its first answer."""
    page.goto(f"http://{address}/" + (f"#{urlencode(position)}" if position else ""))
    expect(page.locator("#verdict")).not_to_be_empty()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def paste(page, text):
    page.get_by_label("Your own tree").fill(text)
    press(page, "Draw it")


def play(page, node):
    """Clicks a node as soon as it is a legal move."""
    page.locator(f"#node-{node}.legal").click()


def expect_nodes(page, selector, nodes):
    expect(page.locator(f"#board .node{selector} .label")).to_have_text(list(map(str, nodes)))


def expect_colors(page, red, blue):
    expect_nodes(page, ":has(.solid.first)", red)
    expect_nodes(page, ":has(.solid.second)", blue)


def copied(page, button):
    page.locator(button).click()
    expect(page.locator(button)).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def run_in_shell(command, **environment):
    environment = os.environ | {"no_proxy": "*"} | environment
    run = subprocess.run(["bash"], input=command.encode(), env=environment, capture_output=True)
    return json.loads(run.stdout)


def get(address, path, accept="*/*", method="GET"):
    connection = http.client.HTTPConnection(address)
    connection.request(method, path, headers={"accept": accept})
    response = connection.getresponse()
    return response, response.read().decode()


def test_a_browser_gets_the_page_and_curl_gets_text(start_server):
    server = start_server()
    assert f"play in a browser at http://{server.address}/\n" in server.banner

    response, html = get(server.address, "/", BROWSER_ACCEPTS)
    assert response.status == 200
    assert html.startswith("<!doctype html>")
    assert response.headers["content-security-policy"].startswith("default-src 'none';")
    assert "unsafe" not in response.headers["content-security-policy"]

    head, nothing = get(server.address, "/", "TEXT/HTML; q=0.5", method="HEAD")
    assert (head.status, nothing) == (200, "")
    assert int(head.headers["content-length"]) == len(html.encode())

    response, text = get(server.address, "/")
    assert response.headers["content-type"].startswith("text/plain")
    assert "This is treecolor" in text
    for path in ["/mod.rs", "/files/main.js", "/index.html/", SOLVE_ONE]:
        assert get(server.address, path, BROWSER_ACCEPTS)[0].status >= 400


def test_the_first_example_is_drawn_and_explained_but_not_given_away(page, serve):
    address = serve()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    visit(page, address)
    expect_nodes(page, "", range(1, 12))
    expect_colors(page, red=[3], blue=[])
    expect(page.locator("#verdict")).to_have_text("Yes. Blue wins, 8 to 3.")
    regions = ["Above x8", "Left subtree1", "Right subtree1"]
    expect(page.locator("#regions tr")).to_have_text(regions)
    expect_nodes(page, ":has(.wins, .hint, .body.second)", [])

    page.get_by_label("Which moves win").check()
    expect_nodes(page, ":has(.wins)", [1, 2, 4, 5])
    page.get_by_label("Who ends with each node").check()
    expect_nodes(page, ":has(.body.first)", [3, 6, 7])
    assert all(url.startswith(f"http://{address}/") for url in requests), requests


def test_a_whole_game_as_the_second_player(page, serve):
    visit(page, serve())
    play(page, 8)
    expect_colors(page, red=[1, 3], blue=[8])
    expect(page.locator("#verdict")).to_have_text("Red wins, 8 to 3.")
    press(page, "Undo")
    expect_colors(page, red=[3], blue=[])

    press(page, "Hint")
    expect_nodes(page, ":has(.hint)", [1])
    play(page, 1)
    expect_colors(page, red=[3, 6], blue=[1])
    expect_nodes(page, ".legal", [2])
    for node in [2, 4]:
        play(page, node)
    expect(page.locator("#remark")).to_contain_text("Red has no uncolored neighbour left")
    for node in [5, 8, 9, 10, 11]:
        play(page, node)
    expect(page.locator("#turn")).to_have_text("You win, 8 to 3")
    expect_colors(page, red=[3, 6, 7], blue=[1, 2, 4, 5, 8, 9, 10, 11])


def test_a_whole_game_as_the_first_player_by_keyboard(page, serve):
    visit(page, serve())
    page.get_by_label("Your own tree").fill("[1,2,3,4,5]")
    page.keyboard.press("Enter")
    expect(page.locator("#turn")).to_have_text("Your turn: choose x")
    expect(page.get_by_role("radio", name="Red")).to_be_checked()

    page.get_by_role("radio", name="Red").focus()
    for key in ["Tab", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#remark")).to_contain_text("Red has no uncolored neighbour left")
    expect(page.locator("#turn")).to_have_text("The solver wins, 4 to 1")
    expect(page.locator("#node-3")).to_be_focused()

    page.get_by_role("button", name="Undo").press("Enter")
    expect_colors(page, red=[], blue=[])
    page.get_by_role("button", name="Hint").press("Enter")
    expect(page.locator("#remark")).to_contain_text("A best move is 2.")
    page.locator("#node-2").press("Enter")
    expect_nodes(page, ".legal", [4, 5])
    for key in ["ArrowLeft", " "]:
        page.keyboard.press(key)
    expect_colors(page, red=[2, 5], blue=[1, 3])
    for key in ["ArrowLeft", " "]:
        page.keyboard.press(key)
    expect(page.locator("#turn")).to_have_text("You win, 3 to 2")


def test_a_link_and_a_curl_command_hold_the_position(page, serve):
    address = serve()
    visit(page, address, tree="['1', '2', '3', '4', None, '5']", moves="2", you="both")
    for node in [5, 1]:
        play(page, node)
    expect_colors(page, red=[1, 2], blue=[5])
    link = copied(page, "#copy-link")
    assert link == page.url

    page.reload()
    expect_colors(page, red=[1, 2], blue=[5])
    expect(page.locator("#turn")).to_have_text("Blue’s turn: color a marked node")
    answer = run_in_shell(copied(page, "#copy-curl"))
    assert (answer["score"], answer["bestMove"]) == ({"first": 3, "second": 2}, 3)

    press(page, "Play out")
    expect(page.locator("#turn")).to_have_text("Red wins, 3 to 2")
    press(page, "Restart")
    expect_colors(page, red=[], blue=[])
    page.goto(link)
    expect_colors(page, red=[1, 2], blue=[5])

    page.goto(link.replace("moves=2,5", "moves=2,five"))
    expect(page.locator("#rejection")).to_contain_text("The link is damaged")


def test_lists_and_examples_are_read_as_people_paste_them(page, serve):
    visit(page, serve())
    for text, nodes, x in [
        ("Input: root = [5,6,7], n = 3, x = 6", [5, 6, 7], [6]),
        ("Example 2:\n\nInput: root = [1,2,3], n = 3, x = 1\nOutput: false", [1, 2, 3], [1]),
        ("**Input:** root = \\[4,null,2\\], n = 2, x = 2\n**Output:** false", [4, 2], [2]),
        ("输入：root = [9,8], n = 2, x = 8\n输出：false\n解释：x = 1", [9, 8], [8]),
        ('{"root": [0, null, 3], "x": 0}', [0, 3], [0]),
        ("`root = [3,2,1]`, `n = 3`, `x = 1`", [3, 2, 1], [1]),
        ("[7,8,9], x = 9", [7, 8, 9], [9]),
        ("{1, #, 2, N, 3}", [1, 2, 3], []),
        ("4 5 None 6", [4, 5, 6], []),
    ]:
        paste(page, text)
        expect_nodes(page, "", nodes)
        expect_colors(page, red=x, blue=[])

    for _ in range(5):
        press(page, "Random tree")
        text = page.get_by_label("Your own tree").input_value()
        expect_nodes(page, "", range(1, int(text.split("n = ")[1].split(",")[0]) + 1))
        expect(page.locator("#rejection")).to_be_empty()


def test_a_bad_list_is_rejected_beside_the_input_and_the_game_stays(page, serve):
    visit(page, serve())
    for text, words in [
        ("[1,7,7]", "the value 7 appears twice"),
        ("", "no nodes"),
        ("root = [1,2,3], n = 9, x = 1", "n is 9, but the tree has 3 nodes"),
        ("root = [1,2,3], x = 1, y = 2", "Give x as a whole number"),
        ("root = [1,2,3], x = 1, x = 2", "gives x twice"),
        ("root = [1], x = 1\nOutput: false\nroot = [2], x = 2", "one example at a time"),
        ("Input: [1], x = 1\nOutput: false\nInput: [2], x = 2", "one example at a time"),
        ("y = 4, root = [1,2,3,4,5], x = 2", "a value before root"),
        ("[" + "1," * 700_000 + "]", "limit"),
    ]:
        paste(page, text)
        expect(page.locator("#rejection")).to_contain_text(words)
        expect_colors(page, red=[3], blue=[])
    paste(page, "[1]")
    expect_nodes(page, "", [1])
    expect(page.locator("#rejection")).to_be_empty()


def test_markup_in_a_list_or_a_link_stays_text(page, serve):
    address = serve()
    markup = "[1,<b>2</b>,</textarea><img src=icon.svg onerror=alert(1)>]"
    page.goto(f"http://{address}/#{urlencode({'tree': markup})}")
    expect(page.locator("#rejection")).to_contain_text("<b>")
    expect(page.get_by_label("Your own tree")).to_have_value(f"root = {markup}")
    paste(page, "[1,<i>2</i>]")
    expect(page.locator("#rejection")).to_contain_text("<i>")
    expect(page.locator("#rejection *, main img")).to_have_count(0)


def test_a_tree_too_large_to_draw_gets_its_verdict(page, serve):
    visit(page, serve())
    paste(page, f"{list(range(1, 256))}, x = 2")
    expect(page.locator("#board .node")).to_have_count(255)
    for nodes, verdict in [(256, "No. It is a draw, 128 to 128."), (30_000, "No. Red wins")]:
        paste(page, f"{list(range(1, nodes + 1))}, x = {1 + (nodes > 256)}")
        expect(page.locator("#verdict")).to_contain_text(verdict)
        expect(page.get_by_text("too large to draw")).to_be_visible()
        expect(page.locator("#board .node")).to_have_count(0)
    assert run_in_shell(copied(page, "#copy-curl"))["outcome"] == "OUTCOME_FIRST_WINS"


def test_a_token_is_asked_for_and_kept_to_the_page(page, serve, tmp_path):
    (tmp_path / "tokens").write_text("sesame")
    page.goto(f"http://{serve('--token-file', tmp_path / 'tokens')}/")
    page.get_by_label("This server needs a token.").fill("barley")
    press(page, "Use token")
    page.get_by_label("The server refused that token.").fill(" sesame ")
    press(page, "Use token")
    play(page, 1)
    expect_colors(page, red=[3, 6], blue=[1])

    curl = copied(page, "#copy-curl")
    assert run_in_shell(curl, TOKEN="sesame")["bestMove"] == 2
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
    for text in [curl, copied(page, "#copy-link"), page.url, page.content(), stored]:
        assert "sesame" not in text
    page.reload()
    expect(page.get_by_label("This server needs a token.")).to_have_value("")


def test_the_game_goes_on_after_a_restart_of_the_server(page, start_server):
    server = start_server()
    visit(page, server.address)
    server.kill()
    server.wait()
    play(page, 1)
    expect(page.locator("#outage")).to_contain_text("The server does not answer")
    expect_colors(page, red=[3], blue=[])

    start_server("--listen", server.address)
    expect_colors(page, red=[3, 6], blue=[1])
    expect(page.locator("#outage")).to_be_hidden()


def test_the_game_goes_on_after_an_overload(page, serve):
    address = serve("--max-streams", "1")
    visit(page, address)
    host, port = address.split(":")
    # A request whose body never comes takes up the one call that the server allows.
    with socket.create_connection((host, int(port))) as unfinished:
        head = f"POST {SOLVE_ONE} HTTP/1.1\r\nhost: {address}\r\ncontent-length: 9\r\n"
        head += "content-type: application/json\r\nexpect: 100-continue\r\n\r\n"
        unfinished.sendall(head.encode())
        assert unfinished.recv(100).startswith(b"HTTP/1.1 100")
        play(page, 1)
        expect(page.locator("#outage")).to_contain_text("The server is overloaded")
    expect_colors(page, red=[3, 6], blue=[1])


def test_a_late_reply_does_not_overwrite_a_newer_position(page, serve):
    visit(page, serve(), tree=EXAMPLE, moves="3", you="both")
    # The next reply reaches the page only when the test says so, and cannot be aborted.
    page.evaluate("""() => {
      const realFetch = fetch;
      window.fetch = async (address, options) => {
        window.fetch = realFetch;
        const body = await (await realFetch(address, { ...options, signal: null })).json();
        await new Promise((resolve) => { window.deliver = resolve; });
        return { ok: true, status: 200, json: async () => body };
      };
    }""")
    play(page, 8)
    play(page, 1)
    expect_colors(page, red=[3], blue=[1])
    page.evaluate("""async () => {
      while (!window.deliver) await new Promise(requestAnimationFrame);
      deliver();
      await new Promise(requestAnimationFrame);
    }""")
    expect_colors(page, red=[3], blue=[1])


def test_the_page_works_under_a_proxys_path_prefix(page, serve):
    address = serve()

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/games/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            server = http.client.HTTPConnection(address)
            server.request(self.command, self.path.removeprefix("/games"), body, self.headers)
            response = server.getresponse()
            self.send_response(response.status)
            self.send_header("content-type", response.headers["content-type"])
            self.end_headers()
            self.wfile.write(response.read())

        do_POST = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            prefixed = f"127.0.0.1:{proxy.server_port}/games"
            visit(page, prefixed)
            expect_colors(page, red=[3], blue=[])
            assert copied(page, "#copy-link").startswith(f"http://{prefixed}/#")
            assert run_in_shell(copied(page, "#copy-curl"))["bestMove"] == 1
        finally:
            proxy.shutdown()


@pytest.mark.parametrize("tree", [EXAMPLE, str(list(range(1, 100))), "[2147483647,0,1000000]"])
def test_on_a_phone_no_nodes_overlap_and_the_page_does_not_scroll_sideways(page, serve, tree):
    page.set_viewport_size({"width": 320, "height": 640})
    visit(page, serve(), tree=tree)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    overlaps = page.locator("#board .body").evaluate_all("""(bodies) => {
      const boxes = bodies.map((body) => body.getBoundingClientRect());
      const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return boxes.map((a) => boxes.filter((b) => meet(a, b)).length - 1);
    }""")
    assert overlaps == [0] * len(json.loads(tree))
