"""Matching lines and names by pattern."""

from collections.abc import Callable
from functools import cache
from typing import Annotated

import msgspec

from knarr.relations import tags as tagging
from knarr.results import Match
from knarr.server import entries
from knarr.server.protocol import Count, Json, Limit, about, address
from knarr.server.routing import Call, Parameters, route
from knarr.uri import SCHEME, Uri

USUAL_LIMIT = 256
MOST_CONTEXT_LINES = 1000


class Matching(Parameters, kw_only=True):
    pattern: str
    uri: str = SCHEME
    node_limit: Limit | None = USUAL_LIMIT
    tags: list[str] | None = None
    include_tags: bool = False


class Grep(Matching):
    case_insensitive: bool = False
    exclude_uri: str | None = None
    level_limit: Count | None = None
    before_context: Annotated[int, msgspec.Meta(ge=0, le=MOST_CONTEXT_LINES)] = 0
    after_context: Annotated[int, msgspec.Meta(ge=0, le=MOST_CONTEXT_LINES)] = 0


class Glob(Matching):
    extra_fields: list[str] | None = None


@route("POST", "search/grep", waits=True)
@about("directory")
def grep(call: Call, given: Grep) -> Json:
    """Lines that match a regular expression."""
    matches, has_more = _wanted_matches(call, given)

    @cache
    def lines_of(uri: str) -> list[str]:
        return call.db.read(uri).removesuffix("\n").split("\n")

    def around(uri: str, first: int, last: int) -> list[Json]:
        numbers = range(max(first, 1), min(last, len(lines_of(uri))) + 1)
        return [{"line": number, "content": lines_of(uri)[number - 1]} for number in numbers]

    shown = []
    for match in matches:
        each: Json = {"line": match.line, "uri": match.uri, "content": match.text}
        if given.before_context:
            each["before_context"] = around(match.uri, match.line - given.before_context, match.line - 1)
        if given.after_context:
            each["after_context"] = around(match.uri, match.line + 1, match.line + given.after_context)
        if given.include_tags:
            each["tags"] = entries.tags_of(call, match.uri)
        shown.append(each)
    counts = {"count": len(shown), "match_count": len(shown), "files_scanned": len({each.uri for each in matches})}
    return {"matches": shown, **counts, "has_more": has_more}


@route("POST", "search/glob", waits=True)
@about("directory")
def glob(call: Call, given: Glob) -> Json:
    """Addresses that match: `*` stays within a name, and `**` crosses directories."""
    entries.check_extras(given.extra_fields)
    has_tags = _tag_test(call, given)
    found = [each for each in call.db.glob(given.pattern, given.uri) if has_tags(each.uri)]
    page = found[: given.node_limit]
    matches: list[str] | list[Json] = [each.uri for each in page]
    if given.extra_fields is not None or given.include_tags:
        fields = given.extra_fields or ()
        matches = [entries.original(each) | entries.extras(call, each, fields, given.include_tags) for each in page]
    return {"matches": matches, "count": len(page), "has_more": len(page) < len(found)}


def _wanted_matches(call: Call, given: Grep) -> tuple[list[Match], bool]:
    root, has_tags = address(call, given.uri), _tag_test(call, given)
    excluded = address(call, given.exclude_uri) if given.exclude_uri else None

    def is_wanted(uri: Uri) -> bool:
        is_too_deep = given.level_limit is not None and len(uri.parts) - len(root.parts) > given.level_limit + 1
        return not is_too_deep and not (excluded and excluded.contains(uri)) and has_tags(str(uri))

    limit = asked = given.node_limit or USUAL_LIMIT
    while True:  # what is left out must not use up the limit
        found = call.db.grep(given.pattern, given.uri, ignore_case=given.case_insensitive, limit=asked)
        wanted = [match for match in found if is_wanted(Uri.stored(match.uri))]
        if len(wanted) >= limit or not found.has_more:
            return wanted[:limit], found.has_more or len(wanted) > limit
        asked *= 8


def _tag_test(call: Call, given: Matching) -> Callable[[str], bool]:
    wanted = {f"{key}={value}" for key, value in tagging.checked(given.tags).items()}
    return cache(lambda uri: not wanted or wanted.issubset(entries.tags_of(call, uri)))
