"""A query, read against what an index holds: its terms and their weights, its speakers and its dates."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise

import numpy as np

from knarr import dates
from knarr.index import analysis
from knarr.index.pool import Array
from knarr.index.rows import FIELDS, SPEAKER
from knarr.search import cues

MOST_TERMS = 48
# A very long query is read at both ends: what is pasted in between says least about what is wanted.
READ_CHARACTERS = 4000
EMBEDDED_CHARACTERS = 1000

_IDENTIFIER = re.compile(
    r"\b(?=\w*(?:[^\W_]_+[^\W_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2})|\w+\()\w{2,64}\b|(?<=`)\w+(?=`)", re.ASCII
)
_NAME = re.compile(r"\b([^\W\d]{2,})(['’]s)?")


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    words: list[str]
    rarity: Array  # each word's inverse document frequency
    word_sizes: Array  # 1, or less for the characters and bigrams that stand in for words
    is_known: Array  # whether any passage has it
    names_speaker: Array
    identifiers: Array  # whether it is written as a name in code, or is the whole query
    pairs: list[tuple[int, int]]  # words that stand next to each other
    terms: list[str]  # the words in each field, as far as the index has them
    term_places: Array  # for each term, its field * len(words) + its word
    to_embed: str
    periods: list[tuple[float, float, bool]]  # from, until, and whether the year was given
    in_another_language: bool


def read(query: str, now: datetime, frequency: Callable[[str], int], passages: int) -> Question:
    text = _ends(query, READ_CHARACTERS)
    every_word = analysis.words(cues.without_particles(text)) or analysis.words(text)
    sequence = [word for word in every_word if word not in cues.FUNCTION_WORDS] or every_word
    counts = {word: [frequency(field + word) for field in FIELDS] for word in dict.fromkeys(sequence)}
    words = list(counts)
    if len(words) > MOST_TERMS:
        words = sorted(words, key=lambda word: max(counts[word]) or passages)[:MOST_TERMS]

    table = np.array([counts[word] for word in words], np.float32).reshape(-1, len(FIELDS)).T
    in_text, as_speaker = table[0], table[FIELDS.index(SPEAKER)]
    most = np.where(in_text > 0, in_text, table.max(axis=0, initial=0))
    # "Support" may be a speaker's name and a subject too. It is a name where it is at least half as common as one.
    names_speaker = (as_speaker > 0) & (2 * as_speaker >= in_text) & np.array([len(word) > 1 for word in words], bool)
    speakers = {word for word, is_name in zip(words, names_speaker, strict=True) if is_name}

    identifiers = {word for name in _IDENTIFIER.findall(text) for word in analysis.words(name.replace("_", ""))[:1]}
    place = {word: number for number, word in enumerate(words)}
    term_places = np.flatnonzero(table.ravel())
    return Question(
        text=text,
        words=words,
        rarity=np.log1p((passages - most + 0.5) / (most + 0.5)),
        word_sizes=np.array([len(word) ** 2 / 6 if analysis.UNSPACED.match(word) else 1 for word in words]),
        is_known=most > 0,
        names_speaker=names_speaker,
        identifiers=np.array([word in identifiers or len(every_word) == len(words) == 1 for word in words], bool),
        pairs=[(place[a], place[b]) for a, b in pairwise(sequence) if a != b and a in place and b in place],
        terms=[FIELDS[at // len(words)] + words[at % len(words)] for at in term_places.tolist()],
        term_places=term_places,
        to_embed=_in_first_person(_ends(text, EMBEDDED_CHARACTERS), speakers),
        periods=[_timestamps(period, now) for period in dates.periods(text, now.date())],
        in_another_language=cues.is_another_language(every_word),
    )


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} {text[-length // 2 :]}"


def _in_first_person(text: str, speakers: set[str]) -> str:
    """Ana never says "Ana's dog". She says "my dog", and her name in a vector only draws it to greetings."""

    def spoken(name: re.Match[str]) -> str:
        is_speaker = not speakers.isdisjoint(analysis.words(name[1])[:1]) and not analysis.UNSPACED.match(name[1])
        return ("my" if name[2] else "I") if is_speaker else name[0]

    return re.sub(r"\bI (?=I\b|my\b)", "", _NAME.sub(spoken, text)) if speakers else text


def _timestamps(period: dates.Period, now: datetime) -> tuple[float, float, bool]:
    first, last = (datetime.combine(day, time(), now.tzinfo) for day in (period.first, period.last))
    return first.timestamp(), (last + timedelta(days=1)).timestamp(), period.has_year
