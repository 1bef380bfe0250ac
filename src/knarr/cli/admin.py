"""Commands for accounts, users, keys, groups and grants."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from knarr.cli import wording
from knarr.cli.app import command, knarr, note
from knarr.database import Database
from knarr.tenants.results import Account, Acl, Group, Level, Role, User

_ROLES = click.Choice(["user", "admin"])


@knarr.group()
def admin() -> None:
    """Manage accounts, users, keys, groups and grants. --account says in which account.

    Example: knarr admin add-user ada --account acme
    """


def _key(key: str) -> str:
    note("Keep this key now. It is stored hashed, and cannot be shown again.")
    return key


def _lines(line: Callable[[Any], str], empty: str) -> Callable[[Iterable[Any]], str]:
    return lambda found: "\n".join(wording.one_line(line(each)) for each in found) or empty


def _acl(acl: Acl) -> str:
    mode = "is restricted to admins and these" if acl.restricted else "adds these to what the folders above allow"
    return f"{acl.uri} {mode}:\n" + _lines(" ".join, "No grants.")(acl.grants.items())


def _confirm(what: str, is_sure: bool) -> None:
    if not is_sure:
        raise click.UsageError(f"This deletes {what} for good, history included. Add --yes to go ahead.")


_yes_option = click.option("--yes", is_flag=True, help="Confirm it, since it cannot be undone.")


@command(_key, group=admin, name="root-key")
def root_key(db: Database) -> str:
    """Make the key that manages a server's accounts, in place of any made before.

    Example: knarr admin root-key
    """
    return db.new_root_key()


@command(_key, group=admin, name="add-account")
@click.argument("name")
@click.argument("first_admin", metavar="ADMIN")
def add_account(db: Database, name: str, first_admin: str) -> str:
    """Make an account with its first admin, and print the admin's key.

    Example: knarr admin add-account acme ada
    """
    return db.add_account(name, first_admin)


@command(_lines(lambda each: f"{each.name}: {each.users} with keys", "No accounts."), group=admin)
def accounts(db: Database) -> list[Account]:
    """List the accounts.

    Example: knarr admin accounts
    """
    return db.accounts()


@command(wording.nothing, group=admin, name="remove-account")
@click.argument("name")
@_yes_option
def remove_account(db: Database, name: str, yes: bool) -> None:
    """Delete an account with all its users and data.

    Example: knarr admin remove-account acme --yes
    """
    _confirm(f"all the data of {name}", yes)
    db.remove_account(name)


@command(_key, group=admin, name="add-user")
@click.argument("name")
@click.option("--role", type=_ROLES, default="user", show_default=True)
def add_user(db: Database, name: str, role: Role) -> str:
    """Make a user, and print their key.

    Example: knarr admin add-user bob --account acme
    """
    return db.add_user(name, role)


@command(_lines(lambda each: f"{each.name}: {each.role}", "No user has a key."), group=admin)
def users(db: Database) -> list[User]:
    """List the users who have keys.

    Example: knarr admin users --account acme
    """
    return db.users()


@command(wording.nothing, group=admin, name="set-role")
@click.argument("name")
@click.argument("role", type=_ROLES)
def set_role(db: Database, name: str, role: Role) -> None:
    """Make a user an admin, or an admin a user.

    Example: knarr admin set-role bob admin --account acme
    """
    db.set_role(name, role)


@command(_key, group=admin, name="rotate-key")
@click.argument("name")
def rotate_key(db: Database, name: str) -> str:
    """Print a new key for a user. The old one stops working at once.

    Example: knarr admin rotate-key bob --account acme
    """
    return db.rotate_key(name)


@command(wording.nothing, group=admin, name="remove-user")
@click.argument("name")
@_yes_option
def remove_user(db: Database, name: str, yes: bool) -> None:
    """Delete a user with their private data. What they shared stays.

    Example: knarr admin remove-user bob --account acme --yes
    """
    _confirm(f"the private data of {name}", yes)
    db.remove_user(name)


@command(_lines(lambda each: f"{each.name}: {', '.join(each.members) or 'empty'}", "No groups."), group=admin)
def groups(db: Database) -> list[Group]:
    """List the groups and their members.

    Example: knarr admin groups
    """
    return db.groups()


@command(wording.nothing, group=admin, name="add-group")
@click.argument("group")
def add_group(db: Database, group: str) -> None:
    """Make an empty group.

    Example: knarr admin add-group finance
    """
    db.add_group(group)


@command(wording.nothing, group=admin, name="remove-group")
@click.argument("group")
def remove_group(db: Database, group: str) -> None:
    """Delete a group and the grants to it.

    Example: knarr admin remove-group finance
    """
    db.remove_group(group)


@command(wording.nothing, group=admin, name="add-member")
@click.argument("group")
@click.argument("name")
def add_member(db: Database, group: str, name: str) -> None:
    """Put a user in a group.

    Example: knarr admin add-member finance bob
    """
    db.add_member(group, name)


@command(wording.nothing, group=admin, name="remove-member")
@click.argument("group")
@click.argument("name")
def remove_member(db: Database, group: str, name: str) -> None:
    """Take a user out of a group.

    Example: knarr admin remove-member finance bob
    """
    db.remove_member(group, name)


@command(_acl, group=admin)
@click.argument("uri")
@click.option("--restrict/--inherit", default=None, help="Only its grants count, or they add to those above.")
def acl(db: Database, uri: str, restrict: bool | None) -> Acl:
    """Show a shared folder's grants, or restrict it to them.

    Example: knarr admin acl viking://resources/payroll --restrict
    """
    return db.acl(uri) if restrict is None else db.set_acl(uri, restricted=restrict)


@command(_acl, group=admin)
@click.argument("uri")
@click.argument("principal")
@click.argument("level", type=click.Choice(["read", "write", "manage"]))
def grant(db: Database, uri: str, principal: str, level: Level) -> Acl:
    """Give user:NAME, group:NAME or user:* a level on a shared folder.

    Example: knarr admin grant viking://resources/payroll group:finance write
    """
    return db.grant(uri, principal, level)


@command(_acl, group=admin)
@click.argument("uri")
@click.argument("principal")
def revoke(db: Database, uri: str, principal: str) -> Acl:
    """Take a grant back.

    Example: knarr admin revoke viking://resources/payroll group:finance
    """
    return db.revoke(uri, principal)
