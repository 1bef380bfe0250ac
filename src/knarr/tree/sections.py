"""A stored file's sections. They follow from its text, so they are worked out when wanted and never stored."""

from functools import lru_cache

from knarr.errors import Invalid
from knarr.parse import parse
from knarr.parse.sections import Section, sections
from knarr.store import Transaction
from knarr.store.nodes import Node
from knarr.tree import reading

REMEMBERED_FILES = 256


def of(tx: Transaction, node: Node) -> list[Section]:
    if node.is_dir:
        raise Invalid(f"{node.uri} is a directory, and only files have sections. Use ls or overview.")
    if node.text is None:
        return []
    # The text of a PDF or a workbook is Markdown, whatever the file is called.
    name = node.name if node.form != "prose" or node.name.lower().endswith(".rst") else "text.md"
    known = _memo(name, node.text)
    if not known:
        known[:] = sections(parse(name, reading.text_of(tx, node)))
    return known


@lru_cache(maxsize=REMEMBERED_FILES)
def _memo(name: str, text_hash: str) -> list[Section]:
    """A list to keep the result in, so that the cache holds the text's hash and not the text."""
    return []
