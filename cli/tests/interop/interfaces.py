"""Every way in which a request in JSON reaches the solver.

Each function takes requests as text, and returns a solution or a rejection for each. Both are
spelled as in `treecolor solve --json`. A solution has a `score`, and a rejection has a `message`.
"""

import contextlib
import http.client
import json
import re
import subprocess
from functools import partial

from conftest import ROOT

SERVICE = "treecolor.v1.SolverService"


def in_snake_case(value):
    """Protobuf's JSON has camel case, and a prefix on each enum value."""
    if isinstance(value, dict):
        return {
            re.sub("([A-Z])", r"_\1", key).lower(): in_snake_case(item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [in_snake_case(item) for item in value]
    if isinstance(value, str) and re.fullmatch("(OUTCOME|PLAYER|REASON|SIDE)_[A-Z_]+", value):
        return value.split("_", 1)[1].lower()
    return value


def run(command, requests):
    lines = "\n".join(requests)
    return subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60)


def post_each(address, path, requests):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        for request in requests:
            connection.request("POST", path, request.encode(), {"content-type": "application/json"})
            yield json.load(connection.getresponse())


def by_grpcurl(address, requests):
    done = run(["grpcurl", "-plaintext", "-d", "@", address, f"{SERVICE}/Solve"], requests)
    if done.returncode != 0:
        assert len(requests) == 1, f"grpcurl stops at a request that it cannot read: {done.stderr}"
        return [{"message": done.stderr}]
    responses = json.loads("[" + done.stdout.replace("}\n{", "},{") + "]")
    return [in_snake_case(it.get("solution") or it["rejection"]) for it in responses]


def by_post(address, requests):
    def result(body):
        details = {detail["type"]: detail for detail in body.get("details", [])}
        return details["treecolor.v1.Rejection"]["debug"] if details else body

    bodies = post_each(address, f"/{SERVICE}/SolveOne", requests)
    return [in_snake_case(result(body)) for body in bodies]


def by_sdk(service_address, requests):
    return [body.get("rejection", body) for body in post_each(service_address, "/solve", requests)]


def by_command_line(requests):
    done = run(["treecolor", "solve", "--json"], requests)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    for answer in answers:
        del answer["id"]
    return [answer.get("rejection", answer) for answer in answers] or [{"message": done.stderr}]


@contextlib.contextmanager
def interfaces_to(address):
    """The functions above by name. The SDK's example service stands for its `serde` feature."""
    example = [ROOT / "target" / "debug" / "examples" / "http_service", address, "127.0.0.1:0"]
    with subprocess.Popen(example, stdout=subprocess.PIPE, text=True) as service:
        try:
            yield {
                "grpcurl": partial(by_grpcurl, address),
                "post": partial(by_post, address),
                "sdk": partial(by_sdk, service.stdout.readline().split()[-1]),
                "cli": by_command_line,
            }
        finally:
            service.kill()
