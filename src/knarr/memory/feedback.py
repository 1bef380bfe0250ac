"""What callers report about the things that were recalled for them."""

from knarr import checks
from knarr.errors import Invalid, NotFound
from knarr.store import Transaction, messages, nodes
from knarr.tree import reading, transcripts
from knarr.uri import Uri

VERDICTS = ("used", "helpful", "irrelevant")


def record(tx: Transaction, uri: Uri, verdict: str) -> None:
    checks.choice("verdict", verdict, VERDICTS)
    node, message = _item(tx, uri)
    tx.run("memory.add_feedback", node=node, message=message, **{each: int(each == verdict) for each in VERDICTS})


def noise(tx: Transaction) -> float | None:
    """The share of this user's reports that say "irrelevant", or None if there are none."""
    irrelevant, reports = tx.row("memory.feedback_totals")
    return irrelevant / reports if reports else None


def _item(tx: Transaction, uri: Uri) -> tuple[int, int]:
    """A file's node and 0, or a session's node and the number of a message."""
    node, lines = reading.locate(tx, uri)
    if node.content:
        return node.id, 0
    is_transcript = node.form == nodes.TRANSCRIPT
    if not lines or not (is_transcript or messages.session(tx, node.id)):
        raise Invalid(f"{uri} is neither a file nor a message. A message's address ends in its line, such as #L3.")
    line, session = lines[0], nodes.get(tx, node.address.session_uri)
    said = transcripts.messages_in(tx, node)[line - 1 : line] if is_transcript else None
    for message in messages.between(tx, session.id, line, line) if said is None else said:
        return session.id, message.number
    raise NotFound(f"There is no message at {uri}.")
