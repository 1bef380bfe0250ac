"""What one request may send, and how much of the server one caller may use."""

import asyncio
import time

from starlette.datastructures import Headers
from starlette.types import Message, Receive

from knarr.errors import Exhausted

MAX_BODY_BYTES = 64 * 2**20
MAX_UPLOAD_BYTES = 2 * 2**30
REQUESTS_PER_SECOND = 10_000
# By `Route.waits`. They are started as they are needed.
THREADS = {False: 64, True: 256}


class Allowance:
    """One caller's share of a worker process: a rate of requests, and half of the threads."""

    def __init__(self, rate: int) -> None:
        self.threads = {waits: asyncio.Semaphore(count // 2) for waits, count in THREADS.items()}
        self._rate = rate
        self._left, self._counted_at = float(rate), time.monotonic()

    def spend(self) -> None:
        now = time.monotonic()
        self._left = min(self._rate, self._left + (now - self._counted_at) * self._rate)
        self._counted_at = now
        if self._left < 1:
            message = f"This server takes {self._rate:,} requests a second from one caller. Try again in a second."
            raise Exhausted(message, retry_after=1)
        self._left -= 1


def bounded(receive: Receive, headers: Headers, most: int) -> Receive:
    """A body that declares too great a length is refused unread, and any other as it passes the limit."""
    received = 0

    def check(size: int) -> None:
        if size > most:
            message = f"The request is larger than the limit of {most / 2**20:,g} MiB. Send it in smaller parts."
            raise Exhausted(message, max_bytes=most)

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(headers.get("content-length", 0)))
    return counting
