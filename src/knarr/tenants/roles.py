"""Which role may administer what. A refusal comes before any look-up, so it does not say what exists."""

from knarr.errors import Forbidden, Invalid, NotFound
from knarr.store import Identity, Transaction
from knarr.uri import check_name


def check_root(who: Identity) -> None:
    if who.role != "root":
        raise Forbidden("That takes the root key, or `knarr admin` on the store's own machine.")


def as_admin(who: Identity, account: str | None) -> Identity:
    """The caller inside an account that they administer, by default their own."""
    if account is None and not who.account:
        raise Invalid("The root key belongs to no account, so name one.")
    account = who.account if account is None else check_name("The account", account)
    if who.role != "root" and (who.role, who.account) != ("admin", account):
        raise Forbidden("That takes the key of an admin of the account, or the root key.")
    return Identity(account, who.user if who.account == account else "", who.role)


def check_account(tx: Transaction) -> None:
    if not tx.row("tenants.account_exists"):
        raise NotFound(f"There is no account {tx.who.account!r}.", type="account", resource=tx.who.account)


def check_user(tx: Transaction, name: str) -> None:
    """One who has a key, or who has used the store without one."""
    if not tx.row("tenants.user_exists", name=check_name("The user", name)):
        raise NotFound(f"There is no user {name!r} in the account {tx.who.account!r}.", type="user", resource=name)
