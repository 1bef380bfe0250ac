"""A server's URL and key, taken apart so that what is secret can be kept out of messages and logs."""

import logging
import re
from base64 import b64encode
from urllib.parse import quote, unquote, urlsplit

from knarr.errors import Invalid

MASK = "***"
_SHORTEST_DISTINCTIVE = 8


class Address:
    """`str()` gives the URL without its user, password and query, any of which may hold a credential."""

    def __init__(self, url: str, key: str = "") -> None:
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        # An @ beyond the host comes from a password with a bare / ? or #, part of which would pass for the host.
        if not usable or ("@" in url and "@" not in parts.netloc and ":" in parts.netloc):
            raise Invalid("A model's URL must look like http://localhost:11434/v1, with any password percent-encoded.")
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise Invalid("A model's key must be one line of ASCII characters. Copy it again.")

        login, _, host = parts.netloc.rpartition("@")
        user, _, password = login.partition(":")
        basic = b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode() if login else ""
        if key and basic:
            raise Invalid("Give a model either a key or a user and password in its URL: only one can be sent.")
        self._base = f"{parts.scheme}://{host}{parts.path}"
        self._query = f"?{parts.query}" if parts.query else ""
        self.headers = {"Authorization": f"Bearer {key}" if key else f"Basic {basic}"} if key or basic else {}

        secrets = {key, basic, user, password, *(pair.split("=", 1)[-1] for pair in parts.query.split("&"))} - {""}
        spellings = {form for each in secrets for form in (each, unquote(each), quote(each), quote(each, safe=""))}
        self._patterns = [_pattern(each) for each in sorted(spellings, key=len, reverse=True)]

    def __str__(self) -> str:
        return self._base

    def url(self, route: str) -> str:
        return (f"{self._base.rstrip('/')}/{route}" if route else self._base) + self._query

    def masked(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(MASK, text)
        return text

    def filter(self, record: logging.LogRecord) -> bool:
        """Makes this a logging filter."""
        record.msg, record.args = self.masked(record.getMessage()), None
        return True


def _pattern(secret: str) -> re.Pattern[str]:
    """Local servers are given keys such as "x", which must not be blotted out of every word."""
    escaped = re.escape(secret)
    return re.compile(escaped if len(secret) >= _SHORTEST_DISTINCTIVE else rf"(?<!\w){escaped}(?!\w)")
