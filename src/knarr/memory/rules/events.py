"""Finds the day on which an English clause says that something happened, or is planned."""

from datetime import date

from knarr import dates
from knarr.memory.patterns import either
from knarr.memory.rules import cues
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words, words_of
from knarr.memory.rules.reading import Setting, day_named

_PLACES_IN_TIME = frozenset(("on", "in", "off", "out", "away", "at", "due"))
_STEPS_OF_A_JOB = ("tried", "ran", "did", "saw", "changed", "fixed", "got")
_LONGEST_ENTRY = 9  # words
_NO_ENTRY = (
    (v.COMMANDS - {"release", "review"}) | v.AUXILIARIES | v.PREPOSITIONS | v.JOINING_WORDS | v.PASSING_STATES
) | {"same", "until", "till", "not", "more", "catch"}
# In "I got the shoes that I'll wear in June" and "I sorted the photos from last month", the date is not the event's.
_ANOTHERS_DATE = either(r",? (?:who|that (?:i|we)|where) ?\b| from (?=last |yesterday)")
# "I cleaned them on Monday" means nothing once the conversation is gone.
_SAYS_NOTHING = either(r"^(?:\S+ ){1,4}(?<!the )(?:it|them|him|there)\b")


def day_of(head: str, clause: Clause, setting: Setting) -> date | None:
    subject, verb, rest = clause.subject, clause.verb, clause.rest
    if subject[0] in v.VAGUE_SUBJECTS or clause.is_negative or not _is_occurrence(head, clause):
        return None
    if subject[0] not in ("i", "my", "we", "our") and not (setting.is_short and cues.is_particular(head, clause)):
        return None
    is_of_this_job = clause.tense == "future" or verb in _STEPS_OF_A_JOB
    in_view = v.POINTERS | {"the"} if is_of_this_job else {"this", "that"}
    if not in_view.isdisjoint(rest[:1]) or not v.TROUBLE.isdisjoint(rest[:3]):
        return None
    is_ahead = clause.tense not in ("past", "perfect") and verb not in v.SAME_IN_THE_PAST
    # Most of what people do today is the work in hand, or lunch.
    if cues.TODAY.search(head) and (is_ahead or (v.LIFE_CHANGING | v.MILESTONES).isdisjoint((verb, *rest[:1]))):
        return None
    if _SAYS_NOTHING.search(clause.predicate):
        return None
    return day_named(_ANOTHERS_DATE.split(head, maxsplit=1)[0], setting.today, is_ahead=is_ahead)


def day_noted(head: str, words: Words, setting: Setting) -> date | None:
    """The day of an entry without a verb, as in a calendar: "Dentist on March 12"."""
    found = dates.periods(head, setting.today)
    if not found or cues.TODAY.search(head) or len(words) > _LONGEST_ENTRY:
        return None
    what = words_of(head[: found[0].start])
    if not what or what[0] in _NO_ENTRY or not (v.POINTERS | v.TROUBLE | {"the", "i", "me"}).isdisjoint(what):
        return None
    is_one_day = found[0].first == found[0].last
    return day_named(head, setting.today, is_ahead=True) if is_one_day else None


def _is_occurrence(head: str, clause: Clause) -> bool:
    """Not a thought, a mood, a habit or a possibility."""
    verb, tense = clause.verb, clause.tense
    if tense == "modal" or verb in v.UNEVENTFUL or verb in v.PASSING_VERBS:
        return False
    if verb in ("going", "planning") and not {"try", "make", "check", "use", "give"}.isdisjoint(clause.rest[:2]):
        return False  # Mostly a polite answer to a suggestion.
    is_mood = verb == "be" and tense == "present" and clause.subject == ("i",)
    if (is_mood or cues.is_passing_state(clause)) and _PLACES_IN_TIME.isdisjoint(clause.rest[:1]):
        return False
    if tense == "perfect":
        return verb != "be" and not verb.endswith("ing")
    if tense == "present":
        is_standing = cues.HABIT.search(head) or v.plain(clause.subject[-1]) in v.ATTRIBUTES
        return (verb in v.SCHEDULING or verb in v.SAME_IN_THE_PAST) and not is_standing
    return True
