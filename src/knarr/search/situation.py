"""Where a conversation stands when it asks, and which earlier work "carry on with that" means."""

from dataclasses import dataclass, replace
from datetime import datetime, time

from knarr import dates
from knarr.conversations import Message
from knarr.index.analysis import vocabulary
from knarr.index.scope import Condition, one_of
from knarr.search import cues, currency, found, ranking
from knarr.search.found import Found
from knarr.search.query import Query
from knarr.search.scoping import scope_of
from knarr.search.searcher import Searcher
from knarr.sessions import conversation
from knarr.sessions.working_memory import WorkingMemory
from knarr.store import Transaction, messages, nodes
from knarr.uri import Uri, home

DAY = 86400
RECENT_MESSAGES = 5
MOST_RULES = 20
# The caller has said that there is such work, so a faint match is enough to tell which.
FAINT_MATCH = 0.1
# Of the sessions that match nearly as well as the best, the latest is meant.
NEARLY_AS_WELL = 0.8
_SAYS_NO_SUBJECT = vocabulary("""
    carry continue resume keep go work finish get back pick up stop leave left off next let please ok okay now want like
    task thing stuff job yesterday earlier last time session conversation
""")


@dataclass(frozen=True, slots=True)
class Situation:
    query: Query  # with the session's peer, if the caller gave none
    session: int = 0
    recent: tuple[Message, ...] = ()
    working_memory: WorkingMemory | None = None
    resumed: tuple[Found, ...] = ()  # where the resumed work stopped, and the rules given in it


def of(searcher: Searcher, query: Query) -> Situation:
    tx, situation = searcher.tx, Situation(query)
    if asking := query.session and conversation.find(tx, query.session):
        node, row = asking
        recent = messages.between(tx, node.id, row.messages - RECENT_MESSAGES, row.messages)
        # The question itself may have been added already.
        recent = [each for each in recent if each.text.strip() != query.text.strip()][-RECENT_MESSAGES:]
        query = replace(query, peer=query.peer or row.peer or None)
        situation = Situation(query, node.id, tuple(recent), _parsed(_working_memory(tx, node.id)))

    sees_sessions = query.under.contains(home(tx.who.user) / "sessions") and "memory" in (query.kinds or ["memory"])
    # Resumed work is given whole, which a filter on tags or time would not allow.
    may_resume = sees_sessions and not query.only.tags and not query.only.is_timed
    if may_resume and cues.RESUMES.search(query.text) and (session := _session_meant(searcher, situation)):
        progress = _working_memory(tx, session)
        resumed = [*progress, *_rules(tx, session), *_last_words(tx, session, situation.session)]
        return replace(situation, working_memory=_parsed(progress) or situation.working_memory, resumed=tuple(resumed))
    return situation


def with_outdated_marked(tx: Transaction, session: Uri) -> str:
    """A session's working memory as a search would show it."""
    progress = _certain(tx, tx.column("recall.working_memory", **nodes.span(session)))
    marked = currency.current_first(tx, Query("", session, datetime.now()), progress, fixed=len(progress))
    return marked[0].text if marked else ""


def _session_meant(searcher: Searcher, situation: Situation) -> int | None:
    query = situation.query
    rest, since, until = _without_period(cues.RESUMES.sub(" ", query.text), query.now)
    has_subject = not _SAYS_NO_SUBJECT.issuperset(cues.content_words(rest))
    if not has_subject and not until and situation.recent:
        return None  # "go on", in the middle of a conversation
    matching: list[int] = []
    if has_subject:
        scope = (*scope_of(searcher.tx, query), one_of("form", "message", "progress"))
        if situation.session:
            scope += (Condition("node", (situation.session,), negated=True),)
        ranked = ranking.rank(searcher.evidence(query.text, scope))
        least = max(FAINT_MATCH, NEARLY_AS_WELL * ranked.scores.max(initial=0))
        matching = ranked.evidence.rows["folder"][ranked.scores >= least].tolist()
        if not matching and (situation.recent or not cues.POINTS_BACK.search(query.text)):
            return None
    session: int | None = searcher.tx.value(
        "recall.latest_session",
        among=matching,
        any=not matching,
        peer=query.peer or "",
        asking=situation.session,
        since=since,
        until=until,
    )
    return session


def _without_period(text: str, now: datetime) -> tuple[str, float, float]:
    """The text without the first period that it names, and that period's bounds, which are 0 if there is none."""
    for period in dates.periods(text, now.date())[:1]:
        since, last_day = (datetime.combine(day, time(), now.tzinfo).timestamp() for day in (period.first, period.last))
        return f"{text[: period.start]} {text[period.end :]}", since, last_day + DAY
    return text, 0, 0


def _working_memory(tx: Transaction, session: int) -> list[Found]:
    node = nodes.by_id(tx, session)
    return _certain(tx, tx.column("recall.working_memory", **nodes.span(node.address)) if node else [])


def _parsed(progress: list[Found]) -> WorkingMemory | None:
    return WorkingMemory.parse(progress[0].text) if progress else None


def _rules(tx: Transaction, session: int) -> list[Found]:
    """The standing instructions given in that work. They apply whatever the question's words."""
    return _certain(tx, tx.column("memory.rules_of_session", session=session, limit=MOST_RULES)[::-1])


def _last_words(tx: Transaction, session: int, asking: int) -> list[Found]:
    """What was said after the last commit, which no working memory has yet."""
    row = messages.session(tx, session)
    if row is None or session == asking:
        return []
    last = tx.rows("recall.last_passages", session=session, limit=RECENT_MESSAGES)
    firsts = {message: id for id, message in last if message > row.archived}
    return [each for each in _certain(tx, sorted(firsts.values())) if each.role in ("user", "assistant")]


def _certain(tx: Transaction, passages: list[int]) -> list[Found]:
    return found.read(tx, passages, [1.0] * len(passages))
