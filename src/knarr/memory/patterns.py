"""Builds regular expressions from lists of phrases, so that the rules read as vocabulary."""

import re

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"

# Like \b, but Chinese has no spaces, so only Latin letters and digits can continue a word.
# A set that ignores case is slow to compile, and there are hundreds of these.
_WORD_EDGE = r"(?a-i:(?<!\w)|(?!\w))"
NEGATION = re.compile(r"\b(?:not?|never|without|\w+n['’]t)\b|[不别没]", re.IGNORECASE)
_STRAIGHT_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


def any_of(phrases: str) -> str:
    """A pattern for any of the comma-separated phrases, as whole words. Each may be a small pattern itself."""
    choices = re.split(r",\s+", phrases.strip().removesuffix(","))
    return f"{_WORD_EDGE}(?:{'|'.join(choices)}){_WORD_EDGE}"


def either(*patterns: str) -> re.Pattern[str]:
    """Compile alternatives, ignoring case."""
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), re.IGNORECASE)


def straighten(text: str) -> str:
    """Replace curly apostrophes. Every character keeps its position."""
    return text.translate(_STRAIGHT_APOSTROPHES)
