"""Prometheus metrics. Their labels come from the table of routes, and never from a request."""

import os
from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

# When this is set as the library is imported, each worker counts in files there.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)

_own = CollectorRegistry()
_requests = Counter("knarr_requests", "Requests answered.", ["route", "status"], registry=_own)
_seconds = Histogram("knarr_request_seconds", "Time taken to answer.", ["route"], registry=_own, buckets=_BUCKETS)


def record(route: str, status: int, seconds: float) -> None:
    count, observe = _series(route, status)
    count()
    observe(seconds)


def exposition() -> bytes:
    """The totals of all workers, whichever of them is asked."""
    if SHARED_FOLDER not in os.environ:
        return generate_latest(_own)
    everyone = CollectorRegistry()
    MultiProcessCollector(everyone)  # type: ignore[no-untyped-call]
    return generate_latest(everyone)


@cache
def _series(route: str, status: int) -> tuple[Callable[[], None], Callable[[float], None]]:
    return _requests.labels(route, status).inc, _seconds.labels(route).observe
