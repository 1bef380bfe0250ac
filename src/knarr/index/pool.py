"""What ranking asks of an index, and what it gets. Any index that fills a `Pool` ranks alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knarr.index.rows import term_codes
from knarr.index.scope import Scope

Array = NDArray[Any]

_SIEVE_MASK = 0x3FFF


@dataclass(frozen=True, slots=True)
class Request:
    terms: Sequence[str]
    vector: Array | None
    scope: Scope
    depth: int  # how many passages to take by words, and how many by meaning
    periods: Sequence[tuple[float, float]] = ()  # messages from these times get places of their own
    folders: Sequence[int] = ()  # and so do the passages of each of these


class Occurrences(NamedTuple):
    """Each place where a passage of the pool has a term of the request, in order."""

    passage: Array
    term: Array
    position: Array


@dataclass(frozen=True, slots=True)
class Pool:
    """The passages that are worth ranking, with their raw evidence and what is usual in their scope."""

    rows: Array
    occurrences: Occurrences
    cosine: Array  # with the request's vector; NaN where there is none
    commonness: Array  # the cosine with the scope as a whole, which is high for text that is near everything
    population: int
    rivals: Array  # how many passages of its sort the scope holds: messages, resources, or memories and skills
    cosine_mean: float
    cosine_spread: float


def occurrences(codes: Array, lengths: Array, terms: Sequence[str]) -> Occurrences:
    """`codes` holds the pool's terms, one passage after another."""
    wanted = np.fromiter(term_codes(terms), np.uint32, len(terms))
    # A table of the low bits discards nearly every word in one pass.
    sieve = np.zeros(_SIEVE_MASK + 1, np.bool_)
    sieve[wanted & _SIEVE_MASK] = True
    suspects = np.flatnonzero(sieve.take(codes & _SIEVE_MASK))
    which, term = np.nonzero(codes[suspects, None] == wanted)
    position = suspects[which]
    return Occurrences(np.searchsorted(np.cumsum(lengths), position, side="right"), term, position)
