"""Memories beside the messages that they came from: the current fact goes first, and nothing is said twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from knarr.search import cues, found
from knarr.search.found import Found
from knarr.search.query import Query
from knarr.store import Transaction
from knarr.uri import Uri

# A sentence that repeats a memory in other words has nothing to add, unless it is this many times as long.
LONGEST_REPEAT = 2
_STALE = " [superseded]"
_SENTENCE_BREAK = re.compile(r"[.!?]\s+\S|[。！？\n]\s*\S")


@dataclass(slots=True)
class _Origin:
    messages: set[tuple[int, int]] = field(default_factory=set)
    is_quotation: bool = False


def current_first(tx: Transaction, query: Query, results: Sequence[Found], fixed: int = 0) -> list[Found]:
    """Each fact goes before what it has superseded, even if it has none of the question's words."""
    results = [_with_stale_lines_marked(tx, each) if each.form == "progress" else each for each in results]
    wanted = list({each.superseded_by for each in results if each.superseded_by})
    if not wanted or cues.ABOUT_THE_PAST.search(query.text):
        return results
    facts = {each.id: each for each in found.read(tx, wanted, [0.0] * len(wanted)) if _is_in_scope(query, each)}
    ordered = {each.id: each for each in results[:fixed]}
    for each in results[fixed:]:
        if fact := facts.get(each.superseded_by or 0):
            ordered.setdefault(fact.id, fact._replace(score=each.score))
        ordered.setdefault(each.id, each)
    return list(ordered.values())


def best(tx: Transaction, results: Sequence[Found], limit: int, fixed: int = 0) -> list[Found]:
    """The first so many. A memory that only restates a message gets a place only if one is spare."""
    origins = _origins(tx, results[fixed:])
    messages = {(each.node, each.message) for each in results if each.message}
    echoes = {id for id, each in origins.items() if each.messages & messages or (messages and each.is_quotation)}
    echoes -= {each.superseded_by for each in results[: limit + 1]}
    kept = {each.id for each in sorted(results, key=lambda each: each.id in echoes)[:limit]}
    return [each for each in results if each.id in kept]


def said_once(
    tx: Transaction, results: Sequence[Found], needed: Collection[int], left_out: Counter[str]
) -> list[Found]:
    """A memory stands for messages that say no more than it does, and gives way to one that says more."""
    kept = {each.id: each for each in results}
    messages = {(each.node, each.message): each for each in results if each.message}
    stands_for: dict[int, int] = {}
    updates = {each.superseded_by for each in results}
    for id, origin in _origins(tx, results).items():
        memory = kept[id]
        sources = sorted((messages[each] for each in origin.messages if each in messages), key=lambda each: -each.score)
        if bare := [each for each in sources if _says_no_more(each, memory, is_repeated=len(origin.messages) > 1)]:
            stands_for |= {each.id: id for each in bare}
            kept[id] = memory._replace(score=max(memory.score, bare[0].score), stands_for=bare[0])
        elif sources and id not in updates and id not in needed:
            del kept[id]
    for each in results:
        if each.form == "progress" and each.id not in needed and _only_quotes(each, messages.values()):
            del kept[each.id]
    ids = dict.fromkeys(stands_for.get(each.id, each.id) for each in results if each.id in kept)
    left_out["duplicate"] += len(results) - len(ids)
    return [kept[id] for id in ids]


def mark(message: Found) -> str:
    """What to show before a message, so that it is not taken for current."""
    if not message.superseded_by:
        return ""
    return "[superseded] " if _is_one_sentence(message) else "[partly superseded] "


def _origins(tx: Transaction, results: Sequence[Found]) -> dict[int, _Origin]:
    origins: defaultdict[int, _Origin] = defaultdict(_Origin)
    if facts := [each.id for each in results if each.memory_type]:
        for id, session, message, is_quoted in tx.rows("memory.evidence", passages=facts):
            origins[id].messages.add((session, message))
            origins[id].is_quotation |= bool(is_quoted)
    return origins


def _says_no_more(message: Found, memory: Found, *, is_repeated: bool) -> bool:
    if memory.is_edited or message.superseded_by or not _is_one_sentence(message):
        return False
    return message.text.strip() in memory.text or (
        is_repeated and len(message.text) < LONGEST_REPEAT * len(memory.text)
    )


def _only_quotes(progress: Found, messages: Collection[Found]) -> bool:
    said = [each.text for each in messages if progress.uri.startswith(f"{each.uri}/")]
    lines = (line.removesuffix(_STALE) for line in progress.text.split("\n") if line and not line.startswith("#"))
    return all(any(line.removeprefix("- ") in text for text in said) for line in lines)


def _is_one_sentence(message: Found) -> bool:
    return message.is_whole and not _SENTENCE_BREAK.search(message.text)


def _is_in_scope(query: Query, fact: Found) -> bool:
    uri = Uri.stored(fact.uri)
    is_filtered = query.only.tags or query.only.is_timed
    return query.under.contains(uri) and not is_filtered and (not query.peer or uri.peer in ("", query.peer))


def _with_stale_lines_marked(tx: Transaction, progress: Found) -> Found:
    """A working memory quotes its session, where some things may no longer hold."""
    stale = tx.rows("memory.superseded_in_session", session=str(Uri.stored(progress.uri).session_uri))
    if not stale:
        return progress
    current = {passage: each.text for passage, _ in stale for each in found.read(tx, [passage], [0.0])}
    lines, superseded_by = progress.text.split("\n"), None
    for number, line in enumerate(lines):
        quoted = line.removeprefix("- ").rstrip(".。")
        for passage, said in stale if quoted else ():
            is_all_it_said = quoted == said.strip().rstrip(".。")
            shares_words = set(cues.content_words(quoted)) & set(cues.content_words(current.get(passage, "")))
            if is_all_it_said or (quoted in said and shares_words):
                lines[number], superseded_by = line + _STALE, passage
    return progress._replace(text="\n".join(lines), superseded_by=superseded_by)
