"""Tells a lasting English statement from a passing one, and gives the type of memory that it makes."""

from knarr.memory.patterns import any_of, either
from knarr.memory.rules import cues, grammar
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words
from knarr.memory.rules.reading import Setting

_DURATION = either(any_of("for (?:\\S+ ){1,4}(?:years?|months?|decades?), since (?:\\d{4}|i was|\\w+ \\d{4}|college)"))
_LASTING_ACTIVITY = either(
    any_of("""
        learning(?! a lot| more| about), studying, majoring, training for, living, raising, renting, pursuing,
        expecting a, recovering from, working (?:as|at|for|remotely), doing (?:a|my) (?:phd|master), saving (?:up )?for,
        building an?
    """)
)
_DECISION = either(
    any_of("""
        go(?:ing)? with, stick(?:ing)? (?:with|to), standardi[sz]\\w+, switching, dropping, migrating, keeping,
        moving (?:to|from|off|away), went with
    """)
)
_TRAIT = either(
    r"(?:more of )?an? (?!bit|little|tad|mess|idiot|lot|few|hurry)",
    r"\d+(?: years? old| and|$)|in my (?:\w+ )?(?:\w+ties|\d0s|year)|in charge",
    r"afraid of|into \w|(?:good|bad|terrible) at|on [a-z]{3,}(?<!step)(?<!page)(?<!line)(?<!episode) [\d.]+\b",
    r"(?:on|in|part of) the \w+ (?:team|time ?zone)|(?:on|in) (?:utc|[cep]s?e?t|macos|linux|windows|ubuntu|arch)\b",
)
_THIS_PROJECT = either(r"(?:(?:in|on|for) )?this (?:repo|repository|project|codebase|service|team|company|app)\b")
_FAVOURITE = ("favorite", "favourite", "preferred", "preference")
_POINTERS = v.POINTERS - {"one"}  # "I have one sister."


def type_of(head: str, clause: Clause, setting: Setting) -> str | None:
    subject = clause.subject
    if not clause.rest or cues.TODAY.search(head) or (cues.COMPLAINT.search(head) and not cues.HABIT.search(head)):
        return None
    if subject == ("i",):
        if _is_liking(head, clause):
            return "preferences"
        return "profile" if _lasts_for_me(head, clause) else None
    if subject == ("we",) or subject[-2:] == ("and", "i"):
        is_own = setting.is_short or cues.is_about_work(clause.rest) or clause.tense != "present"
        return "entities" if is_own and _lasts_for_us(head, clause) else None
    if not _lasts_for_another(head, clause, setting):
        return None
    if clause.tense == "modal" or (subject[0] == "my" and any(word in _FAVOURITE for word in subject)):
        return "preferences"
    return "profile" if subject[0] == "my" and not cues.is_about_work(subject) else "entities"


def _is_liking(head: str, clause: Clause) -> bool:
    rest = clause.rest
    if clause.tense == "perfect":
        return clause.verb in ("liked", "loved", "enjoyed", "hated", "preferred") and rest[0] not in _POINTERS
    is_present = clause.tense == "present" or (clause.modal == "can" and clause.is_negative)
    if clause.verb == "find" and is_present:
        return rest[0] not in v.DETERMINERS | v.POINTERS and rest[0] != "myself"
    if clause.verb == "want" and is_present and clause.is_negative:
        return _is_bare_plural(rest) or rest[0] == "any"
    if clause.verb not in v.LIKING or not is_present or "idea" in rest[:3]:
        return False
    if rest[:2] == ("it", "when") or rest[0] == "when":
        return True
    if not _POINTERS.isdisjoint(rest[:2]) or rest[0] in v.JOINING_WORDS or rest[0] == "both":
        return False
    is_in_view = rest[0] == "the" or not {"your", "this", "these", "you"}.isdisjoint(rest[:4])
    return not is_in_view or "over" in rest or bool(cues.HABIT.search(head))


def _lasts_for_me(head: str, clause: Clause) -> bool:
    verb, rest, tense = clause.verb, clause.rest, clause.tense
    if rest[0] in _POINTERS or rest[0] in v.JOINING_WORDS or verb in v.LIKING or tense == "future":
        return False
    if tense == "modal":
        return clause.modal == "can" and clause.is_negative and verb in v.ABILITIES
    if tense == "progressive":
        return bool(_LASTING_ACTIVITY.match(clause.predicate))
    if (verb, tense) in (("have", "present"), ("got", "perfect")):
        return _is_possession(rest)
    if tense != "present":
        is_long = tense == "perfect" and (_DURATION.search(head) or "always" in clause.adverbs)
        is_turning_point = not v.LIFE_CHANGING.isdisjoint((verb, rest[0])) and "by" not in rest[:2]
        is_decision = verb in v.DECIDING and not clause.is_negative and {"try", "up"}.isdisjoint(rest[:5])
        return bool(is_long and verb not in v.UNEVENTFUL) or is_turning_point or is_decision
    if verb == "be":
        return _is_trait(head, clause)
    is_habit = bool(cues.HABIT.search(head))
    if verb in v.PASSING_VERBS:
        return (
            verb in ("get", "keep", "make")
            and _is_possession(rest)
            and (is_habit or _is_bare_plural(rest) or rest[0] == "my")
        )
    is_one_act = rest[0] == "the" or verb in v.SAME_IN_THE_PAST
    return is_habit or not is_one_act or verb in v.PEOPLE_VERBS or "usually" in clause.adverbs


def _lasts_for_us(head: str, clause: Clause) -> bool:
    verb, rest, tense = clause.verb, clause.rest, clause.tense
    if rest[0] in _POINTERS and not _THIS_PROJECT.match(" ".join(rest)):
        return False
    if tense == "modal":
        return clause.modal == "must" or (clause.modal == "can" and "only" in clause.adverbs)
    if _DECISION.match(clause.predicate):
        return True
    if tense in ("past", "perfect"):
        is_owned = (verb, tense) == ("got", "perfect") and _is_possession(rest)
        is_turning_point = verb in v.DECIDING or verb in v.CHANGING or rest[0] == "married"
        return is_turning_point or is_owned or bool(_DURATION.search(head))
    if tense != "present":
        return verb in ("use", "using") and bool(cues.SPECIFIC.search(head))
    if verb == "be":
        return _is_trait(head, clause)
    if cues.HABIT.search(head) and verb not in v.PASSING_VERBS:
        return True
    if verb == "have":
        return _is_possession(rest)
    is_finding = clause.is_negative and rest[0] == "the"  # "We don't test the retry path."
    return not is_finding and (verb == "keep" or verb not in v.PASSING_VERBS)


def _lasts_for_another(head: str, clause: Clause, setting: Setting) -> bool:
    subject, verb, rest = clause.subject, clause.verb, clause.rest
    if subject[-1] in v.TROUBLE or rest[0] == "nothing" or cues.is_passing_state(clause):
        return False
    if not {"i", "there", "ones", "same", "sentence"}.isdisjoint(subject) or subject[0] in v.ADVERBS - {"all", "only"}:
        return False
    if subject == ("it",):
        return True  # Only if it turns out to update something.
    is_ours = subject[0] in v.KIN or subject[0] == "my" or "our" in subject or bool(_THIS_PROJECT.match(head))
    if not is_ours and not (setting.is_short and _is_known(head, clause)):
        return False
    if clause.tense == "modal":
        return _is_duty(head, clause)
    if clause.tense in ("past", "perfect"):
        has_changed = not (v.CHANGING | v.DECIDING).isdisjoint((verb, rest[0])) and rest[0] not in ("working", "the")
        return has_changed or rest[0] == "born" or (is_ours and verb in v.DECIDING)
    if clause.tense != "present":
        return is_ours and bool(_LASTING_ACTIVITY.match(clause.predicate) or _DECISION.match(clause.predicate))
    is_trend = verb in ("go", "keep") and rest[0] in ("up", "down")
    is_definition = verb == "be" and len(subject) == 1 and rest[0] in ("a", "an") and rest[-1] in v.KINDS_OF_TOOL
    if is_trend or is_definition or rest[0] in _POINTERS or _describes_the_moment(head, clause):
        return False
    if verb in ("get", "need", "keep", "want"):
        is_of_a_kind = subject[0] not in ("the", "my") or bool(cues.HABIT.search(head))
        return is_of_a_kind and rest[0] != "to" and not rest[0].endswith("ing")
    if verb == "have":
        return _is_possession(rest)
    # "The server doesn't start" reports a fault, and "The server doesn't use Redis" a fact.
    is_fault = clause.is_negative and verb not in ("use", "support", "allow", "work", "eat", "be", "accept")
    return verb not in v.PASSING_VERBS and (is_ours or not is_fault)


def _is_known(head: str, clause: Clause) -> bool:
    if clause.subject[0] in ("everyone", "everything", "nobody"):
        return cues.is_about_work((*clause.subject, *clause.rest))
    return clause.subject[0] not in v.VAGUE_SUBJECTS and cues.is_particular(head, clause)


def _is_duty(head: str, clause: Clause) -> bool:
    subject = clause.subject
    if clause.modal == "should":
        is_of_a_kind = v.plain(subject[-1]) != subject[-1] and subject[0] not in ("the", "my")
        return is_of_a_kind or subject[0] == "all" or bool(cues.HABIT.search(head))
    return clause.modal == "must" or (clause.modal in ("can", "may") and "only" in (subject[0], *clause.adverbs))


def _describes_the_moment(head: str, clause: Clause) -> bool:
    """Whether this is a remark on the work in view, and not on how things are arranged."""
    subject, rest = clause.subject, clause.rest
    if subject[0] not in ("the", "my") or not cues.is_about_work(subject) or cues.is_arrangement(clause):
        return False
    if (cues.HABIT.search(head) and not clause.is_negative) or subject[-1] in v.ATTRIBUTES:
        return False
    if subject[-1] in v.CODE_IN_VIEW and len(subject) == 2:
        is_participle = grammar.is_past(rest[0]) or rest[0] in v.PARTICIPLES
        return rest[0] != "in" and not (is_participle and not v.PREPOSITIONS.isdisjoint(rest[1:3]))
    is_one_quality = clause.verb == "be" and len(rest) == 1 and rest[0].isalpha()
    return is_one_quality and subject[-1] != "branch" and not cues.SPECIFIC.search(head)


def _is_trait(head: str, clause: Clause) -> bool:
    """Most adjectives after "I am" name a mood. Nouns, names and numbers say what someone is."""
    if _TRAIT.match(" ".join(clause.rest)):
        return True
    if cues.is_passing_state(clause):
        return False
    first = clause.rest[0]
    is_name = first.isalpha() and len(first) > 1 and f" {first.capitalize()}" in head
    is_place = first == "in" and len(clause.rest) == 2 and f" {clause.rest[1].capitalize()}" in head
    is_post = first == "the" and cues.is_about_work(clause.rest)
    return is_name or is_place or is_post or first in v.TRAITS or "-" in first


def _is_possession(rest: Words) -> bool:
    if rest[0] in ("to", "the", "some", "no", "enough", "time", "any", "many", "most") or rest[:2] in (
        ("a", "few"),
        ("a", "lot"),
    ):
        return False
    return "mind" not in rest and v.TROUBLE.isdisjoint(rest[:5]) and v.MATERIAL.isdisjoint(rest[:5])


def _is_bare_plural(rest: Words) -> bool:
    return v.plain(rest[0]) != rest[0] and v.plain(rest[0]) not in v.TROUBLE
