"""Who is calling, from a request's headers."""

from starlette.datastructures import Headers

from knarr.engine import Engine
from knarr.errors import Unauthenticated
from knarr.store import Identity
from knarr.tenants import keys
from knarr.uri import check_name


def identify(engine: Engine, headers: Headers) -> tuple[Identity, bool]:
    """The caller, and whether the server asks for keys. One that does not is reachable only from its own machine."""
    if not keys.are_required(engine):
        account = check_name("The account", headers.get("x-openviking-account") or engine.settings.account)
        user = check_name("The user", headers.get("x-openviking-user") or engine.settings.user)
        return Identity(account, user, "root"), False
    scheme, _, bearer = headers.get("authorization", "").partition(" ")
    key = headers.get("x-api-key") or (bearer.strip() if scheme.lower() == "bearer" else "")
    if not key:
        raise Unauthenticated("This server needs a key. Send it as X-API-Key, or as Authorization: Bearer.")
    return keys.identify(engine, key), True
