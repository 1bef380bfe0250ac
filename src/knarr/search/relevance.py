"""The chance that a passage is about a question at all.

Ranking only compares passages with each other, and some passage always comes first. This weighs each one's evidence
in absolute terms, against what luck gives in a store of that size. It is a logistic model, fitted on questions that a
store can answer and questions that it cannot, in stores of one passage and more.
"""

import numpy as np

from knarr.index.pool import Array
from knarr.search import cues
from knarr.search.evidence import Evidence

WITH_VECTORS = {
    "base": -2.62,
    "cosine": 30.0,
    "every word": 3.0,
    "words matched": 1.72,
    "a speaker is named": 4.63,
    "a party is meant": 3.55,
    "rivals": -4.08,
}
WORDS_ALONE = {
    "base": -1.49,
    "coverage": 6.61,
    "every word": 3.0,
    "words matched": 5.62,
    "a speaker is named": 6.18,
    "a party is meant": 2.07,
    "rivals": -3.04,
}


def chances(e: Evidence) -> Array:
    measures = measures_of(e)
    by_meaning, by_words = (
        sum(w * measures[name] for name, w in model.items()) for model in (WITH_VECTORS, WORDS_ALONE)
    )
    chance: Array = 1 / (1 + np.exp(-(e.trust * by_meaning + (1 - e.trust) * by_words)))
    return chance


def measures_of(e: Evidence) -> dict[str, Array | float]:
    question = e.question
    is_subject = ~question.names_speaker
    asks_about_a_party = cues.ABOUT_THE_USER.search(question.text) or cues.ABOUT_THE_ASSISTANT.search(question.text)
    return {
        "base": 1.0,
        "cosine": np.nan_to_num(e.pool.cosine),
        "coverage": e.coverage,
        "every word": e.coverage > 0.999,
        "words matched": np.log1p((question.word_sizes * is_subject) @ e.present),
        "a speaker is named": e.is_message * float(question.names_speaker.any()),
        "a party is meant": e.is_form("message") * float(bool(asks_about_a_party)),
        "rivals": np.sqrt(np.log1p(e.pool.rivals)),  # how the luckiest of so many grows
    }
