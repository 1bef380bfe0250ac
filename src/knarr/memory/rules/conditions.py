"""Tells an English rule with a condition, "If I paste a trace, name the cause", from a guess or a step of one job.

The condition must be able to come true again and again, and what depends on it must be an order or a custom.
"""

from knarr.memory.patterns import any_of, either
from knarr.memory.rules import cues, grammar
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Words

_LINK = any_of("(?<!as )if, when(?:ever)?, (?:any|every|each) ?time, unless, before, after")
_LEADING = either(rf"{_LINK} (?P<condition>[^,]+)(?:, (?P<order>.+))?")
_TRAILING = either(rf"(?P<order>.+?),? {_LINK} (?P<condition>[^,]+)")
_COURTESY_OR_THIS_JOB = either(
    any_of("""
        can, could, would, will, were, had, was, did, done, finish\\w*, ready, still, again, mind, possible, necessary,
        needed, chance, (?:have|got|get) (?:the )?(?:time|a (?:sec|second|minute|moment)), questions, back,
        you (?:want|like|wish|need|must|do$|start$|go$|begin$|continue$|know), this, these, that
    """)
)
_SOFTENERS = frozenset(("please", "just", "then", "always", "never", "do", "not", "first", "only", "also"))
_ANYONE = frozenset(("a", "an", "any", "anything", "anyone", "something", "someone", "somebody", "in", "there"))
_NO_COMMAND = v.AUXILIARIES | v.DETERMINERS | v.VAGUE_SUBJECTS | v.JOINING_WORDS | v.PREPOSITIONS | {"i", "we", "let"}


def is_rule(text: str) -> bool:
    parts = _LEADING.fullmatch(text) or _TRAILING.fullmatch(text)
    if not parts:
        return False
    condition, order = grammar.words_of(parts["condition"]), grammar.words_of(parts["order"] or "")
    if not order:
        at = _order_position(condition)
        condition, order = condition[:at], condition[at:]
    if parts.re is _TRAILING and not (_has_known_verb(order) and {"the", "this", "that", "it"}.isdisjoint(order[:3])):
        return False
    return _recurs(condition, text) and _is_order(order) and not cues.COMPLAINT.search(" ".join(order))


def _order_position(words: Words) -> int:
    """Where the order begins when no comma shows it."""
    leads_on = v.DETERMINERS | v.PREPOSITIONS | v.AUXILIARIES | {"i", "you", "we", "not", "and", "or"}
    starts = v.COMMANDS | _SOFTENERS | {"we"}
    found = (
        at
        for at in range(2, len(words) - 1)
        if (words[at] in starts or (at > 2 and words[at + 1] in ("the", "it", "me") and words[at] not in leads_on))
        and words[at - 1] not in leads_on
    )
    return next(found, len(words))


def _recurs(condition: Words, text: str) -> bool:
    if not condition or _COURTESY_OR_THIS_JOB.search(" ".join(condition)):
        return False
    first = condition[0]
    if first in ("i", "we", "you"):
        is_in_view = not {"it", "them"}.isdisjoint(condition[:3])
        return len(condition) > 1 and not is_in_view and not grammar.is_past(condition[1])
    if first == "the":
        return bool(cues.HABIT.search(text) or cues.THRESHOLD.search(text))
    is_of_a_kind = first in _ANYONE or first.endswith("ing") or v.plain(first) != first
    return first in ("unsure", "uncertain", "asked") or (is_of_a_kind and "the" not in condition[:2])


def _is_order(order: Words) -> bool:
    if order[:1] in (("i",), ("we",), ("you",)):
        clause = grammar.parse(order)
        if clause is None or clause.subject == ("i",):
            return clause is not None and clause.verb in ("want", "like", "prefer", "expect") and "to" not in order[:3]
        is_custom = clause.subject == ("we",) and clause.tense == "present" and clause.verb not in v.PASSING_VERBS
        return is_custom or clause.modal in ("should", "must")
    verb = _verb(order)
    if verb in v.COMMANDS or order[:3] == ("let", "me", "know"):
        return verb != "try"
    is_inflected = v.plain(verb) != verb or grammar.is_past(verb) or verb.endswith("ing")
    is_statement = order[1:2] != ("it",) and grammar.parse(order[:4]) is not None
    return verb.isalpha() and verb not in _NO_COMMAND and not is_inflected and not is_statement


def _has_known_verb(order: Words) -> bool:
    return _verb(order) in v.COMMANDS


def _verb(order: Words) -> str:
    return next((word for word in order if word not in _SOFTENERS), "")
