"""Accounts, users, keys, groups and grants. Each method checks the caller's role."""

from collections.abc import Mapping
from dataclasses import replace

from knarr.facade.base import Facade
from knarr.store import Identity
from knarr.tenants import accounts, erasing, groups, roles
from knarr.tenants.results import Account, Acl, Group, Level, Role, User


class Administering(Facade):
    """`account` is by default the caller's own. This class also serves alone, for the root key, which has no data."""

    _is_operator = False

    @property
    def _authority(self) -> Identity:
        """Whoever can open the store's folder could change its database, so they have the root's rights."""
        return replace(self._who, role="root") if self._is_operator else self._who

    def new_root_key(self) -> str:
        """Make the root key, in place of any made before. Like every key, it is shown only now."""
        return accounts.new_root_key(self._store, self._authority)

    def add_account(self, account: str, admin: str) -> str:
        """Make an account with its first admin, and return the admin's key."""
        return accounts.add_account(self._store, self._authority, account, admin)

    def accounts(self) -> list[Account]:
        return accounts.accounts(self._store, self._authority)

    def remove_account(self, account: str) -> None:
        """Delete an account with all its users and data, history included."""
        erasing.remove_account(self._engine, self._authority, account)

    def add_user(self, user: str, role: Role = "user", *, account: str | None = None) -> str:
        """Make a user, and return their key."""
        return accounts.add_user(self._store, self._authority, account, user, role)

    def users(self, *, account: str | None = None) -> list[User]:
        return accounts.users(self._store, self._authority, account)

    def set_role(self, user: str, role: Role, *, account: str | None = None) -> None:
        accounts.set_role(self._store, self._authority, account, user, role)

    def rotate_key(self, user: str, *, account: str | None = None) -> str:
        """Return a new key for a user, and end the old one. Users may rotate their own."""
        return accounts.rotate_key(self._store, self._authority, account, user)

    def remove_user(self, user: str, *, account: str | None = None) -> None:
        """Delete a user with their key and their private data, history included."""
        erasing.remove_user(self._engine, self._authority, account, user)

    def groups(self, *, account: str | None = None) -> list[Group]:
        with self._store.read(roles.as_admin(self._authority, account)) as tx:
            return groups.listed(tx)

    def add_group(self, group: str, *, account: str | None = None) -> None:
        with self._store.update(roles.as_admin(self._authority, account)) as tx:
            groups.add(tx, group)

    def remove_group(self, group: str, *, account: str | None = None) -> None:
        """Delete a group and the grants to it."""
        with self._store.update(roles.as_admin(self._authority, account)) as tx:
            groups.remove(tx, group)

    def add_member(self, group: str, user: str, *, account: str | None = None) -> None:
        with self._store.update(roles.as_admin(self._authority, account)) as tx:
            groups.add_member(tx, group, user)

    def remove_member(self, group: str, user: str, *, account: str | None = None) -> None:
        with self._store.update(roles.as_admin(self._authority, account)) as tx:
            groups.remove_member(tx, group, user)

    def acl(self, uri: str) -> Acl:
        """A shared folder's own grants, for those who may manage it."""
        from knarr.tenants import grants

        with self._store.read(self._authority) as tx:
            return grants.of(tx, self._uri(uri))

    def set_acl(self, uri: str, grants: Mapping[str, Level] | None = None, *, restricted: bool | None = None) -> Acl:
        """Replace a folder's grants, or say whether they alone count. What is not given stays as it is."""
        from knarr.tenants.grants import set_acl

        return set_acl(self._store, self._authority, self._uri(uri), grants, restricted)

    def grant(self, uri: str, principal: str, level: Level) -> Acl:
        """Give "user:NAME", "group:NAME" or "user:*" a level on a folder and all that is below it."""
        from knarr.tenants import grants

        return grants.grant(self._store, self._authority, self._uri(uri), principal, level)

    def revoke(self, uri: str, principal: str) -> Acl:
        from knarr.tenants import grants

        return grants.revoke(self._store, self._authority, self._uri(uri), principal)
