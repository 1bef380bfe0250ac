"""What an extractor proposes to remember. Reconciling decides what becomes of it."""

from dataclasses import dataclass
from datetime import date

from knarr.conversations import Message


@dataclass(frozen=True, slots=True)
class Candidate:
    type: str
    # Names what the statement settles, so that a repeat, an update and a reversal of it all have the same key:
    # "Staging is in region north" and "Staging moved to region west", or "Use tabs" and "Never use tabs".
    key: str
    text: str
    evidence: tuple[Message, ...]
    # What it says of that, in a normal form: equal for a repeat in other words, and different for an update.
    value: str = ""
    # For a statement that lists things. Lists with one key merge, and lose no item.
    items: tuple[str, ...] = ()
    # True of the user wherever they are, and not only of this session's project or party.
    is_general: bool = False
    happened: date | None = None
    # For "It is in region east now", which names no subject: words that the memory it updates must have.
    updates: tuple[str, ...] = ()
    # A model has judged that it says what the memory with this key says already.
    is_repeat: bool = False


@dataclass(frozen=True, slots=True)
class Rejected:
    """What was proposed and is not remembered."""

    type: str
    text: str
    reason: str
