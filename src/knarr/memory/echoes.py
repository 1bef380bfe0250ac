"""The assistant's replies that repeat a statement, and so go out of date with it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from knarr.memory import speech
from knarr.memory.patterns import NEGATION
from knarr.store import Transaction, messages, nodes
from knarr.tree.memory_files import cited
from knarr.uri import with_lines

# These bound the work of one update, however often and at whatever length the old fact was spoken of.
LATEST_SOURCES = 10
REPLIES_WITHIN = 6
READ_CHARACTERS = 4000


def of(tx: Transaction, evidence: Sequence[str], outdated: str, current: str) -> Iterator[str]:
    """The addresses of the replies to those messages which say what is outdated."""
    for address in evidence[-LATEST_SOURCES:]:
        uri, number = cited(address)
        session = nodes.find(tx, uri) if uri.owner == tx.who.user else None
        following = messages.between(tx, session.id, number + 1, number + REPLIES_WITHIN) if session else []
        for reply in takewhile(lambda each: each.role != "user" or not each.text, following):
            said = speech.sentences(reply.text[:READ_CHARACTERS], is_reply=True) if reply.role == "assistant" else []
            if any(repeats(sentence, outdated, current) for sentence in said):
                yield with_lines(str(uri), (reply.number, reply.number))


def repeats(sentence: str, outdated: str, current: str) -> bool:
    """Whether a sentence says, in any words, the part of `outdated` that no longer holds."""
    said, old, new = map(_terms, (sentence, outdated, current))
    if _is_negative(sentence) != _is_negative(outdated):
        return False
    if _is_negative(outdated) != _is_negative(current):  # a reversal, such as "Use tabs" and "Never use tabs"
        matter = set(old) & set(new)
        return len(matter) > 1 and matter <= set(said)
    dropped = [term for term in old if term not in new]
    # A statement ends in its value, and another of its words shows that the reply is on the same matter.
    added = [term for term in new if term not in old]
    has_old_value = any(term in said for term in dropped[-1:])
    return has_old_value and len(set(old) & set(said)) > 1 and set(added[-1:]).isdisjoint(said)


def _terms(text: str) -> list[str]:
    from knarr.search.cues import content_words  # most commits supersede nothing, and need not load it

    return content_words(NEGATION.sub(" ", text))


def _is_negative(text: str) -> bool:
    return bool(NEGATION.search(text))
