"""Requests to a server, with every failure as one of knarr's errors."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

import httpx2
import msgspec

from knarr import errors
from knarr.errors import Error, Invalid, JobsFailed, Unavailable
from knarr.remote import values
from knarr.results import Job

CONNECT_SECONDS = 10
ANSWER_SECONDS = 600
# Shorter than a server keeps an idle connection, so that no request meets one that is just being closed.
IDLE_SECONDS = 3
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# For refusals that come before any method is reached, and so name no class.
_BY_STATUS: dict[int, type[Error]] = {
    400: Invalid,
    401: errors.Unauthenticated,
    403: errors.Forbidden,
    413: errors.Exhausted,
    429: errors.Exhausted,
}


class Connection:
    """Threads can share it. It connects at the first request, and keeps its connections open."""

    def __init__(self, url: str, api_key: str | None, account: str | None, user: str | None) -> None:
        address = _checked_url(url)
        self.url = str(address).rstrip("/")
        self._key = _checked_key(api_key)
        headers = {"X-API-Key": self._key, "X-OpenViking-Account": account, "X-OpenViking-User": user}
        self._client = httpx2.Client(
            base_url=address,
            headers={name.encode(): value.encode() for name, value in headers.items() if value},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32, keepalive_expiry=IDLE_SECONDS),
            trust_env=address.host not in _LOOPBACK,  # a proxy would take this machine for its own
        )

    def call(self, path: str, body: Mapping[str, Any], *, waits: bool, progress: Callable[..., Any] | None) -> Any:
        request = {"content": msgspec.json.encode(body), "headers": {"Content-Type": "application/json"}}
        with self._posted(path, None if waits else ANSWER_SECONDS, request) as response:
            if not progress or not response.headers.get("content-type", "").startswith(values.EVENTS):
                return self._result(response.read(), response.status_code)
            for line in _lines(response):
                if not line.startswith(b"["):
                    return self._result(line, response.status_code)
                progress(*msgspec.json.decode(line))
            raise httpx2.ReadError("the answer ended early")

    def upload(self, name: str, file: IO[bytes]) -> str:
        with self._posted("/api/v1/resources/temp_upload", ANSWER_SECONDS, {"files": {"file": (name, file)}}) as sent:
            return str(self._result(sent.read(), sent.status_code)["temp_file_id"])

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _posted(self, path: str, seconds: float | None, request: Mapping[str, Any]) -> Iterator[httpx2.Response]:
        """Nothing is sent twice, because the first attempt may have been stored."""
        if self._client.is_closed:
            raise Invalid("This store has been closed. Open it again with knarr.open().")
        timeout = httpx2.Timeout(seconds, connect=CONNECT_SECONDS)
        try:
            with self._client.stream("POST", path, timeout=timeout, **request) as response:
                yield response
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise Unavailable(f"Cannot reach {self.url} ({self._cause(error)}). Is `knarr serve` running?") from None
        except httpx2.HTTPError as error:
            raise Unavailable(
                f"The connection to {self.url} was lost ({self._cause(error)}). A change may or may not be stored."
            ) from None

    def _cause(self, error: Exception) -> str:
        cause = str(error).rstrip(".") or type(error).__name__
        return cause.replace(self._key, "***") if self._key else cause

    def _result(self, content: bytes, status: int) -> Any:
        with suppress(*values.MALFORMED):
            match msgspec.json.decode(content):
                case {"status": "ok", "result": result}:
                    return result
                case {"error": {"message": str(message), "details": {"error": str(name), **details}}}:
                    raise _error(name, message, values.decode(details, {"Job": Job}))
                case {"status": "error", "error": {"message": str(message)}} if status in _BY_STATUS:
                    raise _BY_STATUS[status](message)
                case {"status": "error", "error": {"message": str(message)}} if status >= 500:
                    raise Unavailable(f"{self.url} failed: {message}")
        raise self.foreign(f"HTTP {status}")

    def foreign(self, sign: str) -> Unavailable:
        return Unavailable(
            f"{self.url} did not answer as knarr does ({sign}). Check the address, and that the versions match."
        )


def _error(name: str, message: str, details: dict[str, Any]) -> Error:
    kind = getattr(errors, name, None)
    if kind is JobsFailed:
        return JobsFailed(message, details["jobs"])
    error = kind(message) if isinstance(kind, type) and issubclass(kind, Error) else Error(message)
    error.details = details
    return error


def _lines(response: httpx2.Response) -> Iterator[bytes]:
    """The library's own would also cut at the line separators of Unicode, which JSON leaves as they are."""
    line = bytearray()
    for chunk in response.iter_bytes():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield bytes(line + end)
            line.clear()
        line += rest


def _checked_url(url: str) -> httpx2.URL:
    # No message repeats the URL, in case a key was put into it.
    try:
        address = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL()
    if not address.host or not 0 <= (address.port or 0) < 2**16:
        raise Invalid("That is not a server's address. Check its host and port, as in http://localhost:1933.")
    if address.userinfo or address.query or address.fragment:
        raise Invalid("A server's address has no login or query. Give the key as api_key, or in KNARR_API_KEY.")
    return address


def _checked_key(api_key: object) -> str:
    key = api_key.strip() if isinstance(api_key, str) else "" if api_key is None else None
    if key is None or not (key.isascii() and key.isprintable()):
        raise Invalid("The API key must be one line of ASCII text.")
    return key
