"""Repeats a call that timed out, pausing twice as long each time."""

import time
from collections.abc import Callable

FIRST_PAUSE_SECONDS = 0.5


def with_retries(call: Callable[[], str], max_attempts: int) -> str:
    """Return the first successful result. A timeout on the last attempt reaches the caller."""
    for failures in range(max_attempts - 1):
        try:
            return call()
        except TimeoutError:
            time.sleep(FIRST_PAUSE_SECONDS * 2**failures)
    return call()
