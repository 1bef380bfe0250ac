"""Who may see and change what. Every look-up by address and every query over rows goes through here.

This is the rule for accounts and homes. `clearance` adds the grants on shared folders.
"""

from dataclasses import dataclass

from knarr.errors import Forbidden
from knarr.uri import Uri

# What `VISIBLE(table)` means in the .sql files.
VISIBLE = "{0}.account = :account AND {0}.owner IN ('', :user)"
# And what it means for a reader of restricted folders. Others do not pay for the list.
VISIBLE_WITH_GRANTS = "{0}.account = :account AND {0}.owner IN (:visible_owners)"


@dataclass(frozen=True, slots=True)
class Identity:
    """Who an operation runs as. Background work on shared content has no user, so it sees nothing private."""

    account: str
    user: str
    role: str = "user"


NOBODY = Identity("", "")


def check(who: Identity, uri: Uri) -> None:
    # Decided by the address alone, so that the answer does not reveal whether anything is there.
    if uri.owner not in ("", who.user):
        raise Forbidden(f"That address is in another user's home. Yours is viking://user/{who.user}, or viking://~.")
