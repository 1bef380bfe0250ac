"""Gathers across memories, sessions, resources and skills, and fits the best into the budget."""

import re

from knarr.engine import Engine
from knarr.results import Context, ContextEntry, ContextStats
from knarr.search import finding
from knarr.search.found import Found
from knarr.store import Identity
from knarr.tokens import count_tokens
from knarr.uri import Uri, with_lines

CANDIDATES = 40
OPENING, CLOSING = "<knarr-context>", "</knarr-context>"


def gather(engine: Engine, who: Identity, query: str, under: Uri, peer: str | None, max_tokens: int) -> Context:
    candidates, notes = finding.find(engine, who, query, under, peer, CANDIDATES)
    room = max_tokens - count_tokens(f"{OPENING}\n{CLOSING}")
    entries, blocks = [], []
    for each in candidates:
        for detail, text, lines in _depths(each):
            block = f"[{with_lines(each.uri, lines)}]\n{re.sub(r'<(?=/?knarr)', '&lt;', text)}\n"
            if (tokens := count_tokens(block)) <= room:
                room -= tokens
                blocks.append(block)
                entries.append(ContextEntry(each.uri, each.kind, each.form, detail, each.score, text, lines, tokens))
                break
    rendered = "\n".join([OPENING, *blocks, CLOSING]) if blocks else ""
    stats = ContextStats(max_tokens, count_tokens(rendered), len(candidates), len(entries), notes)
    return Context(rendered, tuple(entries), "", stats)


def _depths(found: Found) -> list[tuple[str, str, tuple[int, int] | None]]:
    if found.message:
        return [("full", found.text, (found.message, found.message))]
    return [("passage", found.text, (found.first_line, found.last_line)), ("abstract", found.abstract, None)]
