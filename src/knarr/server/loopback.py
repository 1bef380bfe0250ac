"""What protects a server that has no keys: it answers programs on its own machine, and no web page but its own."""

import re

from starlette.datastructures import Headers

from knarr.errors import Forbidden

MAKE_A_KEY = "Run `knarr admin root-key` to make one."
_LOOPBACK = r"(?:localhost\.?|127(?:\.[0-9]{1,3}){3}|\[::1\])(?P<port>:[0-9]{1,5}|)"
_HOST = re.compile(_LOOPBACK, re.IGNORECASE)
_PAGE = re.compile(rf"http://{_LOOPBACK}(?:/.*)?", re.IGNORECASE)


def check(headers: Headers, *, may_be_linked: bool) -> None:
    """`may_be_linked` is for what holds no data and changes nothing, so that any page can link to it."""
    # A page can point its own name at 127.0.0.1, but its requests still carry that name.
    host = _HOST.fullmatch(headers.get("host", ""))
    if host is None:
        raise _refusal("requests whose Host is not localhost")
    if "x-forwarded-for" in headers or "forwarded" in headers:
        raise _refusal("requests through a proxy")
    for name in ("origin",) if may_be_linked else ("origin", "referer"):
        if name in headers and not ((page := _PAGE.fullmatch(headers[name])) and page["port"] == host["port"]):
            raise _refusal(f"a foreign {name.title()}")
    # An image or a link sends no Origin, and a page can switch its Referer off.
    if not may_be_linked and headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise _refusal("requests from other sites' pages")


def _refusal(what: str) -> Forbidden:
    return Forbidden(f"This server has no key, so it refuses {what}. {MAKE_A_KEY}")
