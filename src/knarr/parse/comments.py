"""Take the words out of comments and docstrings."""

import re
import textwrap

from knarr.parse.leads import LEAD_REACH, first_paragraph, is_legal_notice

_COMMENT = re.compile(r"\s*(/\*.*?\*/|(?:(?://|#(?![a-z\[!])|--)[^\n]*(?:\n|\Z))+)", re.DOTALL)
_PROLOGUE = re.compile(r"(?:#!.*\n|<\?php\s)*")
_MARKERS = re.compile(r"^[ \t]*(?:/\*+!?|\*+(?!/)|//[/!]?|#+|--+)[ \t]*|\*+/|</?summary>", re.MULTILINE)
# Lines meant for tools, and rows of dashes.
_DIRECTIVE = re.compile(
    r"^(?:-\*-|(?:coding|vim|type|mypy|ruff|pylint|flake8|pyright|fmt|go|frozen_string_literal):|eslint|noqa|\+build"
    r"|@\w|<(?:param|returns|reference)|[-=*#/]{4}).*",
    re.MULTILINE,
)
_DOCSTRING = re.compile(r"[rRuU]?(\"\"\"|''')(.*?)(?:\1|\Z)", re.DOTALL)


def comment_text(comment: str) -> str:
    return _DIRECTIVE.sub("", _MARKERS.sub("", comment))


def docstring_text(literal: str) -> str:
    match = _DOCSTRING.match(literal)
    if match is None:
        return ""
    first_line, _, rest = match[2].partition("\n")
    return f"{first_line.strip()}\n{textwrap.dedent(rest)}"


def header_comment(source: str) -> str:
    """Give the first paragraph of the comments that open a file, passing over its licence."""
    prologue = _PROLOGUE.match(source)
    position = prologue.end() if prologue else 0
    while match := _COMMENT.match(source, position, LEAD_REACH):
        if not is_legal_notice(match[1]) and (lead := first_paragraph(comment_text(match[1]))):
            return lead
        position = match.end()
    return ""
