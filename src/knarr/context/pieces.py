"""A candidate for the context, and the depths at which it can be shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knarr.context import rendering
from knarr.memory.types import BUILT_IN
from knarr.search.found import Found
from knarr.store import Transaction, messages, nodes
from knarr.tokens import clip, count_tokens
from knarr.tree import reading
from knarr.tree.front_matter import without_header

DETAILS = ("auto", "abstract", "overview", "full")
MEMORY_TYPES = tuple(type.name for type in BUILT_IN)
CATEGORIES = ("progress", "messages", *MEMORY_TYPES, "memories", "resources", "skills")

# No text has more characters than this for each token, so a file's size can rule it out unread.
MOST_CHARACTERS_PER_TOKEN = 8
# A clipped text shorter than this says too little to earn its address.
FEWEST_TOKENS = 12
SEE_MEMORY = "[see memory]"


class Depth(NamedTuple):
    detail: str
    text: str
    lines: tuple[int, int] | None
    tokens: int


@dataclass(slots=True)
class Piece:
    found: Found
    category: str
    worth: float
    depth: Depth
    may_deepen: bool


def category_of(found: Found) -> str:
    if found.form in ("message", "progress"):
        return "messages" if found.message else "progress"
    if found.kind != "memory":
        return f"{found.kind}s"
    type = found.uri.partition("/memories/")[2].partition("/")[0].removesuffix(".md")
    return type if type in MEMORY_TYPES else "memories"


def at_detail(tx: Transaction, found: Found, detail: str, most_tokens: int) -> Depth:
    match detail:
        case "abstract":
            return abstract(found)
        case "overview":
            return overview(tx, found)
        case "full":
            return full(tx, found, most_tokens) or passage(found)
    return passage(found)


def passage(found: Found) -> Depth:
    """The part that matched, which is all of a short message or memory."""
    if found.message:
        return _depth(found, "full" if found.is_whole else "passage", found.text, (found.message, found.message))
    if not found.text:
        return abstract(found)
    if found.is_whole:
        return _depth(found, "full", found.text, None)
    return _depth(found, "passage", found.text, (found.first_line, found.last_line))


def abstract(found: Found) -> Depth:
    if found.message:
        return _depth(found, "abstract", clip(found.text, 48), (found.message, found.message))
    return _depth(found, "abstract", found.abstract, None)


def overview(tx: Transaction, found: Found) -> Depth:
    node = None if found.kind == "memory" else nodes.by_id(tx, found.node)
    text = node and nodes.overview(tx, node)
    return _depth(found, "overview", text, None) if text else passage(found)


def full(tx: Transaction, found: Found, most_tokens: int) -> Depth | None:
    """The whole file or message, if it fits."""
    if found.is_whole or not found.text:
        whole = passage(found)
    elif found.size > most_tokens * MOST_CHARACTERS_PER_TOKEN:
        return None
    elif found.message:
        (message,) = messages.between(tx, found.node, found.message, found.message)
        whole = _depth(found, "full", message.text, (found.message, found.message))
    elif node := nodes.by_id(tx, found.node):
        text = reading.text_of(tx, node)
        whole = _depth(found, "full", (without_header(text) if found.kind == "memory" else text).strip("\n"), None)
    else:
        return None
    return whole if whole.tokens <= most_tokens else None


def shortened(found: Found, depth: Depth, most_tokens: int) -> Depth | None:
    """As much of the start as fits."""
    room = most_tokens - (depth.tokens - count_tokens(depth.text)) - 2
    text = clip(depth.text, room) if room >= FEWEST_TOKENS else ""
    shorter = _depth(found, "passage" if depth.detail == "full" else depth.detail, text, depth.lines)
    return shorter if text and shorter.tokens <= most_tokens else None


def omit_repeats(chosen: Sequence[Piece]) -> None:
    """Where a memory is shown beside a longer message that has its very words, the message points to it."""
    facts = [piece.depth.text.removeprefix("- ") for piece in chosen if piece.found.memory_type]
    for piece in (piece for piece in chosen if piece.found.message and not piece.found.superseded_by):
        for fact in facts:
            if fact in piece.depth.text:
                text = piece.depth.text.replace(fact, SEE_MEMORY)
                shorter = _depth(piece.found, piece.depth.detail, text, piece.depth.lines)
                piece.depth = min(shorter, piece.depth, key=lambda depth: depth.tokens)


def _depth(found: Found, detail: str, text: str, lines: tuple[int, int] | None) -> Depth:
    return Depth(detail, text, lines, count_tokens(rendering.own_text(found, detail, text, lines)))
