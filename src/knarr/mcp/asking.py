"""Tools that ask a question."""

from collections.abc import Sequence

from knarr import checks
from knarr.answers import Hit, Hits
from knarr.cli.wording import one_line
from knarr.mcp import wording
from knarr.mcp.table import READS, Caller, tool
from knarr.results import Kind
from knarr.search.query import RELEVANT

MOST_HITS = 100
MOST_TOKENS = 8000  # more would not fit in a result


@tool(READS)
def find(
    caller: Caller,
    query: str,
    target_uri: str = "",
    limit: int = 10,
    min_score: float = RELEVANT,
    level: Sequence[int] = (),
    context_type: Sequence[Kind] = (),
    read_content: bool = False,
) -> str:
    """Find files, memories and skills by meaning and keywords. Fast: the usual way to look something up.
    level 0 or 1 finds directories."""
    most, kinds = checks.number("limit", limit, 1, MOST_HITS), list(context_type) or None
    hits = caller.db.find(query, target_uri or None, most, kind=kinds, level=list(level) or 2, min_score=min_score)
    return _listed(caller, hits, min_score, read_content)


@tool(READS)
def search(
    caller: Caller,
    query: str,
    target_uri: str = "",
    session_id: str = "",
    limit: int = 10,
    min_score: float = 0.0,
    context_type: Sequence[Kind] = (),
    read_content: bool = False,
) -> str:
    """A slower, deeper find, for vague or many-part questions or when find misses."""
    most, kinds = checks.number("limit", limit, 1, MOST_HITS), list(context_type) or None
    hits = caller.db.search(
        query, target_uri or None, most, session=session_id or None, kind=kinds, min_score=min_score
    )
    return _listed(caller, hits, min_score, read_content)


@tool(READS)
def recall(
    caller: Caller,
    query: str,
    max_tokens: int = 1600,
    target_uri: str = "",
    session_id: str = "",
    peer: str = "",
    exclude_uris: Sequence[str] = (),
) -> str:
    """Call at the start of a task: the preferences, earlier work, documents and skills that it needs, within a token
    budget. peer names the project."""
    context = caller.db.context(
        query,
        checks.number("max_tokens", max_tokens, 64, MOST_TOKENS),
        under=target_uri or None,
        session=session_id or None,
        peer=peer or None,
        exclude_uris=list(exclude_uris),
    )
    notes = list(context.stats.notes)
    if over_budget := context.stats.left_out.get("budget"):
        notes.append(f"{over_budget:,} more did not fit in max_tokens.")
    return wording.with_notes(context.rendered or "Nothing was recalled.", notes)


def _listed(caller: Caller, hits: Hits, min_score: float, read_content: bool) -> str:
    def body(hit: Hit) -> str:
        if not read_content:
            return one_line(hit.text or hit.abstract, wording.EXCERPT)
        is_file = hit.level == 2 and hit.message_id is None
        content = caller.db.read(hit.uri) if is_file else hit.text
        share = wording.ROOM // (2 * len(hits))  # half, since addresses and indentation take room too
        return wording.clipped(content, share, "\n[Cut. Use read for the rest.]")

    text = wording.page([wording.hit(hit, body(hit)) for hit in hits], hits.has_more, "Raise limit, or ask narrowly.")
    nothing = f"No matches with a min_score of {min_score:g}." if min_score else wording.NO_MATCHES
    return wording.with_notes(text or nothing, hits.notes)
