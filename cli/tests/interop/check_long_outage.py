"""The manual's streaming samples outlast most of a minute without a server.

This waits on a real clock, so only .ci/release runs it.
"""

import contextlib
import time

from samples import LANGUAGES, built, reserved_address, running

OUTAGE_SECONDS = 50


def test_each_sample_finds_a_server_that_is_back_before_it_gives_up(start_server):
    for language in LANGUAGES:
        built(language)
    with reserved_address() as address, contextlib.ExitStack() as stack:
        callers = [stack.enter_context(running(language, address, 3)) for language in LANGUAGES]
        time.sleep(OUTAGE_SECONDS)
        start_server("--listen", address)
        for caller in callers:
            printed, complaint = caller.communicate(timeout=30)
            assert (len(printed.splitlines()), caller.returncode) == (3, 0), complaint
