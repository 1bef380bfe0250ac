"""Signs in an English clause that orders, events and facts all depend on."""

import re

from knarr.memory import speech
from knarr.memory.patterns import any_of, either
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words

TODAY = either(any_of("(?<!from )(?<!as of )(?<!starting )today, tonight, this (?:morning|afternoon|evening)"))
HABIT = either(
    any_of("""
        always, never, whenever, every, each, by default, from now on, going forward, in (?:the )?future, any ?time,
        from here on, (?:mon|tues|wednes|thurs|fri|satur|sun|week)days, weekends, daily, weekly, monthly, nightly,
        as a rule, at all times, when (?:you|i|\\w+ing), before \\w+ing, for all, in all, everywhere, unless i,
        (?:once|twice|times) an? (?:day|week|month|year), (?:most|on) (?:days|mornings|evenings|nights), annually,
        on purpose, by design, deliberately, intentionally, from today, as of today, starting today, in general
    """)
)
COMPLAINT = either(
    any_of("""
        fail\\w*, crash\\w*, hangs?, throws?, broke\\w*, not work\\w*, times? out, timed out, errors? out, forever, lol,
        too \\w+, a (?:bit|little)(?! of), kind of, so (?:much|slow|long),
        twice(?! an? | daily| weekly), [45]0\\d(?! \\w), wrong, off by,
        ugh
    """)
)
CONDITION = either(r"(?<!as )(?<!even )\bif\b")
THRESHOLD = either(r"\b(?:over|under|above|below|than|exceeds?) \W?\d")
# A name, a number or a piece of code.
SPECIFIC = re.compile(rf"(?<=\s)[A-Z]\w|\d|{speech.HIDDEN_CODE}|\w[_/]\w|\w\.[a-z]")


def is_about_work(words: Words) -> bool:
    return any(v.plain(word.removesuffix("'s")) in v.WORK_NOUNS for word in words)


def is_passing_state(clause: Clause) -> bool:
    if clause.verb not in ("be", "look", "work", "run") or "favo" in " ".join(clause.subject):
        return False
    described = [word for word in clause.rest[:3] if word not in v.ARTICLES and word not in v.ADVERBS]
    return bool(described) and described[0] in v.PASSING_STATES and described[1:2] != ["of"]


def is_particular(head: str, clause: Clause) -> bool:
    """About the user's surroundings, and not about the world at large."""
    subject, verb, rest = clause.subject, clause.verb, clause.rest
    if is_about_work(subject) or not {"my", "our", "us"}.isdisjoint(rest):
        return True
    is_name = len(subject) <= 2 and subject[0] not in v.DETERMINERS
    if is_name and (is_about_work(rest) or HABIT.search(head)):
        return True
    acts_on_something_known = verb != "be" and clause.tense == "present" and rest[:1] == ("the",) and "of" not in rest
    if len(subject) == 1 and (verb in v.PEOPLE_VERBS or "leave" in rest[:3] or acts_on_something_known):
        return v.plain(subject[0]) == subject[0]
    is_definite = subject[0] == "the" and len(subject) <= 3 and "of" not in subject
    if is_definite and (HABIT.search(head) or any(v.plain(word.rstrip("'")) in v.HOUSEHOLD for word in subject)):
        return True
    is_specific = bool(SPECIFIC.search(head))
    if is_arrangement(clause):
        return is_definite or is_specific
    is_description = verb == "be" and rest[:1] in (("a",), ("an",))  # "The Louvre is a museum."
    return is_specific and ((is_definite and not is_description) or is_about_work(rest))


def is_arrangement(clause: Clause) -> bool:
    return clause.verb in v.ARRANGING or (clause.verb == "be" and not v.ARRANGED.isdisjoint(clause.rest[:1]))
