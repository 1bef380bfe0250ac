"""A circuit breaker: a model that is down is left alone for a while, so that callers fail at once."""

from time import monotonic

from knarr.errors import Unavailable

PAUSE_SECONDS = 30.0
LONGEST_PAUSE_SECONDS = 900.0


class Breaker:
    def __init__(self) -> None:
        self._state = ("", 0.0)  # the reason and its end, in one value so that threads see them change together

    @property
    def outage(self) -> str:
        reason, until = self._state
        return reason if reason and monotonic() < until else ""

    def check(self) -> None:
        if reason := self.outage:
            raise Unavailable(reason)

    def trip(self, reason: str, at_least: float = 0.0) -> None:
        self._state = (reason, monotonic() + min(max(PAUSE_SECONDS, at_least), LONGEST_PAUSE_SECONDS))
