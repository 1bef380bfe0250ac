"""Accounts and their users."""

from datetime import UTC, datetime

from knarr import checks
from knarr.errors import Exists, Invalid, NotFound
from knarr.store import Identity, Store, Transaction
from knarr.tenants import keys, roles
from knarr.tenants.results import Account, User
from knarr.uri import check_name

ROLES = ("admin", "user")


def new_root_key(store: Store, who: Identity) -> str:
    roles.check_root(who)
    with store.update(keys.ROOT) as tx:
        return keys.issue(tx, "", "root")


def add_account(store: Store, who: Identity, account: str, admin: str) -> str:
    roles.check_root(who)
    with store.update(Identity(check_name("The account", account), "")) as tx:
        if not tx.row("tenants.add_account"):
            raise Exists(f"The account {account!r} exists already.", type="account", resource=account)
        return _add_user(tx, admin, "admin")


def accounts(store: Store, who: Identity) -> list[Account]:
    """All for the root, and their own for an admin."""
    own = None if who.role == "root" else roles.as_admin(who, None).account
    with store.read(keys.ROOT) as tx:
        rows = tx.rows("tenants.accounts")
    return [Account(name, datetime.fromtimestamp(at, UTC), users) for name, at, users in rows if own in (None, name)]


def add_user(store: Store, who: Identity, account: str | None, name: str, role: str) -> str:
    with store.update(roles.as_admin(who, account)) as tx:
        roles.check_account(tx)
        tx.run("tenants.add_account")
        return _add_user(tx, name, checks.choice("role", role, ROLES))


def users(store: Store, who: Identity, account: str | None) -> list[User]:
    with store.read(roles.as_admin(who, account)) as tx:
        roles.check_account(tx)
        return [User(*row) for row in tx.rows("tenants.users")]


def set_role(store: Store, who: Identity, account: str | None, name: str, role: str) -> None:
    with store.update(roles.as_admin(who, account)) as tx:
        tx.run("tenants.set_role", name=_user(tx, name).name, role=checks.choice("role", role, ROLES))
        tx.note_new_access()


def rotate_key(store: Store, who: Identity, account: str | None, name: str) -> str:
    is_own = who.account and name == who.user and account in (None, who.account)
    with store.update(who if is_own else roles.as_admin(who, account)) as tx:
        return keys.issue(tx, name, _user(tx, name).role)


def _user(tx: Transaction, name: str) -> User:
    role = tx.value("tenants.role", name=check_name("The user", name))
    if role is None:
        raise NotFound(f"No user {name!r} has a key to the account {tx.who.account!r}.", type="user", resource=name)
    return User(name, role)


def _add_user(tx: Transaction, name: str, role: str) -> str:
    if check_name("The user", name) == "*":
        raise Invalid('A user cannot be called "*", which means everyone in a grant.')
    if tx.row("tenants.role", name=name):
        raise Exists(f"The user {name!r} exists already. Rotate their key for a new one.", type="user", resource=name)
    key = keys.issue(tx, name, role)
    tx.note_new_access()
    return key
