"""Each reason to rank one passage above another, and the one table of their weights.

A signal gives a value for every passage of the pool, or None when it has nothing to say about this question.
"""

from collections.abc import Callable

import numpy as np

from knarr.index.pool import Array
from knarr.index.rows import DEFINED, FIELDS, FILE_NAME, SPEAKER
from knarr.index.traits import Trait
from knarr.search import cues
from knarr.search.evidence import TINY, Evidence

Signal = Callable[[Evidence], Array | None]

DAY = 86400
YEAR = 365.25 * DAY
PHRASE_GAP = 3
USUAL_MESSAGE_WORDS = 40


# Any passage


def meaning(e: Evidence) -> Array:
    return e.closeness


def commonness(e: Evidence) -> Array:
    """Some text is near every question, so its nearness says less."""
    common = np.where(e.has_vector, e.pool.commonness, 0)
    above_usual: Array = (common - common.sum() / (e.has_vector.sum() + TINY)) * e.trust * (10 * e.confidence)
    return above_usual


def words(e: Evidence) -> Array:
    return e.as_far_as_words_count(e.bm25 / e.best_bm25)


def coverage(e: Evidence) -> Array:
    """Having every word of the question once beats having one of them often."""
    return e.as_far_as_words_count(e.shared_words)


def only_match(e: Evidence) -> Array | None:
    """When just one or two passages have all the words, the caller is probably quoting."""
    complete = e.coverage > 0.999
    return complete * e.word_trust / complete.sum() if complete.any() else None


def phrase(e: Evidence) -> Array | None:
    """Words that stand together in the question stand together in the passage."""
    if not e.question.pairs:
        return None
    found = e.pool.occurrences
    word = e.question.term_places[found.term]
    worth = np.zeros((len(FIELDS) * len(e.shares),) * 2, np.float32)
    first, second = np.array(e.question.pairs).T
    worth[first, second] = np.minimum(e.shares[first], e.shares[second])

    values = worth[word[:-1], word[1:]]
    near = (found.position[1:] - found.position[:-1] <= PHRASE_GAP) & (found.passage[1:] == found.passage[:-1])
    at = np.flatnonzero(near & (values > 0))
    once_each = np.zeros((len(e.shares), e.size), np.float32)
    once_each[word[at], found.passage[at]] = values[at]
    total: Array = once_each.sum(axis=0) * e.word_trust
    return total


def recency(e: Evidence) -> Array:
    """Only a tie-break. It goes by order, since a minute's lead can matter as much as a year's."""
    rank: Array = np.searchsorted(np.sort(e.rows["at"]), e.rows["at"]) / e.size
    return rank


def form(e: Evidence) -> Array:
    """Levels the signals that only messages or only files get, and holds back what merely repeats a conversation."""
    level: Array = MESSAGE_LEVEL * e.is_message + RETELLING_LEVEL * e.is_form("progress")
    level += MACHINE_LEVEL * e.has(Trait.FROM_MACHINE)
    return level


# Files


def file_name(e: Evidence) -> Array:
    """The share of the file's name that the question says."""
    share: Array = e.counts[FIELDS.index(FILE_NAME)].sum(axis=0) / np.maximum(e.rows["name_length"], 1)
    return share


def folder_name(e: Evidence) -> Array | None:
    asked = set(e.question.words)
    named = {folder: len(asked & names) / len(asked) for folder, names in e.folder_words.items() if asked & names}
    return np.array([named.get(folder, 0) for folder in e.rows["folder"].tolist()]) if named else None


def definition(e: Evidence) -> Array | None:
    """Someone who types a name wants its definition before its uses."""
    if not e.question.identifiers.any():
        return None
    defines: Array = e.question.identifiers @ e.counts[FIELDS.index(DEFINED)] / e.question.identifiers.sum()
    return defines


def whole_file(e: Evidence) -> Array:
    """A file that is about the subject throughout beats one that mentions it."""
    files = e.groups
    mean = files.total(e.closeness) / files.sizes
    weight = np.exp(e.first_impression)
    rest = np.log(files.total(weight) / files.best(weight))
    return _off_messages(e, (mean + rest)[files.number] - e.closeness)


def file_coverage(e: Evidence) -> Array:
    """The rest of the file has the words that this passage lacks."""
    return _off_messages(e, (e.group_coverage - e.shared_words) * e.word_trust)


def side_file(e: Evidence) -> Array:
    """Tests and changelogs repeat the words of the code, and nobody wrote a generated file to be read."""
    unwanted = cues.SIDE_FOLDERS.difference(e.question.words)
    is_side = e.has(Trait.GENERATED)
    if cues.ABOUT_CHANGES.isdisjoint(e.question.words):
        is_side = is_side | e.has(Trait.CHANGELOG)
    if cues.ABOUT_TESTS.isdisjoint(e.question.words):
        is_side = is_side | e.has(Trait.TEST)
    else:
        unwanted -= cues.ABOUT_TESTS
    if folders := [folder for folder, names in e.folder_words.items() if names & unwanted]:
        is_side = is_side | ((e.rows["folder"][:, None] == folders).any(axis=1) & e.is_form("code"))
    return is_side


# Messages


def session(e: Evidence) -> Array:
    """The conversation as a whole is about the question: it has its words, and a message that matches well."""
    best = e.groups.best(e.first_impression)[e.groups.number]
    return _on_messages(e, e.group_coverage + best / 3)


def neighbours(e: Evidence) -> Array:
    """A subject runs over several turns. Two turns back is usually the same speaker, who need not repeat the words."""
    lent: Array = e.words_lent(-2) + 0.22 * e.closeness_lent(-2) + 0.16 * e.closeness_lent(1)
    return lent


def answer(e: Evidence) -> Array:
    """The message before asks what the caller is asking, so this one is the answer."""
    was_asked = e.neighbour(e.items.best(e.has(Trait.ASKS)), -1)
    lent: Array = was_asked * (e.words_lent(-1) + 0.06 * e.closeness_lent(-1))
    return lent


def speaker(e: Evidence) -> Array | None:
    if not e.question.names_speaker.any():
        return None
    return _against_other_messages(e, e.question.names_speaker @ e.counts[FIELDS.index(SPEAKER)] > 0)


def role(e: Evidence) -> Array | None:
    """ "What did you recommend?" wants the assistant's words, and "what did I buy?" the user's."""
    if cues.ABOUT_THE_ASSISTANT.search(e.question.text):
        return _against_other_messages(e, e.has(Trait.FROM_ASSISTANT))
    if cues.ABOUT_THE_USER.search(e.question.text):
        return _against_other_messages(e, ~e.has(Trait.FROM_ASSISTANT))
    return None


def date(e: Evidence) -> Array | None:
    """Said in the period that the question names, or soon after: people tell of things later, seldom earlier."""
    if not e.question.periods:
        return None
    nearness = np.zeros(e.size)
    for first, last, has_year in e.question.periods:
        at = e.rows["at"] if has_year else e.rows["at"] + np.round((first - e.rows["at"]) / YEAR) * YEAR
        early, late = np.maximum(first - at, 0), np.maximum(at - last, 0)
        nearness = np.maximum(nearness, np.exp(-early / (2 * DAY) - late / (7 * DAY)))
    return _against_other_messages(e, nearness)


def kind_of_answer(e: Evidence) -> Array | None:
    """ "When…?" wants a message that tells a time, and "how many…?" one with a number."""
    if cues.WANTS_TIME.search(e.question.text):
        return _against_other_messages(e, e.has(Trait.TELLS_TIME))
    if cues.WANTS_NUMBER.search(e.question.text):
        return _against_other_messages(e, e.has(Trait.HAS_NUMBER)) * 0.4
    return None


def substance(e: Evidence) -> Array:
    """Facts are in messages that tell rather than ask, in the first person, with a time, and at some length."""
    length = np.log(np.minimum(e.rows["terms"] + 2, 2 * USUAL_MESSAGE_WORDS) / USUAL_MESSAGE_WORDS)
    tells = 0.8 * e.has(Trait.FIRST_PERSON) + 0.6 * e.has(Trait.TELLS_TIME) - 0.6 * e.has(Trait.ASKS)
    return _on_messages(e, length + tells)


def opening(e: Evidence) -> Array:
    """A conversation's first message brings the news, or sets the task."""
    is_first: Array = e.rows["message"] == 1
    return is_first


MESSAGE_LEVEL, RETELLING_LEVEL, MACHINE_LEVEL = -2.2, -2.0, -1.5

FOR_ALL: dict[Signal, float] = {
    meaning: 0.5,
    commonness: -0.18,
    words: 0.9,
    coverage: 1.5,
    only_match: 1.2,
    phrase: 1.2,
    recency: 0.03,
    form: 1.0,
}
FOR_FILES: dict[Signal, float] = {
    file_name: 1.3,
    folder_name: 2.0,
    definition: 3.0,
    whole_file: 0.25,
    file_coverage: 1.0,
    side_file: -1.5,
}
FOR_MESSAGES: dict[Signal, float] = {
    session: 1.4,
    neighbours: 0.9,
    answer: 1.7,
    speaker: 2.5,
    role: 3.0,
    date: 4.4,
    kind_of_answer: 2.0,
    substance: 0.55,
    opening: 1.1,
}


def shares(e: Evidence) -> dict[str, Array]:
    """What each signal adds to each passage's total."""
    weights = FOR_ALL | (FOR_FILES if e.has_files else {}) | (FOR_MESSAGES if e.has_messages else {})
    values = ((signal, weight, signal(e)) for signal, weight in weights.items() if weight)
    return {signal.__name__: weight * value for signal, weight, value in values if value is not None}


def _on_messages(e: Evidence, values: Array) -> Array:
    return values * e.is_message if e.has_files else values


def _off_messages(e: Evidence, values: Array) -> Array:
    return values * ~e.is_message if e.has_messages else values


def _against_other_messages(e: Evidence, values: Array) -> Array:
    """Mostly a cost to the messages that fail the test, since passing it is no reason to outrank a document."""
    values = _on_messages(e, values.astype(np.float32))
    return _on_messages(e, values - 0.75 * values.max())
