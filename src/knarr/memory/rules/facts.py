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
    r"\w+ handed|hard of hearing|(?:\w+ )?fan of|\d'\d|\d+ ?cm",
    r"afraid of|into \w|(?:good|bad|terrible|hopeless) (?:at|with \w+s\b)",
    r"on [a-z]{3,}(?<!step)(?<!page)(?<!line)(?<!episode) [\d.]+\b",
    r"(?:on|in|part of) the \w+ (?:team|time ?zone|rota|shift)",
    r"(?:on|in) (?:utc|[cep]s?e?t|macos|a mac|linux|windows|ubuntu|arch)\b",
)
_THIS_PROJECT = either(r"(?:(?:in|on|for) )?this (?:repo|repository|project|codebase|service|team|company|app)\b")
_NO_POSSESSION = either(
    any_of("to(?! avoid), the, some, no(?! kids| car| children), enough, time, any, many, most"),
    any_of("an? (?:few|lot|bit|meeting|call|look), an? (?:\\w+ ){0,2}(?:plan|day|week|weekend|sense)"),
)
_LEADS_ON = v.DETERMINERS | v.PREPOSITIONS | v.POINTERS
_DEGREES = frozenset(("masters", "master's", "bachelor's", "phd", "degree", "undergrad", "mba"))
_NO_SUBJECT = (v.ADVERBS - {"all", "only"}) | {"no"}
_FAVOURITE = ("favorite", "favourite", "preferred", "preference")
_POINTERS = v.POINTERS - {"one"}  # "I have one sister."


def type_of(head: str, clause: Clause, setting: Setting) -> str | None:
    subject = clause.subject
    if not clause.rest:
        return "profile" if subject in (("i",), ("we",)) and clause.verb in v.HABITS else None
    if cues.TODAY.search(head) or (cues.COMPLAINT.search(head) and not cues.HABIT.search(head)):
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
    if clause.verb == "want" and is_present:
        is_of_a_kind = _is_bare_plural(rest) or (
            len(rest) > 1 and rest[0] not in _LEADS_ON and _is_bare_plural(rest[1:])
        )
        return (is_of_a_kind or rest[0] == "any") if clause.is_negative else (is_of_a_kind and "not" in rest)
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
        return _is_limit(clause)
    if tense == "progressive":
        return bool(_LASTING_ACTIVITY.match(clause.predicate))
    if (verb, tense) in (("have", "present"), ("got", "perfect")):
        return _is_possession(rest)
    if tense != "present":
        is_long = tense == "perfect" and (_DURATION.search(head) or "always" in clause.adverbs)
        is_turning_point = not v.LIFE_CHANGING.isdisjoint((verb, rest[0])) and "by" not in rest[:2]
        is_turning_point = is_turning_point or (rest[0] == "my" and not _DEGREES.isdisjoint(rest[1:2]))
        is_decision = verb in v.DECIDING and not clause.is_negative and {"try", "up", "one"}.isdisjoint(rest[:5])
        return bool(is_long and verb not in v.UNEVENTFUL) or is_turning_point or is_decision
    if verb == "be":
        return _is_trait(head, clause)
    is_habit = bool(cues.HABIT.search(head))
    if verb in v.PASSING_VERBS:
        if verb == "need":
            return (is_habit and rest[0] != "to") or (len(rest) == 1 and _is_bare_plural(rest))
        return (
            verb in ("get", "keep", "make")
            and _is_possession(rest)
            and (is_habit or _is_bare_plural(rest) or rest[0] == "my")
        )
    is_one_act = (rest[0] == "the" and cues.is_about_work(rest[:3])) or verb in v.SAME_IN_THE_PAST
    return is_habit or not is_one_act or verb in v.PEOPLE_VERBS or "usually" in clause.adverbs


def _lasts_for_us(head: str, clause: Clause) -> bool:
    verb, rest, tense = clause.verb, clause.rest, clause.tense
    if verb in v.DECIDING and rest[0] == "that" and len(rest) > 3:
        return True
    if rest[0] in _POINTERS and not _THIS_PROJECT.match(" ".join(rest)):
        return False
    if tense == "modal":
        return clause.modal == "must" or _is_limit(clause)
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
    return not is_finding and (verb in ("keep", "freeze", "accept") or verb not in v.PASSING_VERBS)


def _lasts_for_another(head: str, clause: Clause, setting: Setting) -> bool:
    subject, verb, rest = clause.subject, clause.verb, clause.rest
    if subject[-1] in v.TROUBLE or rest[0] == "nothing" or cues.is_passing_state(clause):
        return False
    if not {"i", "there", "one", "ones", "same", "sentence"}.isdisjoint(subject) or subject[0] in _NO_SUBJECT:
        return False
    if subject == ("it",):
        return True  # Only if it turns out to update something.
    is_ours = (
        subject[0].removesuffix("'s") in v.KIN
        or subject[0] == "my"
        or "our" in subject
        or bool(_THIS_PROJECT.match(head))
    )
    if not is_ours and not (setting.is_short and _is_known(head, clause, setting)):
        return False
    if clause.tense == "modal":
        return _is_duty(head, clause) or ((is_ours or setting.is_announced) and _is_limit(clause))
    if (verb, clause.tense) == ("got", "perfect"):
        return is_ours and _is_possession(rest)
    if clause.tense in ("past", "perfect"):
        if subject[-1] in v.ATTRIBUTES and "to" in rest[:2]:
            return True
        has_changed = not (v.CHANGING | v.DECIDING).isdisjoint((verb, rest[0])) and not _is_mishap(clause)
        return has_changed or (is_ours and not (v.DECIDING | v.LIFE_CHANGING).isdisjoint((verb, rest[0])))
    if clause.tense != "present":
        return is_ours and bool(_LASTING_ACTIVITY.match(clause.predicate) or _DECISION.match(clause.predicate))
    is_trend = verb in ("go", "keep") and rest[0] in ("up", "down")
    is_definition = verb == "be" and len(subject) == 1 and rest[0] in ("a", "an") and rest[-1] in v.KINDS_OF_TOOL
    if is_trend or is_definition or rest[0] in _POINTERS or _describes_the_moment(head, clause):
        return False
    if verb in ("get", "need", "keep", "want"):
        is_of_a_kind = subject[0] not in ("the", "my") or subject[-1] in v.HOUSEHOLD or bool(cues.HABIT.search(head))
        return is_of_a_kind and rest[0] != "to" and not rest[0].endswith("ing")
    if verb == "have":
        return _is_possession(rest[1:] if is_ours and rest[0] == "no" and rest[1:] else rest)
    # "The server doesn't start" reports a fault, and "The server doesn't use Redis" a fact.
    is_fault = clause.is_negative and verb not in ("use", "support", "allow", "work", "eat", "be", "accept")
    return verb not in v.PASSING_VERBS and (is_ours or setting.is_announced or subject[0] != "the" or not is_fault)


def _is_mishap(clause: Clause) -> bool:
    """As in "The job stopped working" and "The formatter changed the file"."""
    return clause.rest[0] == "working" or (clause.rest[0] == "the" and clause.verb not in ("left", "joined"))


def _is_known(head: str, clause: Clause, setting: Setting) -> bool:
    if clause.subject[0] in ("everyone", "everything", "nobody"):
        return cues.is_about_work((*clause.subject, clause.verb, *clause.rest))
    is_rule = clause.modal in ("should", "must") and len(clause.subject) <= 2 and bool(cues.SPECIFIC.search(head))
    is_near = setting.is_announced or is_rule or cues.is_particular(head, clause)
    return is_near and clause.subject[0] not in v.VAGUE_SUBJECTS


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


def _is_limit(clause: Clause) -> bool:
    if clause.modal != "can" or not (clause.is_negative or "only" in clause.adverbs):
        return False
    return clause.verb not in v.PASSING_VERBS | v.ATTEMPTS and clause.rest[0] not in ("the", "my", "anything")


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
    if _NO_POSSESSION.match(" ".join(rest)):
        return False
    return "mind" not in rest and v.TROUBLE.isdisjoint(rest[:5]) and v.MATERIAL.isdisjoint(rest[:5])


def _is_bare_plural(rest: Words) -> bool:
    return v.plain(rest[0]) != rest[0] and v.plain(rest[0]) not in v.TROUBLE
