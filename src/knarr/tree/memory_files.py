"""A memory's file: statements in Markdown, under front matter that says what they are and where they came from.

The file is the truth. The rows that find a fact by key or by message are made from it on every write, so an edit, a
move and an undo all keep them right.
"""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import msgspec
import yaml

from knarr.store import Transaction
from knarr.store.nodes import Node
from knarr.tree.front_matter import MEMORY_HEADER
from knarr.uri import Uri, split_lines

BULLET = "- "


class Fact(msgspec.Struct, frozen=True, omit_defaults=True):
    """The bookkeeping of one statement."""

    key: str
    said: datetime  # most recently
    speaker: str | None = None
    happened: str = ""
    value: str = ""
    items: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    superseded: tuple[str, ...] = ()  # the messages that said otherwise before
    wording: str = ""  # equal for trivial rewordings
    written: str = ""  # the fingerprint of the text as knarr wrote it, which gives away an edit

    @property
    def names(self) -> list[str]:
        return [f"key {self.key}", f"wording {self.wording}", *(f"item {item.casefold()}" for item in self.items)]


@dataclass(slots=True)
class MemoryFile:
    """One statement or, if it `is_shared`, a list with a line for each."""

    type: str
    is_shared: bool
    body: str = ""
    facts: dict[str, Fact] = field(default_factory=dict)
    other_fields: dict[str, Any] = field(default_factory=dict)  # what its owner has added to the front matter

    @classmethod
    def parse(cls, markdown: str) -> "MemoryFile":
        """Whatever cannot be read as bookkeeping is the owner's own text."""
        header = MEMORY_HEADER.match(markdown)
        read = header and _read_header(header[0])
        if not header or not read:
            return cls("", False, markdown.strip())
        type, is_shared, facts, other_fields = read
        return cls(type, is_shared, markdown[header.end() :].strip(), {fact.key: fact for fact in facts}, other_fields)

    def render(self) -> str:
        facts = msgspec.json.decode(msgspec.json.encode(list(self.facts.values())))
        fields = {"key": self.type, "facts": facts} if self.is_shared else facts[0]
        header = {"type": self.type, **fields, **self.other_fields}
        front_matter = yaml.dump(header, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=2**20)
        return f"---\n{front_matter}---\n{self.body}\n"

    def statements(self) -> list[str]:
        if not self.is_shared:
            return [self.body]
        return [line.strip().removeprefix(BULLET) for line in self.body.split("\n") if line.strip()]

    def text_of(self, fact: Fact) -> str | None:
        """None if its owner has edited it."""
        return next((text for text in self.statements() if fingerprint(text) == fact.written), None)

    def set(self, fact: Fact, text: str) -> str:
        """Put a statement in the place of the one with its key, and return it as it is stored."""
        text = " ".join(text.split()) if self.is_shared else text.strip()
        if not self.is_shared:
            self.body = text
        elif not self._replace_line(fact.key, [BULLET + text]):
            self.body = f"{self.body}\n{BULLET}{text}".strip()
        self.facts[fact.key] = msgspec.structs.replace(fact, written=fingerprint(text))
        return text

    def drop(self, key: str) -> None:
        self._replace_line(key, [])
        del self.facts[key]

    def _replace_line(self, key: str, new: list[str]) -> bool:
        old = self.text_of(self.facts[key]) if key in self.facts else None
        lines = self.body.split("\n")
        for number, line in enumerate(lines):
            if line.strip().removeprefix(BULLET) == old:
                self.body = "\n".join([*lines[:number], *new, *lines[number + 1 :]])
                return True
        return False


def fingerprint(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()


def cited(evidence: str) -> tuple[Uri, int]:
    """The session and the number of the message at an address."""
    session, lines = split_lines(Uri.stored(evidence))
    return session, lines[0] if lines else 0


def record(tx: Transaction, node: Node, markdown: str) -> None:
    """Make the rows of a file's facts, and date its passages by when they were said."""
    file = MemoryFile.parse(markdown)
    passages = tx.rows("memory.passages", node=node.id)
    by_line = {fingerprint(text.removeprefix(BULLET)): [id] for id, text in passages}
    tx.run("memory.drop_facts", node=node.id)
    for fact in file.facts.values():
        own = by_line.get(fact.written) if file.is_shared else [id for id, _ in passages]
        if not own:
            continue
        said = fact.said.timestamp()
        is_edited = not file.is_shared and file.text_of(fact) is None
        if not is_edited:
            tx.run("memory.set_said", passages=own, said=said)
        row = {"passage": own[0], "owner": node.owner, "peer": node.address.peer, "said": said}
        offset = int((fact.said.utcoffset() or timedelta()).total_seconds())
        about = {"node": node.id, "type": file.type, "key": fact.key, "speaker": fact.speaker, "utc_offset": offset}
        tx.run("memory.add_fact", **row, **about)
        tx.run_many("memory.add_name", (row | {"name": name} for name in fact.names))
        for address in (*fact.evidence, *fact.superseded):
            session, message = cited(address)
            superseded = address not in fact.evidence
            tx.run("memory.add_evidence", **row, session=str(session), message=message, superseded=superseded)


@lru_cache(maxsize=16)  # a file is read when it is reconciled, prepared and recorded
def _read_header(header: str) -> tuple[str, bool, list[Fact], dict[str, Any]] | None:
    try:
        fields = yaml.load(header.removesuffix("---\n"), yaml.CSafeLoader)
        is_shared = "facts" in fields
        facts = msgspec.convert(fields["facts"] if is_shared else [fields], list[Fact])
    except (yaml.YAMLError, ValueError, msgspec.ValidationError):
        return None
    facts = [msgspec.structs.replace(each, said=each.said.replace(tzinfo=each.said.tzinfo or UTC)) for each in facts]
    ours = {"type", "facts", *Fact.__struct_fields__}
    return str(fields["type"]), is_shared, facts, {name: value for name, value in fields.items() if name not in ours}
