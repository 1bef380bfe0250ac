"""Restores the words that people leave out of an English note: "timezone: CET", "two kids", "moved house in May"."""

from knarr.memory.patterns import any_of, either
from knarr.memory.rules import cues, grammar
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Words

_LABELLED = either(r"(?P<label>[\w-]+(?: [\w-]+){0,2})(?::| =| ->) (?P<value>[^:]{1,60})")
_INTRODUCTION = either(r"(?P<who>(?:[\w-]+ ){1,4})here(?:,|\W*$)")
_SELF_PORTRAIT = either(
    any_of("(?:not )?(?:a )?(?:\\w+ )?fan of, \\w+[ -]handed, \\d+ years old, born (?:in|and), mother of, father of")
)
_NOT_AN_OPENING = frozenset(("color", "colour", "called", "from", "new", "head", "single", "responsible", "scared"))
_OF_ONESELF = either(
    r"(?:live (?:in|near)|work (?:at|as|from|remotely)|(?:love|hate|can not (?:stand|eat|do|drink)) \w+)\b"
)


def completed(text: str, words: Words) -> Words:
    """The words of the whole sentence that a fragment stands for. Anything else is left as it is."""
    first = words[0]
    if (labelled := _LABELLED.fullmatch(text)) and (filled := _filled(labelled["label"], labelled["value"])):
        return filled
    if (grammar.is_past(first) and first not in v.COMMANDS and first not in v.TRAITS) or _OF_ONESELF.match(
        " ".join(words)
    ):
        return ("i", *words)
    if first == "been":
        return ("i", "have", *words)
    is_trait = first in v.TRAITS - _NOT_AN_OPENING and v.AUXILIARIES.isdisjoint(words[:4])
    if (is_trait and (len(words) < 3 or words[1] in ("in", "to") or "," in text)) or _SELF_PORTRAIT.match(text):
        return ("i", "am", *words)
    if (first in v.NUMBERS or first.isdigit()) and words[1:] and v.plain(words[1]) in v.HOUSEHOLD:
        return ("i", "have", *words)
    if (introduction := _INTRODUCTION.match(text)) and len(who := grammar.words_of(introduction["who"])) > 1:
        is_role = who[-1].endswith(("er", "ist", "ant", "ent", "ian", "dev", "or")) and who[-1] not in v.TROUBLE
        if is_role and v.DETERMINERS.isdisjoint(who) and who[0] not in v.COMMANDS:
            return ("i", "am", "a", *who)
    return words


def _filled(label_text: str, value_text: str) -> Words:
    label, value = grammar.words_of(label_text), grammar.words_of(value_text)
    if not label or not value or grammar.parse(value) or label[-1] in v.CODE_IN_VIEW or label[0] in v.DETERMINERS:
        return ()
    if cues.is_about_work(label):
        return (*label, "is", *value)
    return ("my", *label, "is", *value) if v.plain(label[-1]) in v.ATTRIBUTES | v.HOUSEHOLD else ()
