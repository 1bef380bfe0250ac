"""Reading and changing the grants on a shared folder."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from knarr import checks
from knarr.errors import Invalid, NotFound
from knarr.store import Identity, Store, Transaction, acls, clearance, nodes
from knarr.store.nodes import Node
from knarr.tenants import groups, roles
from knarr.tenants.results import Acl, Level
from knarr.tree import directories, ownership
from knarr.uri import Uri

MOST_GRANTS = 1000
EVERYONE = "user:*"

Grants = Mapping[str, Level]


def of(tx: Transaction, uri: Uri) -> Acl:
    return Acl(str(uri), *acls.get(tx, _managed_folder(tx, uri).id))


def set_acl(store: Store, who: Identity, uri: Uri, grants: Grants | None, restricted: bool | None) -> Acl:
    if not isinstance(grants, Mapping | None) or not isinstance(restricted, bool | None):
        raise Invalid('Give grants as a mapping such as {"group:ops": "read"}, and restricted as True or False.')
    return _change(store, who, uri, lambda old: old if grants is None else grants, restricted)


def grant(store: Store, who: Identity, uri: Uri, principal: str, level: Level) -> Acl:
    checks.text("The principal", principal)
    return _change(store, who, uri, lambda old: {**old, principal: level})


def revoke(store: Store, who: Identity, uri: Uri, principal: str) -> Acl:
    def without(old: Grants) -> Grants:
        if checks.text("The principal", principal) not in old:
            raise NotFound(f"{uri} has no grant of its own to {principal!r}.")
        return {each: level for each, level in old.items() if each != principal}

    return _change(store, who, uri, without)


def _change(
    store: Store, who: Identity, uri: Uri, edit: Callable[[Grants], Grants], restricted: bool | None = None
) -> Acl:
    # The check is made as the caller, and the work as an admin: the caller may be giving up their own access.
    with store.change(replace(who, role="admin"), "restrict", uri) as tx:
        folder = _managed_folder(tx.acting_as(who), uri)
        was_restricted, old = acls.get(tx, folder.id)
        restricted = was_restricted if restricted is None else restricted
        if restricted and directories.purpose(uri):
            raise Invalid(f"{uri} is a fixed part of the tree. Restrict a folder inside it instead.")
        grants = edit(old)
        _check_grants(tx, grants)
        acls.put(tx, folder.id, restricted, grants)
        if restricted != was_restricted:
            _hand_over(tx, folder, restricted)
        return of(tx, uri)


def _hand_over(tx: Transaction, folder: Node, restricted: bool) -> None:
    uri = folder.address
    owners = {"old": folder.owner, "owner": tx.clearance.owner_of(uri)}
    ownership.settle(tx, uri)
    if restricted:
        tx.run("nodes.hand_over_history_below", uri=folder.uri, **nodes.span(uri), **owners)
        ownership.withdraw_summaries(tx, uri.parent)
    else:
        tx.run("nodes.hand_over_history", **owners)
        directories.mark_stale(tx, nodes.get(tx, uri.parent))


def _managed_folder(tx: Transaction, uri: Uri) -> Node:
    if uri.parts[:1] not in (("resources",), ("agent",)):
        raise Invalid("Grants are for the folders in viking://resources and viking://agent. A home is always private.")
    tx.clearance.check(uri, clearance.MANAGE)
    folder = nodes.get(tx, uri)
    if not folder.is_dir:
        raise Invalid(f"{uri} is a file, and grants are for folders.")
    return folder


def _check_grants(tx: Transaction, grants: Grants) -> None:
    if len(grants) > MOST_GRANTS:
        raise Invalid(f"A folder can have at most {MOST_GRANTS:,} grants. Put users in a group.")
    for principal, level in grants.items():
        checks.choice("level", level, clearance.LEVELS)
        kind, _, name = checks.text("The principal", principal).partition(":")
        if kind not in ("user", "group"):
            raise Invalid(f'A principal is "user:NAME", "group:NAME" or "{EVERYONE}", not {principal!r}.')
        if kind == "group":
            groups.check_exists(tx, name)
        elif principal != EVERYONE:
            roles.check_user(tx, name)
