"""What an index keeps of a passage: one row of numbers, and its terms."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from knarr.index import analysis, traits
from knarr.index.scope import COLUMNS, label

# A term is a word, behind a mark if it stands elsewhere than in the text.
TEXT, FILE_NAME, DEFINED, SPEAKER = FIELDS = ("", "/", "=", "@")
NO_ROW = -1


class Sort(IntEnum):
    RESOURCE = 0
    MESSAGE = 1  # and what retells messages
    CURATED = 2  # memories and skills


ROW = np.dtype(
    [
        ("id", np.int64),
        *((column, np.int64) for column in COLUMNS),
        ("at", np.float64),
        ("digest", np.int64),
        ("first_term", np.int64),
        ("terms", np.int32),
        ("message", np.int32),
        ("before", np.int32),  # the rows of the passages on either side, in its session or file
        ("after", np.int32),
        ("traits", np.uint16),
        ("sort", np.uint8),
        ("name_length", np.uint8),
        ("alive", np.bool_),
    ],
    align=True,
)


class Stored(NamedTuple):
    id: int
    owner: str
    peer: str
    kind: str
    form: str
    folder: int
    node: int
    message: int
    at: float
    digest: int
    role: str
    speaker: str
    title: str
    heading: str
    defines: str
    text: str
    follows: int | None


class Entry(NamedTuple):
    row: tuple[object, ...]
    filters: tuple[int, ...]
    terms: list[str]


def entry_of(passage: Stored, first_term: int) -> Entry:
    terms = analysis.words(f"{passage.heading}\n{passage.text}")
    if passage.message:
        found = traits.of_message(passage.text, set(terms), passage.role)
    else:
        found = traits.of_file(passage.text, passage.title)
    name = _marked(FILE_NAME, passage.title.rpartition(".")[0] or passage.title)
    terms += [*name, *_marked(DEFINED, passage.defines), *_marked(SPEAKER, passage.speaker)]

    filters = (*map(label, (passage.owner, passage.peer, passage.kind, passage.form)), passage.folder, passage.node)
    place = (first_term, len(terms), passage.message, NO_ROW, NO_ROW)
    row = (passage.id, *filters, passage.at, passage.digest, *place, found, _sort(passage), min(len(name), 255), True)
    return Entry(row, filters, terms)


def _sort(passage: Stored) -> Sort:
    if passage.kind == "resource":
        return Sort.RESOURCE
    return Sort.MESSAGE if passage.form in ("message", "progress") else Sort.CURATED


def term_codes(terms: Iterable[str]) -> Iterator[int]:
    return map(crc32, map(str.encode, terms))


@lru_cache(maxsize=1024)
def _marked(mark: str, text: str) -> tuple[str, ...]:
    return tuple(mark + word for word in dict.fromkeys(analysis.words(text))) if text else ()
