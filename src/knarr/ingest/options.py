"""What a caller can ask of an `add`. A watch stores these, and repeats them."""

import re
from dataclasses import dataclass

from knarr import checks
from knarr.errors import Invalid
from knarr.ingest import limits

# No option, and nothing that git would read as a range, a pattern or a refspec.
_REF = re.compile(r"\w[^\x00-\x20\x7f~^:?*\[\\]*")


@dataclass(frozen=True, slots=True)
class Options:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ref: str | None = None
    crawl: bool = False
    max_pages: int = limits.DEFAULT_PAGES
    # A server's caller must not reach, through the server, what only the server can reach.
    remote_caller: bool = False


def checked(include: object, exclude: object, ref: object, crawl: bool, max_pages: object) -> Options:
    if ref is not None:
        ref = checks.text("ref", ref, longest=255)
        if not _REF.fullmatch(ref):
            raise Invalid(f"ref must name a branch, a tag or a commit, not {ref!r}.")
    if max_pages is not None and not crawl:
        raise Invalid("max_pages bounds a crawl. Add crawl=True (--crawl).")
    pages = checks.number("max_pages", limits.DEFAULT_PAGES if max_pages is None else max_pages, 1, limits.MAX_PAGES)
    return Options(_patterns("include", include), _patterns("exclude", exclude), ref, bool(crawl), pages)


def _patterns(name: str, given: object) -> tuple[str, ...]:
    patterns = tuple(checks.text(name, each, longest=1000) for each in checks.one_or_many(given))
    for pattern in patterns:
        if not is_pattern(pattern):
            raise Invalid(f"{name} takes patterns as in a .gitignore, such as *.md or build/, not {pattern!r}.")
    return patterns


def is_pattern(line: str) -> bool:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
