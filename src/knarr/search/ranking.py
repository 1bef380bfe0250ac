"""From the signals' totals to an order, and to scores that mean the same for every query."""

from dataclasses import dataclass

import numpy as np

from knarr.index.pool import Array
from knarr.index.rows import Sort
from knarr.index.traits import Trait
from knarr.search import cues, relevance, signals
from knarr.search.evidence import Evidence

# A total this far below the best has 1/e of its score.
FALLOFF = 8.0
# What each further message of one session costs, when the answer lies in several.
REPEAT_COST = 0.2
MOST_REPEATS = 4
# A later statement goes first if it is within this of the best, and has this share of the words that the best has.
LATEST_MARGIN = 1.3
LATEST_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Ranking:
    """Passages of a pool, best first."""

    evidence: Evidence
    shares: dict[str, Array]
    order: Array  # places in the pool
    scores: Array  # by place

    def shares_of(self, place: int) -> dict[str, float]:
        return {name: share for name, values in self.shares.items() if (share := round(float(values[place]), 3))}

    def best_of_each(self, limit: int, passages_each: int = 1) -> list[int]:
        """The first places, with at most so many for one file, and one for a message."""
        items, is_message = self.evidence.items.number.tolist(), self.evidence.is_message.tolist()
        taken: dict[int, int] = {}
        places: list[int] = []
        for place in self.order.tolist():
            if len(places) == limit:
                break
            taken[items[place]] = count = taken.get(items[place], 0) + 1
            if count <= (1 if is_message[place] else passages_each):
                places.append(place)
        return places


def rank(evidence: Evidence, further: dict[str, Array] | None = None) -> Ranking:
    """`further` holds shares that come from outside the pool, such as a directory's."""
    if not evidence.size:
        return Ranking(evidence, {}, np.zeros(0, np.int64), np.zeros(0))
    shares = signals.shares(evidence) | (further or {})
    totals = sum(shares.values(), np.zeros(evidence.size))
    if REPEAT_COST and evidence.has_messages and cues.WANTS_SEVERAL.search(evidence.question.text):
        shares["diversity"] = -REPEAT_COST * _repeats(evidence, totals)
        totals += shares["diversity"]
    if LATEST_MARGIN and evidence.has_messages and (lift := _latest_word(evidence, totals)) is not None:
        shares["latest_word"] = lift
        totals += lift
    order = np.argsort(-totals, kind="stable")
    scores = _chances_in_order(evidence, order) * np.exp((totals - totals[order[0]]) / FALLOFF)
    return Ranking(evidence, shares, order[np.argsort(-scores[order], kind="stable")], scores)


def _chances_in_order(evidence: Evidence, order: Array) -> Array:
    """What outranks a relevant passage of its own sort is relevant too. Across sorts, totals compare too loosely."""
    chances = relevance.chances(evidence)
    worst_first = order[::-1]
    sorts = (evidence.rows["sort"] + len(Sort) * evidence.is_form("progress"))[worst_first]
    for sort in set(sorts.tolist()):
        places = worst_first[sorts == sort]
        chances[places] = np.maximum.accumulate(chances[places])
    return chances


def _latest_word(e: Evidence, totals: Array) -> Array | None:
    """When someone answers a question in one session and again in a later one, things have probably changed."""
    question = e.question
    if question.periods or cues.WANTS_TIME.search(question.text) or cues.ABOUT_THE_PAST.search(question.text):
        return None
    best = int(np.argmax(np.where(e.is_message, totals, -np.inf)))
    is_assistant = e.has(Trait.FROM_ASSISTANT)
    says_as_much = (totals >= totals[best] - LATEST_MARGIN) & (e.shared_words >= LATEST_SHARE * e.shared_words[best])
    is_later = (e.rows["at"] > e.rows["at"][best]) & (e.rows["node"] != e.rows["node"][best])
    tells = e.is_message & ~e.has(Trait.FROM_MACHINE) & (e.has(Trait.FIRST_PERSON) | ~e.has(Trait.ASKS))
    rivals = np.flatnonzero(says_as_much & is_later & tells & (is_assistant == is_assistant[best]))
    if not len(rivals):
        return None
    last_session = rivals[e.rows["node"][rivals] == e.rows["node"][rivals[np.argmax(e.rows["at"][rivals])]]]
    latest = last_session[np.argmax(totals[last_session])]
    lift = np.zeros(e.size)
    lift[latest] = totals[best] - totals[latest] + 0.01
    return lift


def _repeats(evidence: Evidence, totals: Array) -> Array:
    """How many passages of the same session rank higher."""
    sessions = evidence.groups
    order = np.lexsort((-totals, sessions.number))
    repeats = np.empty(evidence.size)
    repeats[order] = np.arange(evidence.size) - (np.cumsum(sessions.sizes) - sessions.sizes)[sessions.number[order]]
    capped: Array = np.minimum(repeats, MOST_REPEATS) * evidence.is_message
    return capped
