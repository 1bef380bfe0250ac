"""The one HTTP client for OpenAI-compatible servers: time-outs, retries, a circuit breaker and a count of tokens."""

import logging
import re
import threading
import weakref
from collections.abc import Mapping
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from knarr.errors import Invalid, Unavailable
from knarr.models import retries
from knarr.models.address import Address
from knarr.models.breaker import Breaker
from knarr.models.failures import Refused, TooLarge, UnusableReply

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

TIMEOUT_SECONDS = 120.0
URGENT_TIMEOUT_SECONDS = 8.0
CONNECT_TIMEOUT_SECONDS = 5.0
MOST_REPLY_BYTES = 8 * 2**20
_MOST_REASON_CHARACTERS = 500

# Servers share no status or code for this. llama.cpp even says it with a 500.
_TOO_LARGE = re.compile(
    r"too large to process|context (length|size|window)|(input|prompt) (is )?too (long|large)|input length", re.I
)
# These log URLs, status lines and reply headers.
_HTTP_LOGGERS = ("httpx2", "httpcore2.http11", "httpcore2.connection", "httpcore2.proxy")

log = logging.getLogger("knarr")


class Usage(NamedTuple):
    """Every attempt is a request. Tokens are as the server reports them."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class _Payload(NamedTuple):
    media_type: str
    content: bytes


class _Setback(Exception):
    """One attempt failed in a way that may pass."""

    def __init__(self, reason: str, wait: float = 0.0) -> None:
        super().__init__(reason)
        self.wait = wait


class Endpoint:
    """One server, shared between threads. Nothing is loaded or connected before the first request."""

    def __init__(self, url: str, key: str = "", *, timeout: float = TIMEOUT_SECONDS) -> None:
        self.usage = Usage()
        self._address = Address(url, key)
        self._timeout = timeout
        self._breaker = Breaker()
        # A server too slow for a waiting user may still do for background work, so urgent calls trip only their own.
        self._urgent_breaker = Breaker()
        self._lock = threading.Lock()
        self._per_thread = threading.local()
        self._client: httpx2.Client | None = None

    def __repr__(self) -> str:
        return f"Endpoint({str(self._address)!r})"

    @property
    def outage(self) -> str:
        """Why the server cannot be used just now, or ""."""
        return self._breaker.outage

    @property
    def last_tokens(self) -> tuple[int, int]:
        """The input and output tokens that the server reported for this thread's last request."""
        return getattr(self._per_thread, "tokens", (0, 0))

    def pause(self, reason: str) -> None:
        """Leave the server alone for a while, as after an outage."""
        self._breaker.trip(reason)

    def post(self, route: str, body: Mapping[str, Any], shape: type[T], *, urgent: bool = False) -> T:
        """Send `body` to `route` under the URL. `urgent` says that a user is waiting: one attempt, and a short one."""
        try:
            content = msgspec.json.encode(body)
        except (TypeError, ValueError) as error:
            raise Invalid(f"The request for {self._address} cannot be written as JSON: {error}") from None
        return self._reply_to(route, _Payload("application/json", content), shape, urgent)

    def upload(self, route: str, fields: Mapping[str, str], file: tuple[str, bytes], shape: type[T]) -> T:
        """Send a form with one file, given as its name and its bytes."""
        import httpx2

        form = httpx2.Request("POST", "", data=fields, files={"file": file})
        return self._reply_to(route, _Payload(form.headers["Content-Type"], form.read()), shape, urgent=False)

    def _reply_to(self, route: str, payload: _Payload, shape: type[T], urgent: bool) -> T:
        self._per_thread.tokens = (0, 0)
        received = self._persist(route, payload, urgent)
        try:
            reply = msgspec.json.decode(received)
            self._per_thread.tokens = _tokens_in(reply)
            self._count(0, *self.last_tokens)
            return msgspec.convert(reply, shape)
        except (ValueError, RecursionError, msgspec.MsgspecError) as error:
            raise self.unusable(f"it does not follow the protocol ({error}): {self._reason_in(received)}") from None

    def unusable(self, reason: str) -> UnusableReply:
        """The error for a bad reply. `reason` may quote the server, since credentials are masked here."""
        return UnusableReply(f"The reply from {self._address} is unusable: {self._address.masked(reason)}")

    def _persist(self, route: str, payload: _Payload, urgent: bool) -> bytes:
        breaker = self._urgent_breaker if urgent else self._breaker
        timeout = min(self._timeout, URGENT_TIMEOUT_SECONDS) if urgent else self._timeout
        attempt = 0
        while True:
            self._breaker.check()
            breaker.check()
            attempt += 1
            try:
                return self._attempt(route, payload, timeout)
            except _Setback as setback:
                reason, wait = f"{self._address} {setback}", setback.wait
            if urgent or attempt == retries.ATTEMPTS or wait > retries.LONGEST_WAIT_SECONDS:
                breaker.trip(reason, at_least=wait)
                raise Unavailable(reason)
            log.info("%s. Trying again.", reason)
            sleep(wait or retries.backoff(attempt))

    def _attempt(self, route: str, payload: _Payload, timeout: float) -> bytes:
        response, received = self._exchange(route, payload, timeout)
        status = response.status_code
        if response.is_success:
            return received
        reason = self._reason_in(received) if response.is_error else "it redirects. Set the final URL."
        refusal = f"{self._address} refused the request (HTTP {status}): {reason}"
        if status == 413 or (status in (400, 422, 500) and _TOO_LARGE.search(reason)):
            raise TooLarge(refusal, status, reason)
        if retries.is_passing(status, reason):
            raise _Setback(f"answered HTTP {status}: {reason.rstrip('.')}", retries.wait_asked_for(response.headers))
        raise Refused(refusal, status, reason)

    def _exchange(self, route: str, payload: _Payload, timeout: float) -> "tuple[httpx2.Response, bytes]":
        import httpx2

        client = self._connected()
        self._count(requests=1)
        limits = httpx2.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT_SECONDS))
        deadline = monotonic() + timeout
        url, headers = self._address.url(route), {"Content-Type": payload.media_type}
        received = bytearray()
        try:
            with client.stream("POST", url, content=payload.content, headers=headers, timeout=limits) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if len(received) > MOST_REPLY_BYTES:
                        raise self.unusable(f"it is over {MOST_REPLY_BYTES:,} bytes long.")
                    if monotonic() > deadline:  # the library times each read, and a busy server may drip spaces
                        raise httpx2.ReadTimeout("")
        except httpx2.InvalidURL:
            raise Invalid(f"The URL set for {self._address} has a character that a URL cannot hold.") from None
        except httpx2.ConnectTimeout:
            raise _Setback("cannot be reached (connecting timed out)") from None
        except httpx2.TimeoutException:
            raise _Setback(f"did not answer within {timeout:g} seconds") from None
        except httpx2.HTTPError as error:
            raise _Setback(f"cannot be reached ({self._address.masked(str(error))})") from None
        return response, bytes(received)

    def _connected(self) -> "httpx2.Client":
        import httpx2

        with self._lock:
            if self._client is None:
                self._client = httpx2.Client(
                    headers=self._address.headers,
                    follow_redirects=False,
                    # What is meant for this machine does not go through a proxy named in the environment.
                    mounts=dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]")),
                )
                for name in _HTTP_LOGGERS:
                    logging.getLogger(name).addFilter(self._address)
                weakref.finalize(self, _release, self._client, self._address)
            return self._client

    def _count(self, requests: int, input_tokens: int = 0, output_tokens: int = 0) -> None:
        with self._lock:
            was = self.usage
            self.usage = Usage(
                was.requests + requests, was.input_tokens + input_tokens, was.output_tokens + output_tokens
            )

    def _reason_in(self, received: bytes) -> str:
        """Masked before it is shortened, so that the cut cannot leave half a key."""
        return " ".join(self._address.masked(_message_in(received)).split())[:_MOST_REASON_CHARACTERS]


def _release(client: "httpx2.Client", address: Address) -> None:
    client.close()
    for name in _HTTP_LOGGERS:
        logging.getLogger(name).removeFilter(address)


def _message_in(received: bytes) -> str:
    try:
        body = msgspec.json.decode(received)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return received.decode(errors="replace") or "no reason given"
    match body:
        case {"error": {"message": str(message)}} | {"error": str(message)} | {"message": str(message)}:
            return message
    return str(body)


def _tokens_in(reply: object) -> tuple[int, int]:
    match reply:
        case {"usage": {"prompt_tokens": int(read), "completion_tokens": int(written)}}:
            return read, written
        case {"usage": {"input_tokens": int(read), "output_tokens": int(written)}}:
            return read, written
        case {"usage": {"prompt_tokens": int(read)} | {"total_tokens": int(read)}}:
            return read, 0
    return 0, 0
