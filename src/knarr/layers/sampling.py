"""A directory's summary, from the abstracts of its children."""

import zlib
from typing import NamedTuple

from knarr.layers import model_texts
from knarr.layers.summary import Child, Summary
from knarr.store import Transaction, blobs, nodes
from knarr.store.nodes import Node, Provenance

MOST_CHILDREN = 200
MOST_CHILDREN_IN_PROMPT = 32
SKILL_FILE = "SKILL.md"
_INTRODUCTIONS = ("readme", "index.", "__init__.", "skill.md")


class Layers(NamedTuple):
    abstract: str
    overview: str
    provenance: Provenance
    unread: tuple[Child, ...] = ()  # the sample, when a model should read it and has not yet


def summarise(tx: Transaction, directory: Node, purpose: str | None = None) -> Layers:
    """In a model's words if it has read the children as they are now, and otherwise by rules."""
    # Listings import this module and seldom call it, so they do not pay for the parser.
    from knarr.layers.directory_summaries import summarise_directory

    # A child with another owner is private, and must not show through its parent.
    children = sorted((c for c in nodes.children(tx, directory) if c.owner == directory.owner), key=_sampling_order)
    total = len(children)
    if directory.address.kind == "skill" and not purpose and (skill := _skill(tx, children)):
        return Layers(*skill, Provenance("", total, 1))

    listed = _sample(children, MOST_CHILDREN)
    name = directory.name or "viking://"
    unread: tuple[Child, ...] = ()
    if total > 1 and not purpose and model_texts.may_describe(tx, directory, "describe"):
        unread = _sample(children, MOST_CHILDREN_IN_PROMPT)
        if written := model_texts.get(tx, key(unread)):
            overview = summarise_directory(name, listed, total, written.summary.overview).overview
            return Layers(written.summary.abstract, overview, Provenance(written.model, total, len(unread)))
    return Layers(*summarise_directory(name, listed, total, purpose), Provenance("", total, len(listed)), unread)


def key(sample: tuple[Child, ...]) -> str:
    """Of all that a model is shown. That leaves out the directory's own name, so a move costs nothing."""
    shown = "\0".join(f"{child.name}\0{child.is_dir}\0{child.abstract}" for child in sample)
    return f"directory {blobs.hash_of(shown.encode())}"


def _sample(children: list[Node], most: int) -> tuple[Child, ...]:
    chosen = sorted(children[:most], key=lambda child: (not child.is_dir, child.uri))
    return tuple(Child(child.name, child.is_dir, child.size, child.abstract) for child in chosen)


def _sampling_order(child: Node) -> tuple[bool, bool, int, str]:
    """By a hash of the name, so that one more child changes the sample by one at most."""
    introduces = child.name.lower().startswith(_INTRODUCTIONS)
    return not introduces, not child.is_dir, zlib.crc32(child.name.encode()), child.name


def _skill(tx: Transaction, children: list[Node]) -> Summary | None:
    """A skill's folder is its description and its instructions."""
    from knarr.layers.file_summaries import skill_instructions

    for child in children:
        if child.name == SKILL_FILE and child.text:
            instructions = skill_instructions(blobs.get(tx, child.text).decode())
            return Summary(child.abstract, instructions or child.abstract)
    return None
