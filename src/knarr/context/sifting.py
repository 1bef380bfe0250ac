"""Leaves out what a prompt should not get, however well it matches."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from knarr.index.scope import Scope
from knarr.search import scoping
from knarr.search.found import Found, read
from knarr.store import Transaction, nodes
from knarr.uri import Uri, split_lines

# Short texts that differ in one word may say opposite things, so only long ones can be near copies.
FEWEST_WORDS = 25
NEAR_COPY = 0.9
_TELLING = re.compile(r"\d|^(?:not?|never|without)$|n't$")


class Exclusions:
    """The caller's `exclude_uris`: files, directories or ranges of lines. One that does not exist excludes nothing."""

    def __init__(self, tx: Transaction, uris: Sequence[Uri]) -> None:
        self.scope: Scope = ()
        self._memories: list[int] = []
        self._wholes: list[str] = []
        self._ranges: list[tuple[str, tuple[int, int]]] = []
        for uri in uris:
            file, lines = split_lines(uri)
            if node := nodes.find(tx, uri):
                self._wholes.append(uri.prefix)
                self._memories += [node.id] if uri.kind == "memory" and node.text and not uri.session else []
                if not uri.session or uri == uri.session_uri:  # these can be left out before ranking, too
                    self.scope += (replace(scoping.inside(tx, node), negated=True),)
            elif lines:
                self._ranges.append((str(file), lines))

    def __contains__(self, found: Found) -> bool:
        if not self._wholes and not self._ranges:
            return False
        hit = found.as_hit()
        lines_at = {found.uri: (found.message, found.message), hit.uri: hit.lines}  # a message has two addresses
        return f"{hit.uri}/".startswith(tuple(self._wholes)) or any(
            uri in lines_at and lines_at[uri][0] <= last and first <= lines_at[uri][1]
            for uri, (first, last) in self._ranges
        )

    def memories(self, tx: Transaction) -> list[Found]:
        """The excluded memories, which still stand for their messages."""
        ids = tx.column("passages.ids_of_nodes", nodes=self._memories) if self._memories else []
        return read(tx, ids, [0.0] * len(ids))

    def kept_partial(self, found: Found) -> Found:
        """A file with excluded lines counts as too large to show whole, or they would come back with it."""
        has_excluded_lines = not found.message and any(uri == found.uri for uri, _ in self._ranges)
        return found._replace(size=sys.maxsize) if has_excluded_lines else found


def sift(
    candidates: Iterable[Found], question: str, excluded: Exclusions, recent: Collection[int], left_out: Counter[str]
) -> list[Found]:
    kept, copies = [], _Copies()
    for found in candidates:
        if found in excluded:
            left_out["excluded"] += 1
        elif found.id in recent:
            left_out["recent"] += 1
            copies.is_new(found)  # or a copy of it would come instead
        elif (found.message and found.text.strip() == question.strip()) or not copies.is_new(found):
            left_out["duplicate"] += 1
        else:
            kept.append(excluded.kept_partial(found))
    return kept


class _Copies:
    def __init__(self) -> None:
        self._texts: set[tuple[str | None, str]] = set()
        # Near copies almost always share their longest word or their last one, so few pairs are compared.
        self._by_landmark: defaultdict[str, list[set[str]]] = defaultdict(list)

    def is_new(self, found: Found) -> bool:
        words = (found.text or found.uri).lower().split()
        text = (found.speaker, " ".join(words).rstrip(".!。"))  # "I moved" is news from each who says it
        if text in self._texts:
            return False
        self._texts.add(text)
        if len(words) < FEWEST_WORDS:
            return True
        distinct = set(words)
        shelves = [self._by_landmark[landmark] for landmark in {max(words, key=len), words[-2] + words[-1]}]
        if any(_is_near_copy(distinct, other) for shelf in shelves for other in shelf):
            return False
        for shelf in shelves:
            shelf.append(distinct)
        return True


def _is_near_copy(words: set[str], others: set[str]) -> bool:
    different = words ^ others
    return len(different) <= (1 - NEAR_COPY) * len(words) and not any(map(_TELLING.search, different))
