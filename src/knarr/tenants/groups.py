"""Groups of users, to which a folder can be granted."""

from knarr.errors import Exists, NotFound
from knarr.store import Transaction
from knarr.tenants import roles
from knarr.tenants.results import Group
from knarr.uri import check_name


def listed(tx: Transaction) -> list[Group]:
    roles.check_account(tx)
    members: dict[str, list[str]] = {}
    for group, member in tx.rows("tenants.groups"):
        members.setdefault(group, []).extend([member] if member else [])
    return [Group(group, tuple(names)) for group, names in members.items()]


def add(tx: Transaction, group: str) -> None:
    roles.check_account(tx)
    if not tx.row("tenants.add_group", name=check_name("The group", group)):
        raise Exists(f"The group {group!r} exists already.", type="group", resource=group)


def remove(tx: Transaction, group: str) -> None:
    """With its grants, which a later group of the same name must not inherit."""
    check_exists(tx, group)
    tx.run("tenants.remove_group", name=group)
    tx.run("tenants.drop_grants_to", principal=f"group:{group}")
    tx.note_new_access()


def add_member(tx: Transaction, group: str, user: str) -> None:
    check_exists(tx, group)
    roles.check_user(tx, user)
    tx.run("tenants.add_member", user_group=group, name=user)
    tx.note_new_access()


def remove_member(tx: Transaction, group: str, user: str) -> None:
    check_exists(tx, group)
    if not tx.row("tenants.remove_member", user_group=group, name=check_name("The user", user)):
        raise NotFound(f"{user!r} is not in the group {group!r}.", type="user", resource=user)
    tx.note_new_access()


def check_exists(tx: Transaction, group: str) -> None:
    if not tx.row("tenants.group_exists", name=check_name("The group", group)):
        raise NotFound(f"There is no group {group!r}.", type="group", resource=group)
