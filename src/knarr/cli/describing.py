"""Commands for what models write."""

from typing import TYPE_CHECKING, Any, BinaryIO

import click

from knarr.cli import wording
from knarr.cli.app import command, then_waits
from knarr.cli.browsing import under_option
from knarr.cli.searching import limit_option
from knarr.cli.sources import exclude_option, include_option, ref_option
from knarr.database import Database
from knarr.layers.freshness import Freshness

if TYPE_CHECKING:
    from knarr.answers import Hits
    from knarr.models.ledger import Cost, Preview, Spend


def _cost(cost: "Cost") -> str:
    return f"{cost.calls:,} calls, {cost.input_tokens:,} tokens in and {cost.output_tokens:,} out"


def _freshness(state: Freshness) -> str:
    return (
        f"Written by {wording.one_line(state.written_by)} from {state.sampled:,} of {state.children:,} children. "
        f"Changes not yet reflected: {state.pending_changes:,}."
    )


def _preview(estimate: "Preview") -> str:
    verdict = "within" if estimate.cost.tokens <= estimate.tokens_left else "more than"
    return (
        f"{estimate.files:,} files in {estimate.directories:,} folders: about {_cost(estimate.cost)}.\n"
        f"That is {verdict} the {estimate.tokens_left:,} tokens left this month."
    )


def _spend(used: "Spend") -> str:
    return (
        f"This month: {_cost(used.this_month)}.\nIn all: {_cost(used.total)}.\n"
        f"Tokens left this month: {used.tokens_left:,} of {used.monthly_tokens:,}.\n"
        f"Jobs left: {used.jobs_left:,}, of which the limit holds {used.jobs_held:,}."
    )


def _hits(hits: "Hits") -> str:
    return "\n".join(wording.one_line(f"{hit.score:.2f}  {hit.uri}  {hit.abstract}") for hit in hits)


@command(_freshness)
@click.argument("uri")
def freshness(db: Database, uri: str) -> Freshness:
    """Show who wrote the summary of URI, and how far it is behind.

    Example: knarr freshness viking://resources/billing
    """
    return db.freshness(uri)


@command(lambda count: f"Checked {count:,} files and directories.")
@click.argument("under", required=False)
@then_waits
def describe(db: Database, under: str | None) -> int:
    """Have the models catch up on what was stored before they were set.

    Example: knarr describe viking://resources/billing
    """
    return db.describe(under)


@command(_preview)
@click.argument("source")
@include_option
@exclude_option
@ref_option
def preview(db: Database, source: str, **options: Any) -> "Preview":
    """Estimate the model calls and tokens that adding SOURCE would take.

    Example: knarr preview ./billing
    """
    return db.preview(source, **options)


@command(_spend)
def spend(db: Database) -> "Spend":
    """Show what the account has used of its models, and what is left.

    Example: knarr spend
    """
    return db.spend()


@command(_hits, name="find-by-image")
@click.argument("image", type=click.File("rb"))
@under_option
@limit_option
def find_by_image(db: Database, image: BinaryIO, under: str | None, limit: int) -> "Hits":
    """Find what matches the vision model's description of IMAGE.

    Example: knarr find-by-image whiteboard.jpg
    """
    return db.find_by_image(image.read(), under, limit)
