"""Commands that ask a question, and how their answers read."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from knarr.cli.app import Command, command, note
from knarr.cli.browsing import filter_options, under_option
from knarr.cli.wording import WIDTH, one_line
from knarr.database import Database
from knarr.uri import with_lines

if TYPE_CHECKING:
    from knarr.answers import Context, Hit, Hits, Trace

BAR_WIDTH = 5  # characters for each point that a signal adds

limit_option = click.option("--limit", default=10, show_default=True, help="Show at most this many.")
session_option = click.option("--session", help="The conversation that is asking.")


def question(function: Command) -> Command:
    for decorate in (
        click.option("--min-score", type=float, help="Leave out what scores less, from 0 to 1."),
        click.option("--now", type=datetime.fromisoformat, metavar="TIME", help='What "last week" counts from.'),
        filter_options,
        click.option("--peer", help="Leave out what is about other projects or parties."),
        under_option,
        click.argument("query"),
    ):
        function = decorate(function)
    return function


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """What is not given keeps the facade's default."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def _hit(hit: "Hit") -> str:
    said = f"{hit.speaker}: " if hit.speaker else ""
    address = one_line(with_lines(hit.uri, hit.lines))
    return f"{hit.score:.2f}  {address}\n      {one_line(said + (hit.text or hit.abstract), 2 * WIDTH)}"


def _hits(hits: "Hits") -> str:
    return "\n".join(map(_hit, hits)) or "No matches."


def _searched(result: "Hits | dict[str, Any]") -> str:
    return _explained(result["hits"], result["trace"]) if isinstance(result, dict) else _hits(result)


def _explained(hits: "tuple[Hit, ...]", trace: "Trace") -> str:
    lines = [f"Plan, by {trace.planner}" + ("" if trace.plan else ": nothing, since this is small talk")]
    for descent in trace.descents:
        query = descent.query
        lines.append(f"  {query.priority}. {query.kind or 'anything'}, {query.reason}: {one_line(query.text, WIDTH)}")
        for visit in sorted(descent.visits, key=lambda visit: visit.uri.split("/")):
            above = (other.uri.removesuffix("/") + "/" for other in descent.visits if other is not visit)
            indent = "  " * sum(map(visit.uri.startswith, above))
            lines.append(f"     {indent}{one_line(visit.uri)}  (round {visit.round}, {visit.score:.2f})")
        lines.append(f"     Stopped: {descent.stopped}.")
    lines += ["", "Hits" + (f", reranked by {trace.reranker}" if trace.reranker else "")]
    for hit, explanation in zip(hits, trace.hits, strict=True):
        lines.append(_hit(hit))
        for name, share in sorted(explanation.shares.items(), key=lambda each: -each[1]):
            if bar := ("█" if share > 0 else "░") * round(abs(share) * BAR_WIDTH):
                lines.append(f"      {name.replace('_', ' '):>15} {share:+.2f} {bar}")
    return "\n".join([*lines, *map(one_line, trace.notes)])


@command(_hits)
@question
@limit_option
@click.option("--level", type=int, multiple=True, help="0 or 1 for directories, 2 for content. Can be repeated.")
def find(db: Database, **options: Any) -> "Hits":
    """Find the files and messages that answer a question.

    Example: knarr find "where is the tenant config read"
    """
    return db.find(**_given(options))


@command(_searched)
@question
@limit_option
@session_option
@click.option("--parent-share", type=float, help="How much of a directory's score goes to its children.")
@click.option("--rerank/--no-rerank", default=True, help="Use the reranker, if one is set.")
@click.option("--explain", is_flag=True, help="Draw the plan, the way down the tree, and each signal's share.")
def search(db: Database, explain: bool, **options: Any) -> "Hits | dict[str, Any]":
    """Work out what a question means in a conversation, and drill down for it.

    Example: knarr search "carry on with that bug" --session tuesday --explain
    """
    hits = db.search(**_given(options))
    return {"hits": hits.items, "trace": hits.trace} if explain else hits


def _quota(text: str) -> tuple[str, int]:
    category, _, most = text.partition("=")
    return category, int(most)


@command(lambda context: context.digest or context.rendered)
@question
@click.option("--max-tokens", default=1600, show_default=True, help="The budget.")
@session_option
@click.option("--purpose", help="chat or coding: what to favour when not everything fits.")
@click.option("--quota", type=_quota, multiple=True, metavar="CATEGORY=N", help="At most N entries of a category.")
@click.option("--detail", help="auto, abstract, overview or full.")
@click.option("--exclude", "exclude_uris", multiple=True, metavar="URI", help="Leave this out. Can be repeated.")
@click.option("--dedup-turns", type=int, help="Leave out what the session got in so many calls before.")
@click.option("--rewrite", type=int, metavar="N", help="Print at most N bullets that cite their sources.")
def context(db: Database, quota: tuple[tuple[str, int], ...], **options: Any) -> "Context":
    """Print what a prompt needs, within a budget of tokens.

    Example: knarr context "carry on with that billing bug" --max-tokens 1200
    """
    result = db.context(quotas=dict(quota), **_given(options))
    for each in result.stats.notes:
        note(each)
    if not result.entries:
        note("Nothing in the store is relevant to that.")
    return result
