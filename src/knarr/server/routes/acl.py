"""The grants on shared folders."""

from typing import Any, Literal

from knarr.errors import Invalid
from knarr.server.routing import Call, Parameters, route
from knarr.tenants.results import Acl, Level


class Folder(Parameters):
    uri: str


class AclEntry(Parameters):
    principal: str
    level: Level


class WholeAcl(Folder):
    entries: list[AclEntry] | None = None
    acl_mode: Literal["inherit", "restricted"] | None = None


class Revoking(Folder):
    principal: str


class Granting(Revoking):
    level: Level


@route("GET", "acl")
def get_acl(call: Call, given: Folder) -> dict[str, Any]:
    """A folder's own grants, for those who may manage it."""
    return _shown(call.db.acl(given.uri))


@route("PUT", "acl", waits=True)
def set_acl(call: Call, given: WholeAcl) -> dict[str, Any]:
    """Replace a folder's grants, or its mode. What is left out stays as it is."""
    grants = None if given.entries is None else {each.principal: each.level for each in given.entries}
    if len(grants or ()) != len(given.entries or ()):
        raise Invalid("entries names a principal twice.")
    restricted = None if given.acl_mode is None else given.acl_mode == "restricted"
    return _shown(call.db.set_acl(given.uri, grants, restricted=restricted))


@route("DELETE", "acl", waits=True)
def clear_acl(call: Call, given: Folder) -> dict[str, Any]:
    """Remove a folder's grants and its restriction."""
    return _shown(call.db.set_acl(given.uri, {}, restricted=False))


@route("POST", "acl/grant")
def grant(call: Call, given: Granting) -> dict[str, Any]:
    """Give "user:NAME", "group:NAME" or "user:*" a level on a folder."""
    return _shown(call.db.grant(given.uri, given.principal, given.level))


@route("POST", "acl/revoke")
def revoke(call: Call, given: Revoking) -> dict[str, Any]:
    """Take a grant back."""
    return _shown(call.db.revoke(given.uri, given.principal))


def _shown(acl: Acl) -> dict[str, Any]:
    entries = [{"principal": principal, "level": level} for principal, level in acl.grants.items()]
    return {"uri": acl.uri, "acl_mode": "restricted" if acl.restricted else "inherit", "entries": entries}
