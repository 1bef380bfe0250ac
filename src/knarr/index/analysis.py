"""Turns text into the words that are indexed and searched for."""

import re
import unicodedata
from functools import lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

# Scripts without spaces between words: Thai, Lao, Khmer, kana, Han and (for its suffixes) Hangul.
UNSPACED = re.compile(
    r"[\u0e00-\u0eff\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    r"\U00020000-\U0003134f]+"
)
_IDENTIFIERS = TextAnalyzerBuilder(
    Tokenizer.regex(r"[A-Za-z0-9]*(?:[A-Za-z0-9]_+[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2})[A-Za-z0-9_]*")
).build()
_CAMEL_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+")
_LONGEST_WORD = 130  # a SHA-512 in hexadecimal still counts
_LONGEST_IDENTIFIER = 64


def _analyzer(*stemmers: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.simple())
    for step in (Filter.remove_long(_LONGEST_WORD), Filter.lowercase(), Filter.ascii_fold()):
        builder = builder.filter(step)
    for language in stemmers:
        builder = builder.filter(Filter.stemmer(language))
    return builder.build()


_ENGLISH = _analyzer("english")
_ANY_SCRIPT = _analyzer("english", "russian", "arabic")  # each of these leaves the others' letters alone

# People ask "what did she buy?" about "I bought", and a stemmer only cuts endings.
_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
    find found, fly flew flown, forget forgot forgotten, get got gotten, give gave given, go went gone, grow grew grown,
    hear heard, hold held, keep kept, know knew known, lead led, lose lost, make made, meet met, pay paid, ride rode,
    run ran, say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept, speak spoke spoken,
    spend spent, swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    wear wore worn, win won, write wrote written, child children, man men, woman women
"""
_PLAIN_FORM = {form: plain for plain, *forms in map(_ENGLISH.analyze, _IRREGULAR_FORMS.split(",")) for form in forms}


def words(text: str) -> list[str]:
    """Stems in order, and then the other spellings of the text's identifiers."""
    analyzer = _ENGLISH
    if not text.isascii():
        text, analyzer = UNSPACED.sub(_characters_and_bigrams, unicodedata.normalize("NFKC", text)), _ANY_SCRIPT
    stems = analyzer.analyze(" ".join([text, *map(_other_spelling, _IDENTIFIERS.analyze(text))]))
    return list(map(_PLAIN_FORM.get, stems, stems))


def vocabulary(text: str) -> frozenset[str]:
    """A list of words as the index spells them."""
    return frozenset(words(text))


@lru_cache(maxsize=8192)
def _other_spelling(identifier: str) -> str:
    """`tenant_config` and `tenantConfig` both end up as tenant, config and tenantconfig."""
    if len(identifier) > _LONGEST_IDENTIFIER:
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
