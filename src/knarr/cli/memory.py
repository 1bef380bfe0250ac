"""Commands for memories."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import click

from knarr.cli import wording
from knarr.cli.app import command, knarr, then_waits
from knarr.database import Database

if TYPE_CHECKING:
    from knarr.memory.results import Memory, MemoryDiff, MemoryVersion


def _listed(memories: "Sequence[Memory]") -> str:
    lines = (f"{each.said:%Y-%m-%d}  {each.uri}  {each.text[:200]}" for each in memories)
    return "\n".join(map(wording.one_line, lines)) or "No memories."


def _shown(memories: "Sequence[Memory]") -> str:
    lines = []
    for each in memories:
        lines += [each.text, f"  {each.type}, {f'key {each.key}' if each.key else 'edited'}, {each.said:%Y-%m-%d}"]
        lines += [f"  from {address}" for address in each.evidence]
        lines += [f"  supersedes {address}" for address in each.superseded]
    return "\n".join(lines)


def _versions(versions: "Sequence[MemoryVersion]") -> str:
    lines = (f"v{v.version}  {v.at:%Y-%m-%d %H:%M}  {v.action}  {v.text or '(removed)'}" for v in versions)
    return "\n".join(map(wording.one_line, lines))


def _changes(diff: "MemoryDiff") -> str:
    lines = []
    for each in diff.changes:
        lines.append(f"{each.action} {each.uri}: {each.reason}")
        if each.before != each.after:
            sides = (("-", each.before), ("+", each.after))
            lines += [f"  {sign} {wording.one_line(text)}" for sign, text in sides if text]
    lines += [wording.one_line(f"rejected {each.text!r}: {each.reason}") for each in diff.rejected]
    return "\n".join(lines) or "Nothing was worth remembering."


@knarr.group()
def memory() -> None:
    """Read what is remembered, and reverse it.

    Example: knarr memory list
    """


@command(_listed, name="list", group=memory)
@click.option("--peer", help="Leave out what is about other peers.")
@click.option("--type", help="Only this type, such as preferences.")
@click.option("--limit", default=1000, show_default=True)
def list_memories(db: Database, peer: str | None, type: str | None, limit: int) -> "Sequence[Memory]":
    """List the memories, latest first.

    Example: knarr memory list --type preferences
    """
    return db.memories(peer=peer, type=type, limit=limit)


@command(_shown, group=memory)
@click.argument("uri")
def show(db: Database, uri: str) -> "Sequence[Memory]":
    """Show a memory with its key, date and evidence.

    Example: knarr memory show viking://~/memories/profile.md
    """
    return db.memory(uri)


@command(_versions, group=memory)
@click.argument("uri")
def history(db: Database, uri: str) -> "Sequence[MemoryVersion]":
    """Show what a memory has said, latest first.

    Example: knarr memory history viking://~/memories/profile.md
    """
    return db.memory_history(uri)


@command(_changes, group=memory)
@click.argument("uri")
def diff(db: Database, uri: str) -> "MemoryDiff":
    """Show what a commit did to the memories. Give its archive, or its session for the last commit.

    Example: knarr memory diff viking://session/monday
    """
    return db.memory_diff(uri)


@command(lambda uris: "\n".join(f"Undone: {uri}" for uri in uris) or "There was nothing to undo.", group=memory)
@click.argument("uri")
@then_waits
def undo(db: Database, uri: str) -> list[str]:
    """Reverse what a commit did, or the last change to one memory.

    Example: knarr memory undo viking://session/monday
    """
    return db.undo_memory(uri)


@command(wording.nothing, group=memory)
@click.argument("uri")
@click.option("--key", help="Only the fact with this key, in a file that holds several.")
@then_waits
def forget(db: Database, uri: str, key: str | None) -> None:
    """Remove a memory, and never extract it again from the same messages.

    Example: knarr memory forget viking://~/memories/profile.md
    """
    db.forget(uri, key=key)


@command(wording.nothing)
@click.argument("verdict", type=click.Choice(["used", "helpful", "irrelevant"]))
@click.argument("uris", nargs=-1, required=True)
def feedback(db: Database, verdict: Literal["used", "helpful", "irrelevant"], uris: tuple[str, ...]) -> None:
    """Report on files or messages that were recalled, which nudges their ranking.

    Example: knarr feedback irrelevant viking://session/monday#L3
    """
    db.feedback(uris, verdict)
