"""Commands that add from outside the store."""

from typing import Any

import click

from knarr.cli import wording
from knarr.cli.app import Command, command, knarr, progress_bar, then_waits, wait_for_jobs
from knarr.database import Database
from knarr.results import Added, Watch

include_option = click.option(
    "--include", metavar="PATTERN", multiple=True, help="Take only files that match, such as '*.md'."
)
exclude_option = click.option(
    "--exclude", metavar="PATTERN", multiple=True, help="Leave out what matches, such as build/."
)
ref_option = click.option("--ref", help="A repository's branch, tag or commit.")

_SOURCE_PARAMETERS = (
    click.argument("source"),
    click.option("--to", metavar="URI", help="Where it goes (default: under viking://resources)."),
    include_option,
    exclude_option,
    ref_option,
    click.option("--crawl", is_flag=True, help="Take a sitemap's pages, or follow a page's links within its site."),
    click.option("--max-pages", type=int, help="Where a crawl stops (default: 200)."),
    click.option("--vectors-only/--summaries", default=None, help="Make no summaries, or make them again."),
    click.option("--replace", is_flag=True, help="Also overwrite and remove what was written there by other means."),
)


def _takes_source(function: Command) -> Command:
    for parameter in reversed(_SOURCE_PARAMETERS):
        function = parameter(function)
    return function


@command(wording.added)
@_takes_source
@then_waits
def add(db: Database, source: str, **options: Any) -> Added:
    """Add a file, folder, archive, URL or git URL. Adding it again syncs.

    Example: knarr add ./billing --to viking://resources/billing
    """
    with progress_bar("Reading") as progress:
        return db.add(source, progress=progress, **options)


@knarr.group()
def watch() -> None:
    """Keep sources fresh. Refreshes run while any process has the store open.

    Example: knarr watch add ./handbook --every 15m
    """


@command(wording.watch, name="add", group=watch)
@_takes_source
@click.option("--every", default="1h", show_default=True, help="The interval, such as 30s, 15m, 6h or 1d.")
@then_waits
def start(db: Database, source: str, **options: Any) -> Watch:
    """Add a source now, and again at intervals.

    Example: knarr watch add https://example.com/docs/ --crawl --every 1d
    """
    with progress_bar("Reading") as progress:
        return db.watch(source, progress=progress, **options)


@command(wording.watches, name="ls", group=watch)
def listing(db: Database) -> list[Watch]:
    """List the watches, with any problem of their last refresh.

    Example: knarr watch ls
    """
    return db.watches()


@command(wording.watch, group=watch)
@click.argument("uri")
def pause(db: Database, uri: str) -> Watch:
    """Stop refreshing for now.

    Example: knarr watch pause viking://resources/handbook
    """
    return db.pause_watch(uri)


@command(wording.watch, group=watch)
@click.argument("uri")
@click.option("--every", help="A new interval.")
def resume(db: Database, uri: str, every: str | None) -> Watch:
    """Go on refreshing.

    Example: knarr watch resume viking://resources/handbook --every 6h
    """
    return db.resume_watch(uri, every=every)


@command(wording.watches, group=watch)
@click.argument("uri")
def trigger(db: Database, uri: str) -> list[Watch]:
    """Refresh now, and wait for the result.

    Example: knarr watch trigger viking://resources/handbook
    """
    db.trigger_watch(uri)
    wait_for_jobs(db)
    target = db.stat(uri).uri
    return [each for each in db.watches() if each.uri == target]


@command(wording.nothing, name="rm", group=watch)
@click.argument("uri")
def remove(db: Database, uri: str) -> None:
    """End a watch. Its content stays.

    Example: knarr watch rm viking://resources/handbook
    """
    db.remove_watch(uri)
