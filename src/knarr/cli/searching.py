"""Commands that ask a question."""

import click

from knarr.cli import wording
from knarr.cli.app import command, note
from knarr.cli.browsing import under_option
from knarr.database import Database
from knarr.results import Context, Hits

peer_option = click.option("--peer", help="Leave out what is about other projects or parties.")


@command(wording.hits)
@click.argument("query")
@under_option
@click.option("--limit", default=10, show_default=True, help="Show at most this many.")
@peer_option
def find(db: Database, query: str, under: str | None, limit: int, peer: str | None) -> Hits:
    """Find the files and messages that answer a question.

    Example: knarr find "where is the tenant config read"
    """
    return db.find(query, under, limit, peer=peer)


@command(wording.context)
@click.argument("query")
@click.option("--max-tokens", default=1600, show_default=True, help="The budget.")
@click.option("--session", help="The conversation that is asking.")
@peer_option
@under_option
def context(
    db: Database, query: str, max_tokens: int, session: str | None, peer: str | None, under: str | None
) -> Context:
    """Print what a prompt needs, within a budget of tokens.

    Example: knarr context "carry on with that billing bug" --max-tokens 1200
    """
    result = db.context(query, max_tokens, session=session, peer=peer, under=under)
    for each in result.stats.notes:
        note(each)
    if not result.entries:
        note("Nothing in the store is relevant to that.")
    return result
