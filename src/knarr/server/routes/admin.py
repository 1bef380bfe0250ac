"""Accounts, users and groups. The roles are checked behind the facade, and no reply but a key's first shows it."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from knarr.errors import Forbidden, NotFound, Unsupported
from knarr.facade.administering import Administering
from knarr.server.routing import Call, Parameters, Reply, route
from knarr.tenants.results import Account, Group, Role, User

ACCOUNT = "admin/accounts/{account_id}"
USER = ACCOUNT + "/users/{user_id}"
GROUP = ACCOUNT + "/groups/{group_id}"

Named = TypeVar("Named", Account, User, Group)


class Seeded(Parameters):
    seed: str | None = None

    def __post_init__(self) -> None:
        if self.seed is not None:
            raise Unsupported("seed is not supported: keys are always random.")
        for name in ("user_config", "settings"):
            if getattr(self, name, None):
                raise Unsupported(f"{name} is not supported. Each user sets their own memory policy.")


class NewAccount(Seeded, kw_only=True):
    account_id: str
    admin_user_id: str
    user_config: dict[str, Any] | None = None
    settings: dict[str, Any] | None = None


class NewUser(Seeded, kw_only=True):
    user_id: str
    role: Role = "user"
    user_config: dict[str, Any] | None = None


class NewRole(Parameters):
    role: Role


class NewGroup(Parameters):
    group_id: str


class Paged(Parameters):
    name: Annotated[str, Meta(max_length=255, description="With * and ? as wildcards.")] = "*"
    query: Annotated[str, Meta(description="A part of the name, in any case.")] = ""
    limit: Annotated[int, Meta(ge=1)] | None = None
    page: Annotated[int, Meta(ge=1)] = 1

    def of(self, found: Iterable[Named]) -> list[Named]:
        kept = [each for each in found if fnmatchcase(each.name, self.name) and self.query.lower() in each.name.lower()]
        size = self.limit or len(kept)
        return kept[(self.page - 1) * size : self.page * size]


class PagedUsers(Paged):
    role: Role | None = None
    include_credentials: Annotated[bool, Meta(description="Keys are stored hashed, so api_key is null.")] = True
    include_summary: bool = False


@route("POST", "admin/accounts", access="any key")
def add_account(call: Call, given: NewAccount) -> dict[str, str]:
    """Make an account and its first admin, whose key is shown only here. For the root key."""
    key = _admin(call).add_account(given.account_id, given.admin_user_id)
    return {"account_id": given.account_id, "admin_user_id": given.admin_user_id, "user_key": key}


@route("GET", "admin/accounts", access="any key")
def list_accounts(call: Call, given: Paged) -> list[dict[str, Any]]:
    """Every account for the root key, and their own for an admin."""
    return list(map(_account, given.of(_admin(call).accounts())))


@route("GET", ACCOUNT, access="any key")
def get_account(call: Call) -> dict[str, Any]:
    """One account."""
    admin, name = _admin(call), call.path["account_id"]
    admin.users(account=name)  # which refuses the admin of another, whether or not this one exists
    return _account(_named(admin.accounts(), "account", name))


@route("DELETE", ACCOUNT, access="any key", waits=True)
def remove_account(call: Call) -> Reply:
    """Delete an account with all its data. For the root key."""
    _admin(call).remove_account(call.path["account_id"])
    return _deleted(call)


@route("POST", ACCOUNT + "/users", access="any key")
def add_user(call: Call, given: NewUser) -> dict[str, str]:
    """Make a user, whose key is shown only here."""
    key = _admin(call).add_user(given.user_id, given.role, account=call.path["account_id"])
    return {**call.path, "user_id": given.user_id, "user_key": key}


@route("GET", ACCOUNT + "/users", access="any key")
def list_users(call: Call, given: PagedUsers) -> list[dict[str, Any]]:
    """The account's users, never with their keys."""
    users = _admin(call).users(account=call.path["account_id"])
    if given.include_summary:
        raise Unsupported("include_summary is not supported. The account's own route has its user_count.")
    no_key = {"api_key": None} if given.include_credentials else {}
    return [_user(each) | no_key for each in given.of(each for each in users if given.role in (None, each.role))]


@route("GET", USER, access="any key")
def get_user(call: Call) -> dict[str, Any]:
    """One user and their role."""
    return _user(_named(_admin(call).users(account=call.path["account_id"]), "user", call.path["user_id"]))


@route("DELETE", USER, access="any key", waits=True)
def remove_user(call: Call) -> Reply:
    """Delete a user with their private data."""
    _admin(call).remove_user(call.path["user_id"], account=call.path["account_id"])
    return _deleted(call)


@route("PUT", USER + "/role", access="any key")
def set_role(call: Call, given: NewRole) -> dict[str, str]:
    """Make a user an admin, or an admin a user."""
    _admin(call).set_role(call.path["user_id"], given.role, account=call.path["account_id"])
    return {**call.path, "role": given.role}


@route("POST", USER + "/key", access="any key")
def rotate_key(call: Call, given: Seeded) -> dict[str, str]:
    """Give a user a new key. The old one stops working at once."""
    return {"user_key": _admin(call).rotate_key(call.path["user_id"], account=call.path["account_id"])}


@route("POST", ACCOUNT + "/groups", access="any key")
def add_group(call: Call, given: NewGroup) -> dict[str, Any]:
    """Make an empty group."""
    _admin(call).add_group(given.group_id, account=call.path["account_id"])
    return _group(Group(given.group_id, ()))


@route("GET", ACCOUNT + "/groups", access="any key")
def list_groups(call: Call) -> list[dict[str, Any]]:
    """The account's groups."""
    return list(map(_group, _admin(call).groups(account=call.path["account_id"])))


@route("DELETE", GROUP, access="any key")
def remove_group(call: Call) -> dict[str, Any]:
    """Delete a group and the grants to it."""
    _admin(call).remove_group(call.path["group_id"], account=call.path["account_id"])
    return {**call.path, "deleted": True}


@route("GET", GROUP + "/members", access="any key")
def list_members(call: Call) -> dict[str, Any]:
    """Who is in a group."""
    return _group(_named(_admin(call).groups(account=call.path["account_id"]), "group", call.path["group_id"]))


@route("PUT", GROUP + "/members/{user_id}", access="any key")
def add_member(call: Call) -> dict[str, Any]:
    """Put a user in a group."""
    _admin(call).add_member(call.path["group_id"], call.path["user_id"], account=call.path["account_id"])
    return list_members(call)


@route("DELETE", GROUP + "/members/{user_id}", access="any key")
def remove_member(call: Call) -> dict[str, Any]:
    """Take a user out of a group."""
    _admin(call).remove_member(call.path["group_id"], call.path["user_id"], account=call.path["account_id"])
    return list_members(call)


def _admin(call: Call) -> Administering:
    if call.who is None or not call.is_keyed:
        raise Forbidden("This server has no keys yet. Make the first with `knarr admin root-key` on its machine.")
    return Administering(call.engine, call.who)


def _named(found: Iterable[Named], kind: str, name: str) -> Named:
    for each in found:
        if each.name == name:
            return each
    raise NotFound(f"There is no {kind} {name!r}.", type=kind, resource=name)


def _deleted(call: Call) -> Reply:
    """The protocol promises a task, but the work is done by now."""
    return Reply({**call.path, "status": "deleted", "task_id": None}, status=202)


def _account(account: Account) -> dict[str, Any]:
    return {
        "account_id": account.name,
        "created_at": account.created_at,
        "user_count": account.users,
        "status": "active",
    }


def _user(user: User) -> dict[str, Any]:
    return {"user_id": user.name, "role": user.role}


def _group(group: Group) -> dict[str, Any]:
    return {"group_id": group.name, "member_count": len(group.members), "members": group.members}
