"""Commands for links and tags."""

from typing import TYPE_CHECKING, Literal

import click

from knarr.cli import wording
from knarr.cli.app import command
from knarr.database import Database

if TYPE_CHECKING:
    from knarr.relations.links import Relation


def _relations(found: "list[Relation]") -> str:
    lines = (f"{'->' if each.direction == 'out' else '<-'} {each.uri}: {each.reason}" for each in found)
    return "\n".join(wording.one_line(line).removesuffix(":") for line in lines) or "No relations."


@command(wording.nothing)
@click.argument("uri")
@click.argument("to", nargs=-1, required=True)
@click.option("--reason", default="", help="Why they belong together.")
def link(db: Database, uri: str, to: tuple[str, ...], reason: str) -> None:
    """Link a file or a directory to others.

    Example: knarr link viking://resources/notes/plan.md viking://resources/billing --reason "plans its rewrite"
    """
    db.link(uri, to, reason)


@command(wording.nothing)
@click.argument("uri")
@click.argument("to")
def unlink(db: Database, uri: str, to: str) -> None:
    """Remove a link.

    Example: knarr unlink viking://resources/notes/plan.md viking://resources/billing
    """
    db.unlink(uri, to)


@command(_relations)
@click.argument("uri")
@click.option("--direction", type=click.Choice(["both", "out", "in"]), default="both", show_default=True)
def relations(db: Database, uri: str, direction: Literal["both", "out", "in"]) -> "list[Relation]":
    """List the links and imports that lead from a node and to it.

    Example: knarr relations viking://resources/billing/charges.py
    """
    return db.relations(uri, direction)


@command(lambda tags: "\n".join(map(wording.one_line, tags)) or "No tags.")
@click.argument("uri")
@click.argument("tags", nargs=-1)
@click.option("--mode", type=click.Choice(["replace", "append", "clear"]), default="append", show_default=True)
def tag(db: Database, uri: str, tags: tuple[str, ...], mode: Literal["replace", "append", "clear"]) -> list[str]:
    """Set any KEY=VALUE tags given, and show all that apply. A directory's apply to what is below it.

    Example: knarr tag viking://resources/billing team=payments
    """
    db.tag(uri, tags, mode)
    return db.tags(uri)
