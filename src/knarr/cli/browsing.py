"""Commands that look at the tree."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from knarr.cli import wording
from knarr.cli.app import Command, command
from knarr.database import Database
from knarr.results import Entry, Listing, Match, Revision, Stat

if TYPE_CHECKING:
    from knarr.answers import Section

limit_option = click.option("--limit", type=int, help="Show at most this many.")
under_option = click.option("--under", metavar="URI", help="Look only below this address.")


def filter_options(function: Command) -> Command:
    for decorate in (
        click.option("--until", metavar="TIME", help="Only what is no newer than this."),
        click.option("--since", metavar="TIME", help="Only what is no older than this: 2026-03-01, 2h or 7d."),
        click.option("--tag", "tags", multiple=True, metavar="KEY=VALUE", help="Only with this tag. Can be repeated."),
        click.option("--kind", multiple=True, help="Only resource, memory or skill. Can be repeated."),
    ):
        function = decorate(function)
    return function


@command(wording.listing)
@click.argument("uri", required=False)
@click.option("-a", "--hidden", is_flag=True, help="Also list .abstract.md, .overview.md and .relations.json.")
@limit_option
@filter_options
def ls(db: Database, **options: Any) -> Listing[Entry]:
    """List a directory, with each entry's abstract.

    Example: knarr ls viking://resources
    """
    return db.ls(**options)


@command(wording.tree)
@click.argument("uri", required=False)
@click.option("--depth", type=int, help="Go at most this many levels down.")
@limit_option
@filter_options
def tree(db: Database, **options: Any) -> Listing[Entry]:
    """List everything below a directory.

    Example: knarr tree viking://resources/billing --depth 2
    """
    return db.tree(**options)


@command(wording.addresses)
@click.argument("pattern")
@under_option
@limit_option
def glob(db: Database, pattern: str, under: str | None, limit: int | None) -> Listing[Entry]:
    """List the addresses that match a pattern.

    Example: knarr glob "**/*.py" --under viking://resources/billing
    """
    return db.glob(pattern, under, limit=limit)


@command(wording.matches)
@click.argument("pattern")
@under_option
@click.option("-i", "--ignore-case", is_flag=True, help="Match capitals and small letters alike.")
@limit_option
def grep(db: Database, pattern: str, under: str | None, ignore_case: bool, limit: int | None) -> Listing[Match]:
    r"""Show the lines that match a regular expression.

    Example: knarr grep "idempotenc\w+" --under viking://resources/billing
    """
    return db.grep(pattern, under, ignore_case=ignore_case, limit=limit)


@command(wording.plain)
@click.argument("uri")
@click.option("--version", type=int, help="Read an earlier version; `knarr history` lists them.")
def read(db: Database, uri: str, version: int | None) -> str:
    """Print a file's text (L2), or some of its lines.

    Example: knarr read "viking://resources/billing/charges.py#L10-L40"
    """
    return db.read(uri, version=version)


@command(lambda content: content or b"")
@click.argument("uri")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Save to this file instead of printing.")
def download(db: Database, uri: str, output: Path | None) -> bytes | None:
    """Get a file's original bytes.

    Example: knarr download viking://resources/logo.png -o logo.png
    """
    content = db.download(uri)
    if output is None:
        return content
    output.write_bytes(content)
    return None


@command(wording.plain)
@click.argument("uri")
def abstract(db: Database, uri: str) -> str:
    """Say in a line what a file or directory is (L0).

    Example: knarr abstract viking://resources/billing
    """
    return db.abstract(uri)


@command(wording.plain)
@click.argument("uri")
def overview(db: Database, uri: str) -> str:
    """Show what is inside and where to go next (L1).

    Example: knarr overview viking://resources/billing
    """
    return db.overview(uri)


def _outline(divided: "list[Section]") -> str:
    lines = (
        "  " * (each.depth - 1)
        + wording.one_line(f"#L{each.lines[0]}-L{each.lines[1]} {each.title} ({each.tokens:,} tokens)")
        for each in divided
    )
    return "\n".join(lines) or "It has no text."


@command(_outline)
@click.argument("uri")
def sections(db: Database, uri: str) -> "list[Section]":
    """List a file's sections. Add a range to the address to read it or search under it.

    Example: knarr sections viking://resources/manual.pdf
    """
    return db.sections(uri)


@command(wording.stat)
@click.argument("uri")
def stat(db: Database, uri: str) -> Stat:
    """Show a node's size, version and stages.

    Example: knarr stat viking://resources/billing/charges.py
    """
    return db.stat(uri)


@command(wording.history)
@click.argument("uri")
def history(db: Database, uri: str) -> list[Revision]:
    """List a node's versions, newest first.

    Example: knarr history viking://resources/notes/plan.md
    """
    return db.history(uri)
