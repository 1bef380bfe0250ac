"""Lets searches go first while this process does bulk work.

A search hands back the interpreter's lock many times, and beside a busy thread each of those costs it 5 ms.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Bulk work pauses for at most this many times as long as it has worked, so that steady searching cannot stop it.
PAUSE_PER_WORK = 3
LONGEST_PAUSE_SECONDS = 0.05


class Courtesy:
    def __init__(self) -> None:
        self._waiting_callers = 0
        self._changed = threading.Condition()
        self._resumed_at = 0.0

    @contextmanager
    def caller_waiting(self) -> Iterator[None]:
        with self._changed:
            self._waiting_callers += 1
        try:
            yield
        finally:
            with self._changed:
                self._waiting_callers -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        """Bulk work calls this between its steps."""
        if self._waiting_callers:
            allowed = min(PAUSE_PER_WORK * (time.monotonic() - self._resumed_at), LONGEST_PAUSE_SECONDS)
            with self._changed:
                self._changed.wait_for(lambda: not self._waiting_callers, allowed)
            self._resumed_at = time.monotonic()
