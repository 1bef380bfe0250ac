"""Tells a memory's bookkeeping from what it says, without reading the bookkeeping."""

import re

MEMORY_HEADER = re.compile(r"---\ntype: '?\w+'?\nkey: .*?\n---\n", re.DOTALL)


def without_header(markdown: str) -> str:
    header = MEMORY_HEADER.match(markdown)
    return markdown[header.end() :] if header else markdown
