"""Who may see and change what. Every look-up by address and every query over rows goes through here."""

from dataclasses import dataclass

from knarr.errors import Forbidden
from knarr.uri import Uri

# What `VISIBLE(table)` means in the .sql files.
VISIBLE = "{0}.account = :account AND {0}.owner IN ('', :user)"


@dataclass(frozen=True, slots=True)
class Identity:
    """Who an operation runs as. Background work on shared content has no user, so it sees nothing private."""

    account: str
    user: str
    role: str = "user"

    @property
    def owners(self) -> tuple[str, ...]:
        """The owners whose rows are visible: `VISIBLE`, for an index."""
        return ("", self.user)


NOBODY = Identity("", "")


def check(who: Identity, uri: Uri) -> None:
    # Decided by the address alone, so that the answer does not reveal whether anything is there.
    if uri.owner not in who.owners:
        raise Forbidden(f"That address is in another user's home. Yours is viking://user/{who.user}, or viking://~.")
