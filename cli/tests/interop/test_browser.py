"""`fetch` from a page on another origin, in headless Chromium."""

import http.server
import json
import os
import queue
import subprocess
import threading
from urllib.parse import urlencode

import pytest

PAGE = """<script type="module">
async function ask(address, x) {
  try {
    const response = await fetch(`http://${address}/treecolor.v1.SolverService/SolveOne`, {
      method: "POST",
      headers: {"content-type": "application/json", authorization: "Bearer sesame"},
      body: JSON.stringify({root: [1, 2, null, 3], x}),
    });
    const body = await response.json();
    return [response.status, body.bestMove ?? body.code];
  } catch (error) {
    return error.name;
  }
}
const outcomes = {};
for (const [name, address] of new URLSearchParams(location.search)) {
  outcomes[name] = [await ask(address, 1), await ask(address, 99)];
}
await fetch("/", {method: "POST", body: JSON.stringify(outcomes)});
</script>"""

# The browser talks to nothing but the test's own servers.
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]
FLAGS.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")


@pytest.fixture
def site():
    """Serves the page at its `origin`, and takes the page's `reports`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(PAGE.encode())

        def do_POST(self):
            site.reports.put(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(204)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        site.origin = f"http://127.0.0.1:{site.server_port}"
        site.reports = queue.SimpleQueue()
        threading.Thread(target=site.serve_forever).start()
        yield site
        site.shutdown()


def test_a_page_can_call_only_where_its_origin_is_allowed(site, serve, tmp_path):
    (tmp_path / "tokens").write_text("sesame")
    (tmp_path / "others").write_text("barley")
    elsewhere = "--allow-origin=https://example.org"
    here = f"--allow-origin={site.origin}/"
    servers = {
        "allowed": serve(elsewhere, here, "--token-file", tmp_path / "tokens"),
        "all": serve("--allow-origin=*"),
        "wrong_token": serve(here, "--token-file", tmp_path / "others"),
        "not_listed": serve(elsewhere),
        "default": serve(),
    }
    command = ["chromium", *FLAGS, f"--user-data-dir={tmp_path}/profile"]
    # Chromium does not start as root with its sandbox.
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    with subprocess.Popen([*command, f"{site.origin}/?{urlencode(servers)}"]) as browser:
        try:
            outcomes = site.reports.get(timeout=120)
        finally:
            browser.terminate()
    answered = [[200, 2], [400, "invalid_argument"]]
    assert outcomes == {
        "allowed": answered,
        "all": answered,
        "wrong_token": [[401, "unauthenticated"]] * 2,
        "not_listed": ["TypeError"] * 2,
        "default": ["TypeError"] * 2,
    }
