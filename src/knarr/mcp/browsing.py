"""Tools that read files, list the tree, and match names and lines."""

import io
from collections.abc import Sequence
from itertools import islice

from knarr import checks
from knarr.cli.wording import one_line
from knarr.errors import Invalid
from knarr.mcp import wording
from knarr.mcp.table import READS, Caller, tool
from knarr.uri import SCHEME

MOST_AT_ONCE = 20  # addresses to read, or patterns to match
MOST_ENTRIES = 2000  # more never fit in a result
_NOTE_BYTES = 150


@tool(READS)
def read(caller: Caller, uris: Sequence[str], offset: int = 0, limit: int = -1) -> str:
    """Read files. URI#L10-L40 reads those lines, and DIRECTORY/.overview.md a summary. offset and limit count lines."""
    checks.number("The number of uris", len(uris), 1, MOST_AT_ONCE)
    checks.number("offset", offset, 0)
    most = None if limit == -1 else checks.number("limit", limit, 1)
    texts, room = [], wording.ROOM
    for done, uri in enumerate(uris):
        version = caller.db.stat(uri).version  # first, so that it is never newer than the text
        heading = f"== {wording.address(uri)} (version {version})\n"
        share = room // (len(uris) - done) - wording.size(heading) - _NOTE_BYTES
        texts.append(heading + _lines(uri, caller.db.read(uri), offset, most, share))
        room -= wording.size(texts[-1])
    return "\n".join(texts)


@tool(READS, name="list")
def ls(caller: Caller, uri: str = SCHEME, recursive: bool = False, offset: int = 0, limit: int = 100) -> str:
    """List a directory, with a summary of each entry."""
    listing = caller.db.tree if recursive else caller.db.ls
    found = listing(uri, limit=_most("limit", limit), offset=offset)
    return wording.entries(found, offset, abstracts=True) or "No entries."


@tool(READS)
def tree(
    caller: Caller,
    uri: str = SCHEME,
    level_limit: int = 3,
    node_limit: int = 200,
    include_abstract: bool = False,
    offset: int = 0,
) -> str:
    """See how a directory is laid out, several levels deep."""
    depth = checks.number("level_limit", level_limit, 1)
    found = caller.db.tree(uri, depth=depth, limit=_most("node_limit", node_limit), offset=offset)
    return wording.entries(found, offset, abstracts=include_abstract) or "No entries."


@tool(READS)
def grep(
    caller: Caller, pattern: Sequence[str], uri: str = SCHEME, case_insensitive: bool = False, node_limit: int = 50
) -> str:
    """Find lines that match any of these regular expressions. For exact names and strings."""
    checks.number("The number of patterns", len(pattern), 1, MOST_AT_ONCE)
    most = _most("node_limit", node_limit)
    results = [caller.db.grep(each, uri, ignore_case=case_insensitive, limit=most) for each in pattern]
    matches = sorted({(match.uri, match.line, match.text) for result in results for match in result})
    lines = [f"{wording.address(file, (at, at))}: {one_line(text, wording.EXCERPT)}" for file, at, text in matches]
    has_more = len(lines) > most or any(result.has_more for result in results)
    return wording.page(lines[:most], has_more, "Raise node_limit, or narrow uri.") or wording.NO_MATCHES


@tool(READS)
def glob(caller: Caller, pattern: str, uri: str = SCHEME, node_limit: int = 100, offset: int = 0) -> str:
    """Find files by their path below uri, such as **/*.py."""
    found = caller.db.glob(pattern, uri, limit=_most("node_limit", node_limit), offset=offset)
    return wording.entries(found, offset, abstracts=False) or wording.NO_MATCHES


def _most(name: str, limit: int) -> int:
    return min(checks.number(name, limit, 1), MOST_ENTRIES)


def _lines(uri: str, text: str, offset: int, most: int | None, room: int) -> str:
    total = text.count("\n") + (not text.endswith("\n"))
    if offset >= total:
        raise Invalid(f"{uri} has {total:,} lines, so offset cannot be {offset:,}.")
    if not text:
        return "[The file is empty.]"
    end = total if most is None else min(offset + most, total)
    wanted = islice(io.StringIO(text, newline="\n"), offset, end)
    first = next(wanted)
    shown = [wording.clipped(first, room, "\n[The rest of this line does not fit.]\n")]
    shown += wording.fitting(wanted, room - wording.size(first))
    reached = offset + len(shown)
    note = f"[Cut after {reached:,} of {total:,} lines. Continue with offset={reached}.]" if reached < total else ""
    return "".join(shown) + note
