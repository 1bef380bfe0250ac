"""Finds the subject, verb and tense of an English clause, by word order and endings."""

import re
from dataclasses import dataclass
from typing import Literal

from knarr.memory.patterns import straighten
from knarr.memory.rules import vocabulary as v

Tense = Literal["present", "progressive", "perfect", "past", "future", "modal"]
Words = tuple[str, ...]

_LONGEST_SUBJECT = 7
_NOT_VERBS = ("staging", "beijing", "spring", "nothing", "something", "everything", "billing", "during")
_BEFORE_OBJECT = v.DETERMINERS | v.PREPOSITIONS | {"off"}
_NO_SUBJECT = v.AUXILIARIES | v.JOINING_WORDS | v.PREPOSITIONS | {"please"}
_LINKS = v.PREPOSITIONS | v.DETERMINERS | {"and", "or", "but", "off", "out", "up", "not", "like", "than", "now"}
_WORD = re.compile(r"`[^`]+`|[^\s,;\"“”()]+")
_CONTRACTIONS = [
    (re.compile(short), long)
    for short, long in [
        (r"\bcan(?:'?t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b|(?<=\bdo)nt\b|(?<=\bdoes)nt\b", " not"),
        (r"(?<=\bi)'?m\b", " am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"'d\b", " would"),
        (r"\b(it|that|there|he|she|what|here|name|everything)'s\b", r"\1 is"),
        (r"(?<!let)'s(?= got\b| been\b)", " has"),
        (r"(?<!let)'s(?= (?:an?|the|our|my|in|on|at|not|always|allergic|called|due)\b)", " is"),
        (r"\bive\b", "i have"),
        (r"\bended up (?:picking|choosing|going with|using)\b", "chose"),
        (r"\b(?:gave|given) up(?= (?!on)\w)", "quit"),
        (r"\blet'?s\b", "let us"),
        (r"\bno longer\b", "not"),
        (r"\b(?:look|take)(s?) (?:after|care of)\b", r"maintain\1"),
    ]
]


@dataclass(frozen=True, slots=True)
class Clause:
    subject: Words
    verb: str  # "be", the plain form of a present verb, or else the word as written
    rest: Words
    tense: Tense
    adverbs: Words
    modal: str = ""

    @property
    def predicate(self) -> str:
        return " ".join((self.verb, *self.rest))

    @property
    def is_negative(self) -> bool:
        return not v.NEGATIONS.isdisjoint(self.adverbs)


def words_of(text: str) -> Words:
    text = straighten(text).lower()
    for short, long in _CONTRACTIONS:
        text = short.sub(long, text)
    return tuple(filter(None, (word.rstrip(".!?:…").strip("`'") for word in _WORD.findall(text))))


def parse(words: Words) -> Clause | None:
    """None for what is no statement: a command, a question or a fragment."""
    at = _verb_position(words)
    if at is None:
        return None
    start = at
    while start > 1 and _is_adverb(words[start - 1]):
        start -= 1
    subject, adverbs = words[:start], list(words[start:at])
    chain: list[str] = []
    while at < len(words):
        word = words[at]
        if _is_adverb(word) and (chain or at < len(words) - 1):
            adverbs.append(word)
        elif not chain or (_continues(chain[-1], word) and not (chain[1:] and chain[-1] == "do")):
            chain.append(word)
        else:
            break
        at += 1
    verb = "be" if chain[-1] in (*v.BE, "be", "been") else v.plain(chain[-1])
    modal = chain[0] if chain[0] in v.MODALS else ""
    return Clause(subject, verb, words[at:], _tense(chain), tuple(adverbs), modal)


def is_past(word: str) -> bool:
    return word in v.IRREGULAR_PAST or (word.endswith("ed") and len(word) > 3 and not word.endswith(("need", "feed")))


def _is_adverb(word: str) -> bool:
    return word in v.ADVERBS or word.endswith(("ally", "ously", "arly", "ntly", "tely", "rely", "vely", "ctly"))


def _verb_position(words: Words) -> int | None:
    if len(words) < 2 or words[0] in _NO_SUBJECT:
        return None
    if words[0] in v.ADVERBS and words[1] in v.COMMANDS | v.LASTING_VERBS | v.ADVERBS:
        return None
    if words[0] in ("i", "we", "it", "you", "he", "she", "they"):
        return next((at for at in range(1, len(words)) if not _is_adverb(words[at])), None)
    if words[1:3] == ("and", "i") or words[2:4] == ("and", "i"):
        return next((at for at in range(words.index("i") + 1, len(words)) if not _is_adverb(words[at])), None)
    is_command = words[0] in v.COMMANDS
    if is_command and (words[0] not in v.WORK_NOUNS or words[1] in v.DETERMINERS | v.POINTERS):
        return None
    is_gerund = words[0].endswith("ing") and words[0] not in _NOT_VERBS and words[0] not in v.WORK_NOUNS
    if is_gerund and words[1] not in v.BE:
        return None
    guess = None
    for at in range(1, min(len(words), _LONGEST_SUBJECT + 1)):
        word, before = words[at], words[at - 1]
        if word in v.JOINING_WORDS or (word in ("i", "we", "you", "that") and before != "of"):
            break
        if word == "to" and (guess or words[0] not in ("my", "our")):
            break
        if word in v.AUXILIARIES:
            return guess if guess and at - guess > 2 else at
        if guess is None and before not in v.DETERMINERS | v.PREPOSITIONS and _could_be_verb(words, at):
            guess = at
    return guess


def _could_be_verb(words: Words, at: int) -> bool:
    word, before, after = words[at], words[at - 1], words[at + 1 : at + 2]
    if before.endswith("'s") or word in v.ADVERBS:
        return False
    if is_past(word):
        return True
    verb = v.plain(word)
    is_known = verb in v.LASTING_VERBS or verb in v.PASSING_VERBS
    if verb == word:
        is_plural = v.plain(before) != before or before in ("prs", "apis", "urls", "people", "data", "children")
        # After a plural, whatever takes an object is a verb: "Invoices round to the cent."
        takes_object = bool(after) and after[0] in _BEFORE_OBJECT and word not in _LINKS
        if is_plural and takes_object and not word.endswith("ing"):
            return True
        return is_known and (is_plural or before in v.ADVERBS or "and" in words[:at])
    if not after or (verb in v.WORK_NOUNS and after[0] in v.LASTING_VERBS):
        return False  # "The unit tests run..."
    if is_known or after[0] in v.AUXILIARIES or v.plain(after[0]) in v.LASTING_VERBS | v.PASSING_VERBS:
        return is_known
    return after[0] in v.ARTICLES or (verb not in v.WORK_NOUNS and after[0] != "of")


def _continues(helper: str, word: str) -> bool:
    if helper in v.MODALS or helper in ("do", "does", "did"):
        return word not in v.DETERMINERS
    if helper in v.HAVE:
        return is_past(word) or word in v.PARTICIPLES
    return helper in (*v.BE, "be", "been") and word.endswith("ing") and len(word) > 4 and word not in _NOT_VERBS


def _tense(chain: list[str]) -> Tense:
    first = chain[0]
    if first in v.MODALS:
        return "future" if first in ("will", "shall") else "modal"
    if first in ("have", "has") and len(chain) > 1:
        return "perfect"
    if first in ("was", "were") or (is_past(first) and first not in ("read", "put", "set", "split")):
        return "past"
    return "progressive" if first in v.BE and len(chain) > 1 else "present"
