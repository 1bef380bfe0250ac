"""Who is calling, from a request's headers."""

from starlette.datastructures import Headers

from knarr.engine import Engine
from knarr.errors import Unauthenticated, Unavailable
from knarr.server import loopback
from knarr.store import Identity
from knarr.tenants import keys
from knarr.uri import check_name


def identify(engine: Engine, headers: Headers, *, is_open: bool, is_exposed: bool) -> tuple[Identity | None, bool]:
    """The caller, and whether the server asks for keys. A stranger is None if the route `is_open`.

    The store is asked every time, so that a key which another process makes or revokes counts at once.
    """
    if keys.are_required(engine):
        try:
            return keys.identify(engine, _key(headers)), True
        except Unauthenticated:
            if is_open:
                return None, True
            raise
    if is_exposed:
        raise Unavailable(f"This server listens beyond loopback, and its root key is gone. {loopback.MAKE_A_KEY}")
    loopback.check(headers, may_be_linked=is_open)
    account = check_name("The account", header_text(headers, "x-openviking-account") or engine.settings.account)
    user = check_name("The user", header_text(headers, "x-openviking-user") or engine.settings.user)
    return Identity(account, user, "root"), False


def _key(headers: Headers) -> str:
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    key = headers.get("x-api-key") or (bearer.strip() if scheme.lower() == "bearer" else "")
    if not key:
        raise Unauthenticated("This server needs a key. Send it as X-API-Key, or as Authorization: Bearer.")
    return key


def header_text(headers: Headers, name: str) -> str:
    """Starlette reads a header as Latin-1, and most clients write UTF-8."""
    value = headers.get(name, "")
    try:
        return value.encode("latin-1").decode()
    except UnicodeDecodeError:
        return value
