"""Turns text into the words that are indexed and searched for."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Scripts without spaces between words: Thai, Lao, Khmer, kana, Han and (for its suffixes) Hangul.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]+")  # fmt: skip  # noqa: E501
_IDENTIFIERS = TextAnalyzerBuilder(
    Tokenizer.regex(r"[A-Za-z0-9]*(?:[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9_]*")
).build()
_CAMEL_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_LONGEST_WORD = 130  # a SHA-512 in hexadecimal still counts

_FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can could d did didn do does
    doesn doing don during each for from had has have having he her here hers him his how i if in into is isn it its
    just ll m may me might mine my of on or our ours re s shall she should so some such t than that the their theirs
    them then there these they this those to too us ve very was wasn we were what when where which while who whom whose
    why will with would you your yours
"""


def analyzer(*, drop: str = "") -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(_LONGEST_WORD))
    builder = builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())
    if drop:
        builder = builder.filter(Filter.custom_stopword(drop.split()))
    return builder.filter(Filter.stemmer("english")).build()


_ALL_WORDS = analyzer()
_CONTENT_WORDS = analyzer(drop=_FUNCTION_WORDS)


def expand(text: str) -> str:
    """The text with what `analyzer` would miss spelled out: identifiers both whole and in parts, and bigrams."""
    if not text.isascii():
        text = _UNSPACED.sub(_characters_and_bigrams, unicodedata.normalize("NFKC", text))
    return " ".join([text, *map(_other_spelling, _IDENTIFIERS.analyze(text))])


def words(text: str) -> list[str]:
    return _ALL_WORDS.analyze(expand(text))


def query_terms(query: str) -> list[str]:
    """The distinct words of a query, without its function words unless it has no others."""
    expanded = expand(query)
    return list(dict.fromkeys(_CONTENT_WORDS.analyze(expanded) or _ALL_WORDS.analyze(expanded)))


@lru_cache(maxsize=8192)
def _other_spelling(identifier: str) -> str:
    """`tenant_config` and `tenantConfig` both end up as tenant, config and tenantconfig."""
    if len(identifier) > 64:
        return ""
    pieces = identifier.split("_")
    spellings = ["".join(pieces)] if len(pieces) > 1 else []
    for piece in pieces:
        if len(parts := _CAMEL_PART.findall(piece)) > 1:
            spellings += parts
    return " ".join(spellings)


def _characters_and_bigrams(run: re.Match[str]) -> str:
    characters = run[0]
    return " ".join(["", *characters, *map(str.__add__, characters, characters[1:]), ""])
