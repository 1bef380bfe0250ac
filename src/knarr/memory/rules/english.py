"""Decides whether an English clause will still be true, and worth knowing, after the conversation."""

from dataclasses import replace

from knarr import dates
from knarr.memory import speech
from knarr.memory.patterns import any_of, either
from knarr.memory.rules import cues, events, facts, fragments, grammar, orders, slots
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause
from knarr.memory.rules.reading import Reading, Setting, Slot

_FILLER = any_of("""
    ok, okay, oh, and, but, also, so, nope, yes, yeah, yep, hey, hi, well, actually, btw, by the way, anyway, plus, fyi,
    thanks, sorry, wait, hmm, right(?=,), no(?=[,:]), one more thing, (?:just )?so you know, for the record, honestly,
    for (?:context|reference|background), heads[ -]up, (?:please )?note(?: that|(?=:)), personally, to be clear,
    (?:please )?(?:remember|keep in mind|bear in mind|don't forget)(?: that|(?=[:,])|(?= (?:i|my|we|our|the)\\b)),
    (?:\\w+ )?(?:correction|update|reminder|decision|rule|news|convention|policy|context)(?=[:,]), in general,
    (?:it )?turns out(?: that)?, in fact, wow, scratch that, i meant?(?=,), ps, psa, fwiw, side note, just fyi, lol, um,
    (?:like|as) i (?:said|mentioned|told you)(?: before| earlier)?, i (?:already )?told you(?: that)?, my bad, oops,
    (?:my |our |the )?(?:doctor|doc|gp|vet|physio|legal|compliance) (?:said|says|told \\w+)(?: that)?
""")
_ASKING = any_of("""
    (?:can|could|would|will|do|did|have) you, (?:can|should|could|do) (?:i|we), what, how, why, any \\w+, is there,
    please (?!don|do not|never|always), i(?: was|'m| am) (?:wondering|looking|thinking|hoping), i (?:need|want|think),
    i'd (?:like|love), then, let's, help me, give me
""")
# After a comma, most words only continue a list or a description.
_FRESH_START = any_of("i, we, my, our, the, please, don'?t, do not, never, always, from now on, keep, use")

FILLERS = either(rf"(?:{_FILLER}[\s,:!—–-]*)*")
BREAKS = either(r"; ", rf"(?:,| -| ?[—–]|,? (?:and|but|so)) (?:and |but |so )?(?={_ASKING})")
OPENINGS = either(
    r", (?=and |but |so |by the way|actually|btw)",
    rf"(?:, | (?=and |but ))(?!and i are)(?=(?:and |but )?{_FRESH_START})",
    r"(?::| --?) |[—–] ?",
)
CONDITION = cues.CONDITION
# Up to its first comma, a condition is not yet a clause.
UNFINISHED = either(r"(?:if|when|whenever) [^,;]*(?=,)")
UNREAL = either(
    any_of("""
        what if, supposing, assuming, maybe, perhaps, might, probably, i wish, kidding, not sure, apparently,
        if (?:i|we) (?:were|had), (?<!\\bi )said, says, thinks,
        told, tells, (?<!\\bi )(?<!we )wrote, claims?, according to,
        i (?:think|guess|heard|read that|wonder), (?:in|to) (?:my|the|this) (?:story|novel|scenario)
    """),
    r"^(?:say|assume) (?!i know)|^for (?:example|instance)",
    r"^(?:just )?for (?:now|today|the (?:moment|time being)),",
    r"^(?:please )?(?:don'?t|do not) .{1,80} until (?:\w+day|tomorrow|tonight|next \w+)\W*$",
)

_QUESTION_OR_TEMPLATE = either(r"\?[!\W]{0,3}$", r" \[\w+ \w+\]")
_FOR_NOW = either(
    any_of("""
        (?:for|right|just) now, at the moment, for the (?:moment|time being), this (?:time|once|one), yet,
        (?<!ever )again, temporarily, (?:above|below)(?! \\d), the following, as follows, all of a sudden, suddenly,
        for some reason, a (?:sec|moment), (?:minutes?|hours?) ago, in \\w+ (?:minutes?|second), earlier
    """)
)
_HEAD_END = either(r", (?:and|but|so|which|it|they|that)\b| (?:because|and it|and i|but|which|so i)\b| [-—–] ")
_ANOTHER_AND_I = either(r"(?:my )?\w+ and i\b")
_FRONTED = either(
    r"(?:in|on|at|for|since|as of|last|next|this|every|back|when(?:ever)?|before|after) [^,]{2,60}, ",
    r"(?:from|as of|starting) today,? ",
    r"(?:yesterday|today|tomorrow|recently|usually|normally|currently|now|these days|last \w+|next \w+),? ",
    r"(?:\w+ ){1,4}ago,? ",
    r"(?:in|on|for|at|after|since) (?:\S+ ){1,3}(?=(?:we|i) )",
)
_TIME_ONLY = either(
    any_of("now, currently, these days, recently, usually, normally, as of, from today, starting today")
)
_HERE = either(r"\b(?:this|our) (?:repo|project)")
_NAME = r"(?P<name>(?-i:[A-Z])\w+)"
_ANY_NAME = r"(?P<name>(?-i:[A-Z])\w+|(?!back|later|crazy|tomorrow|maybe|now|lazy)\w+(?=(?: please)?\W*$))"
_NAMING = either(
    rf"(?:your name (?:is|will be)|(?:i'll|i will|i'm going to|let's) (?:call|name) you|you(?:'re| are) called) {_NAME}"
)
_CALL_ME = either(rf"(?:you can |just |please )?(?:call me|address me as|everyone calls me) {_ANY_NAME}")
_CHARACTER = either(r"your (?:tone|personality|manner|style|voice) (?:should|must|is to) ")


def read(text: str, setting: Setting) -> Reading | None:
    visible = speech.unquoted(text)
    if _QUESTION_OR_TEMPLATE.search(visible) or visible.endswith(":"):
        return None
    if reading := _about_names(visible):
        return reading
    # The head is the main clause, without the reasons and remarks that follow it.
    pair = _ANOTHER_AND_I.match(visible)
    end = _HEAD_END.search(visible, pair.end() if pair else 0)
    head = visible[: end.start()] if end else visible
    fronted = match[0] if (match := _FRONTED.match(head)) else ""
    words = grammar.words_of(text[len(fronted) : len(head)])
    if not words or _FOR_NOW.search(head):
        return None
    clause = grammar.parse(fragments.completed(head[len(fronted) :], words) if setting.is_short else words)
    is_real = not cues.CONDITION.search(head)
    if clause and is_real and (reading := _event(text, head, clause, setting) or _fact(text, head, clause, setting)):
        if fronted and not reading.happened and not _TIME_ONLY.match(fronted):
            # "In tests, we use port 8080" says nothing of the port elsewhere.
            return replace(reading, slot=replace(reading.slot, topic=fronted + reading.slot.topic))
        return reading
    if reading := orders.read(text, head, words, clause, setting):
        return reading
    if not is_real or not setting.is_short:
        return None
    if clause is None and (day := events.day_noted(head, words, setting)):
        return Reading("events", Slot(f"{day} {text}"), is_general=not cues.is_about_work(words), happened=day)
    is_label = ":" in text and words[0] not in v.COMMANDS and (clause is None or clause.rest[:1] == ("by",))
    if is_label and cues.is_about_work(words) and (listed := slots.of_list(text)):
        return Reading("entities", listed)
    return None


def _about_names(text: str) -> Reading | None:
    if named := _NAMING.search(text):
        return Reading("identity", Slot("your name", named["name"].lower()), is_general=True)
    if named := _CALL_ME.match(text):
        return Reading("preferences", Slot("call me", named["name"].lower()), is_general=True)
    if _CHARACTER.match(text):
        return Reading("soul", slots.of_order(text), is_general=True)
    return None


def _event(text: str, head: str, clause: Clause, setting: Setting) -> Reading | None:
    day = events.day_of(head, clause, setting)
    if day is None:
        return None
    # "Staging moved to region west on Monday" has a date, but must still replace the old region.
    if clause.verb in v.CHANGING:
        when = dates.periods(head, setting.today)[0]
        undated = f"{head[: when.start].removesuffix('on ')} {head[when.end :]}"
        change = grammar.parse(grammar.words_of(undated))
        fact = change and _fact(undated, undated, change, setting)
        if fact and fact.slot.value not in ("yes", "no", ""):
            return replace(fact, happened=day)
    return Reading("events", Slot(f"{day} {text}"), is_general=clause.subject[0] in ("i", "my"), happened=day)


def _fact(text: str, head: str, clause: Clause, setting: Setting) -> Reading | None:
    type = facts.type_of(head, clause, setting)
    if type is None:
        return None
    slot = slots.of_statement(text, clause)
    if clause.subject == ("it",) and not slot.updates:
        return None
    is_personal = type != "entities" and clause.subject[0] in ("i", "my")
    return Reading(type, slot, is_general=is_personal and not _HERE.search(head))
