"""Decides whether an English clause will still be true, and worth knowing, after the conversation."""

import re

from knarr.memory import speech
from knarr.memory.instructions import instructions_in
from knarr.memory.patterns import any_of, either
from knarr.memory.rules import grammar, slots
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words
from knarr.memory.rules.reading import Reading, Setting, Slot, day_named

_FILLER = any_of("""
    ok, okay, oh, and, but, also, so, nope, yes, yeah, yep, hey, hi, well, actually, btw, by the way, anyway, plus, fyi,
    thanks, sorry, wait, hmm, right(?=,), no(?=[,:]), one more thing, (?:just )?so you know, for the record, honestly,
    for (?:context|reference|background), heads[ -]up, (?:please )?note(?: that|(?=:)), personally, to be clear,
    (?:please )?(?:remember|keep in mind|bear in mind|don't forget)(?: that|(?=[:,])|(?= (?:i|my|we|our)\\b)),
    (?:\\w+ )?(?:correction|update|reminder|decision|rule|news|convention|policy|context)(?=[:,]), in general, turns out
""")
FILLERS = either(rf"(?:{_FILLER}[\s,:!—–-]*)*")
_ASKING = any_of("""
    (?:can|could|would|will|do|did|have) you, (?:can|should|could|do) (?:i|we), what, how, why, any \\w+, is there,
    please (?!don|do not|never|always), i(?: was|'m| am) (?:wondering|looking|thinking|hoping), i (?:need|want|think),
    i'd (?:like|love), then, let's, help me, give me
""")
BREAKS = either(r"; ", rf"(?:,| -| ?[—–]|,? (?:and|but|so)) (?:and |but |so )?(?={_ASKING})")
# After a comma, most words only continue a list or a description.
_FRESH_START = any_of("i, we, my, our, the, please, don'?t, do not, never, always, from now on, keep, use")
OPENINGS = either(rf", (?={_FILLER}|{_FRESH_START})", r"(?::| --?) |[—–] ?", r" (?=(?:and|but) (?:i|we|my|our|please|don'?t|never|always)\b)")
UNREAL = either(
    any_of("""
        what if, suppose, supposing, imagine, pretend, hypothetically, assum(?:e|ing), let's say, maybe, perhaps, might,
        probably, (?<!as )if (?!you\\b|i (?:ask|say)\\b)\\w+, i wish, kidding, said, says, thinks, told, tells, wrote, claims?, according to,
        i (?:think|guess|heard|read that|wonder), not sure, apparently, in (?:my|the|this) (?:story|novel|scenario)
    """),
    r"^say ",
)
_QUESTION = either(r"\?[!\W]{0,3}$")
_FOR_NOW = either(
    any_of("""
        (?:for|right|just) now, at the moment, for the (?:moment|time being), this (?:time|once|one), yet, again,
        temporarily, so far today, (?:above|below)(?! \\d), the following, as follows, all of a sudden, suddenly,
        for some reason, (?:a|one) (?:sec|second|minute|moment), (?:minutes?|hours?) ago, in \\w+ minutes, earlier
    """)
)
_SOON = either(any_of("today, tonight, this (?:morning|afternoon|evening)"))
_HEAD_END = either(r", (?:and|but|so|which|it|they|that)\b| (?:because|and it|and i|but|which|so i)\b| [-—–] ")
_FRONTED = either(
    r"(?:(?:in|on|at|for|since|as of|last|next|this|every|back|when(?:ever)?|before|after|if you|if i) [^,]{2,60}, )",
    r"(?:yesterday|today|tomorrow|recently|usually|normally|currently|now|these days|last \w+|next \w+),? ",
    r"(?:\w+ ){1,4}ago,? ",
    r"(?:in|on|for|at) (?:\S+ ){1,3}(?=(?:we|i) )",
)
_TIME_ONLY = either(any_of("now, currently, these days, recently, usually, normally, as of"))
_HABIT = either(
    any_of("""
        always, never, whenever, every, each, by default, from now on, going forward, in (?:the )?future, any ?time,
        from here on, (?:mon|tues|wednes|thurs|fri|satur|sun|week)days, weekends, daily, weekly, monthly, nightly,
        as a rule, at all times, when (?:you|i|\\w+ing), before \\w+ing, for all, in all, everywhere, unless i
    """)
)
_DURATION = either(any_of("for (?:\\S+ ){1,4}(?:years?|months?|decades?), since (?:\\d{4}|i was|\\w+ \\d{4}|college)"))
_REPLIES = either(
    any_of("""
        answers?, answering, repl(?:y|ies), responses?, respond, explanations?, explain, emojis?, bullet\\w*, tone,
        concise, brief(?:ly)?, terse, verbose, jargon, apologi\\w+, preambles?, metric, celsius, (?:to|with|call) me,
        spelling, disclaimers?, small talk, pleasantries
    """)
)
_MANNER = either(
    r"(?:answer|reply|respond|speak|talk)(?: to me)?(?: only| more)? (?:\w+ly|in \w+(?: \w+)?|with \w+ \w+s)\W*$",
    r"(?:be|stay) (?:more |less )?(?:brief|concise|terse|direct|blunt|formal|casual|verbose)\b",
    r"keep (?:your |all |the )?(?:answers|replies|responses|explanations|things) ",
    r"(?:no|skip the|cut the) (?:emojis?|preambles?|apologies|small talk|disclaimers|pleasantries|jargon)",
)
_NAMING = either(
    r"(?:your name is|your name will be|i(?:'ll| will|'m going to) call you|you(?:'re| are) (?:called|named)"
    r"|(?:let's|i'll) name you) (?P<name>(?-i:[A-Z])\w+)"
)
_CALL_ME = either(r"(?:you can |just |please )?(?:call me|address me as|everyone calls me) (?P<name>(?-i:[A-Z])\w+)")
_CHARACTER = either(r"your (?:tone|personality|manner|style|voice) (?:should|must|is to) ")
_PORT = either(r"port \d+\W*$")
_PROPER = re.compile(rf"(?<=\s)[A-Z]\w|\d|{speech.HIDDEN_CODE}|\w[_/]\w|\w\.[a-z]")
_TROUBLED = either(
    any_of("""
        fail\\w*, crash\\w*, hangs?, throws?, broke\\w*, not work\\w*, times? out, timed out, errors? out, forever,
        too (?:\\w+), a (?:bit|little)(?! of), kind of, so (?:much|slow|long), twice as, [45]0\\d(?! \\w), wrong, off by
    """)
)
_LASTING_ACTIVITY = either(
    r"(?:learning(?! a lot| more| about)|studying|majoring|training for|living|raising|renting|pursuing|expecting a|recovering from"
    r"|working (?:as|at|for|remotely)|doing (?:a|my) (?:phd|master)|saving (?:up )?for|building an?|allergic)\b"
)
_DECISION = either(r"(?:going with|go with|sticking (?:with|to)|stick (?:with|to)|standardi[sz]\w+|switching|dropping"
                   r"|migrating|moving (?:to|from|off|away))\b")  # fmt: skip
_NOT_SUBJECTS = v.POINTERS | {"his", "her", "their", "its", "a", "an", "some", "many", "most"}
_NOT_SUBJECTS |= {"everything", "nothing", "something", "someone", "people", "life", "nobody", "none"}


def read(text: str, setting: Setting) -> Reading | None:
    visible = speech.unquoted(text)
    if _QUESTION.search(visible) or visible.endswith(":"):
        return None
    if reading := _about_names(visible):
        return reading
    head = _HEAD_END.split(visible, maxsplit=1)[0]
    fronted = _FRONTED.match(head)
    start = fronted.end() if fronted else 0
    words = grammar.words_of(text[start : len(head)])
    if not words or _FOR_NOW.search(head):
        return None
    if grammar.is_past(words[0]) and words[0] not in v.COMMANDS and setting.is_short and text[0].isupper():
        words = ("i", *words)  # As in a diary: "Moved house last week."
    clause = grammar.parse(words)
    if clause and (reading := _statement(text, head, clause, setting)):
        # What was set before the subject, as in "In tests, we use SQLite", limits the statement.
        is_limited = start and not reading.happened and not _TIME_ONLY.match(text)
        topic = f"{text[:start]} {reading.slot.topic}" if is_limited else reading.slot.topic
        slot = Slot(topic, reading.slot.value, reading.slot.items, reading.slot.updates)
        return Reading(reading.type, slot, reading.is_general, reading.happened)
    if _is_order(text, head, words, clause, setting):
        is_general = bool(_REPLIES.search(head)) and not re.search(r"\b(?:here|repo|project)\b", head)
        return Reading("preferences", slots.of_order(text), is_general)
    if setting.is_short and _is_about_work(words) and ":" in text and (listed := slots.of_list(text)):
        return None if words[0] in v.COMMANDS or (clause and clause.rest[:1] != ("by",)) else Reading("entities", listed)
    return None


def _about_names(text: str) -> Reading | None:
    if named := _NAMING.search(text):
        return Reading("identity", Slot("your name", named["name"].lower()), is_general=True)
    if named := _CALL_ME.match(text):
        return Reading("preferences", Slot("call me", named["name"].lower()), is_general=True)
    if _CHARACTER.match(text):
        return Reading("soul", slots.of_order(text), is_general=True)
    return None


def _is_order(text: str, head: str, words: Words, clause: Clause | None, setting: Setting) -> bool:
    """A command stands when it names a habit, or when its object is a kind of thing and not one in view."""
    if next(instructions_in(text), None) == text:
        return setting.is_short or bool(_HABIT.search(head)) or _is_about_work(words)
    words = words[1:] if words[0] == "please" else words
    if not setting.is_short or len(words) < 2 or _SOON.search(head):
        return False
    if _MANNER.match(" ".join(words)) or _PORT.match(head):
        return True
    is_report = clause and clause.subject[0] not in ("you", "i", "we")
    if _FOR_GOOD.search(head) and not is_report and not _TROUBLED.search(head) and not (clause and clause.tense == "past"):
        return True
    if _CONTRAST.match(head) or _BAN.match(head):
        return _is_about_work(words) and v.POINTERS.isdisjoint(words) and "the" not in words
    if clause:
        if clause.subject == ("i",) and clause.modal == "would" and clause.verb in ("rather", "prefer"):
            return {"it", "this", "that", "one"}.isdisjoint(clause.rest[:3])
        is_wish = clause.subject == ("i",) and clause.verb in ("want", "like", "need", "expect", "rather")
        is_duty = clause.subject == ("you",) and clause.modal in ("should", "must")
        return (is_wish or is_duty) and bool(_HABIT.search(head)) and not {"to", "this", "that"} & set(clause.rest[:1])
    is_ban = words[:2] == ("do", "not")
    verb, *rest = words[2:] if is_ban and words[2:] else words
    if not {"this", "that", "these", "those", "it", "them"}.isdisjoint(rest[:3]) and "you" not in rest:
        return False
    is_one_job = "the" in rest[:2] and re.search(r"\b(?:when|if|after|before) you(?:'re| are| can| get| finish)", head)
    if verb in v.COMMANDS and _STANDING.search(head) and not is_one_job:
        return _is_about_work(words) or bool(_REPLIES.search(head) or _SURELY_STANDING.search(head))
    if verb in ("make", "ensure") and not {"every", "all", "always", "never"}.isdisjoint(rest[:3]):
        return not {"the", "pass", "passes"} & set(rest) and _is_about_work(words)
    if not rest or rest[0] in v.DETERMINERS - {"all"}:
        return False
    if verb in ("use", "prefer", "avoid", "indent", "stick"):
        return "to" not in rest[1:] and not {"this", "that", "the", "here"} & set(rest) and len(rest) < 10
    is_generic = any(v.plain(word) != word and v.plain(word) in v.WORK_NOUNS for word in rest[:3])
    return is_generic and verb in _CONVENTION_VERBS and "the" not in rest[:3] and "for" not in rest


_STANDING = either(
    any_of("""
        always, whenever, every time, any ?time, by default, from now on, going forward, from here on, everywhere,
        (?:when|before|after|if) you, (?:when|before|after) (?:i|\\w+ing), (?:before|after|in|for) (?:every|each|any), unless i, without asking
    """)
)
_FOR_GOOD = either(
    any_of("from now on, going forward, from here on, (?:everything|anything) you \\w+, all (?:of )?your \\w+"),
    r", always\W*$",
)
_SURELY_STANDING = either(any_of("from now on, going forward, by default, whenever, every time, when (?:i ask|you)"))
_CONTRAST = either(r"\S+(?: \S+)?, (?:not|never) \S+(?: \S+)?$")
_BAN = either(r"no (?:\S+ ){1,3}(?:in|on|to|without|after) \S")
_CONVENTION_VERBS = ("keep", "name", "prefix", "wrap", "sort", "put", "format", "write", "pin", "limit", "store", "sign")


def _statement(text: str, head: str, clause: Clause, setting: Setting) -> Reading | None:
    if event := _event(text, head, clause, setting):
        return event
    if _SOON.search(head) or (_TROUBLED.search(head) and not _HABIT.search(head)):
        return None
    if clause.subject == ("i",):
        type = _about_me(head, clause)
    elif clause.subject == ("we",) or clause.subject[-2:] == ("and", "i"):
        type = "entities" if _is_about_us(head, clause) else None
    else:
        type = _about_another(head, clause, setting)
    if type is None:
        return None
    slot = slots.of_statement(text, clause)
    if clause.subject == ("it",) and not slot.updates:
        return None
    is_personal = type == "profile" or (type == "preferences" and clause.subject[0] in ("i", "my"))
    return Reading(type, slot, is_general=is_personal and not re.search(r"\b(?:this|our) (?:repo|project)", head))


def _event(text: str, head: str, clause: Clause, setting: Setting) -> Reading | None:
    subject, verb = clause.subject, clause.verb
    is_personal = subject[0] in ("i", "my")
    is_known = is_personal or subject[0] in ("we", "our") or (setting.is_short and _is_particular(head, clause))
    if not is_known or subject[0] in _NOT_SUBJECTS or clause.tense == "modal" or clause.is_negative:
        return None
    if verb in v.UNEVENTFUL_PAST or verb in v.PASSING_VERBS - {"got"} or verb in _MUSING:
        return None
    if _is_passing(clause) and clause.rest[:1] not in _AWAY:
        return None
    is_ahead = clause.tense not in ("past", "perfect")
    if verb in ("going", "planning") and not {"try", "make", "check", "use", "give"}.isdisjoint(clause.rest[:2]):
        return None  # Mostly a polite answer to a suggestion.
    if verb in ("set", "put", "read") and clause.tense == "present" and not _HABIT.search(head):
        is_ahead = False
    elif clause.tense == "perfect" and (verb == "be" or verb.endswith("ing")):
        return None
    elif clause.tense == "present" and (
        verb not in _SCHEDULING or _HABIT.search(head) or v.plain(subject[-1]) in v.ATTRIBUTES
    ):
        return None
    if verb == "be" and is_ahead and subject == ("i",) and clause.rest[:1] not in _AWAY:
        return None
    if _SOON.search(head) and (is_ahead or not v.LIFE_CHANGING.union(_MILESTONES) & {verb, *clause.rest[:1]}):
        return None
    day = day_named(head, setting.today, is_ahead=is_ahead)
    is_of_this_job = clause.tense == "future" or verb in ("tried", "ran", "did", "saw", "changed", "fixed", "got")
    in_view = {*v.POINTERS, *v.TROUBLE, "the"} if is_of_this_job else {"this", "that"}
    if day is None or not in_view.isdisjoint(clause.rest[:1]) or not v.TROUBLE.isdisjoint(clause.rest[:3]):
        return None
    slot = Slot(f"{day} {text}")
    return Reading("events", slot, is_general=is_personal, happened=day)


_AWAY = [(word,) for word in ("on", "in", "off", "out", "away", "at", "due")]
_MUSING = ("thinking", "wondering", "looking", "trying", "hoping", "considering", "feeling", "getting", "wanting")
_SCHEDULING = ("be", "have", "start", "begin", "end", "leave", "fly", "move", "expire", "go", "launch", "ship", "turn")
_MILESTONES = (
    *("bought", "signed", "launched", "shipped", "released", "started", "finished", "attended", "won", "went", "met"),
    *("visited", "passed", "completed", "decided", "hired", "accepted", "sold", "received", "booked", "migrated"),
)


def _about_me(head: str, clause: Clause) -> str | None:
    verb, rest = clause.verb, clause.rest
    if not rest or rest[0] in v.POINTERS - {"one"} or rest[0] in v.JOINING_WORDS - {"when"}:
        return "preferences" if verb in v.LIKING and rest[:2] == ("it", "when") else None
    if clause.tense == "modal":
        can_never = clause.modal == "can" and clause.is_negative
        return "profile" if can_never and verb in ("eat", "stand", "drink", "drive", "swim", "have", "digest") else None
    if clause.tense == "progressive":
        return "profile" if _LASTING_ACTIVITY.match(" ".join((verb, *rest))) else None
    if clause.tense in ("past", "perfect"):
        if verb == "got" and clause.tense == "perfect":
            return "profile" if _is_possession(rest) else None
        is_lifelong = _DURATION.search(head) or ("always" in clause.adverbs and verb != "wondered")
        if verb in ("liked", "loved", "enjoyed", "hated", "preferred") and clause.tense == "perfect":
            return "preferences"
        is_lasting = clause.tense == "perfect" and is_lifelong and verb not in _MUSING
        is_turning_point = not v.LIFE_CHANGING.isdisjoint((verb, rest[0])) and "by" not in rest[:2]
        is_decided = verb in v.DECIDING and not clause.is_negative and "try" not in rest[:5]
        return "profile" if is_lasting or is_turning_point or is_decided else None
    if clause.tense != "present":
        return None
    if verb in v.LIKING:
        if "idea" in rest[:3]:
            return None
        is_in_view = rest[0] == "the" or not {"your", "this", "these", "you"}.isdisjoint(rest[:4])
        return None if is_in_view and not _HABIT.search(head) and "over" not in rest else "preferences"
    if verb == "be":
        return "profile" if _is_trait(head, clause) else None
    if verb == "have":
        return "profile" if _is_possession(rest) else None
    if verb in v.PASSING_VERBS:
        return "profile" if verb in ("get", "keep", "make") and _HABIT.search(head) and _is_possession(rest) else None
    return "profile" if (rest[0] != "the" and verb not in ("set", "put")) or _HABIT.search(head) or verb in ("lead", "manage", "play", "own") else None


def _is_trait(head: str, clause: Clause) -> bool:
    """Most adjectives after "I am" name a mood. Nouns, names and numbers say what someone is."""
    said = " ".join(clause.rest)
    if _TRAIT.match(said):
        return True
    if _is_passing(clause):
        return False
    first = clause.rest[0]
    is_name = first.isalpha() and len(first) > 1 and f" {first.capitalize()}" in head
    return is_name or first in v.TRAITS or "-" in first or (first == "the" and _is_about_work(clause.rest))


_TRAIT = either(
    r"(?:more of )?an? (?!bit|little|tad|mess|idiot|lot|few|hurry)",
    r"\d+(?: years? old| and|$)|in my (?:\w+ )?(?:\w+ties|\d0s|year)|in charge|afraid of|into \w",
    r"(?:on|in|part of) the \w+ (?:team|time ?zone)|(?:on|in) (?:utc|[cep]s?e?t|macos|linux|windows|ubuntu|arch)\b",
)


def _is_possession(rest: Words) -> bool:
    if rest[0] in ("to", "the", "some", "no", "enough", "time", "any") or rest[:2] in (("a", "few"), ("a", "lot")):
        return False
    in_hand = ("list", "file", "function", "table", "text", "script", "array", "string", "dataframe", "code", "csv")
    return v.TROUBLE.isdisjoint(rest[:4]) and set(in_hand).isdisjoint(rest[:4])


def _is_about_us(head: str, clause: Clause) -> bool:
    verb, rest = clause.verb, clause.rest
    if not rest or (rest[0] in v.POINTERS - {"one"} and rest[1:2] not in (("repo",), ("project",))):
        return False
    if _DECISION.match(" ".join((verb, *rest))):
        return clause.tense != "modal"
    if clause.tense in ("past", "perfect"):
        return verb in v.DECIDING or verb in v.CHANGING or verb == "went" == rest[0] or bool(_DURATION.search(head))
    if clause.tense == "modal":
        return clause.modal == "must" or (clause.modal == "can" and "only" in clause.adverbs)
    if clause.tense != "present":
        return verb in ("use", "using") and bool(_PROPER.search(head))
    if verb == "be":
        return _is_trait(head, clause)
    if verb == "have":
        return _is_possession(rest) or bool(_HABIT.search(head))
    if clause.is_negative and rest[0] == "the" and not _HABIT.search(head):
        return False  # "We don't test the retry path" is a finding.
    return verb not in v.PASSING_VERBS - {"keep"}


def _about_another(head: str, clause: Clause, setting: Setting) -> str | None:
    subject, verb, rest = clause.subject, clause.verb, clause.rest
    is_ours = subject[0] in ("my", "our") or "our" in subject or subject[:2] in _THIS_PROJECT
    if not rest or subject[-1] in v.TROUBLE or rest[0] == "nothing" or _is_passing(clause):
        return None
    if subject == ("it",):
        return "entities"  # Only if it turns out to update something.
    is_ours = is_ours or subject[0] in v.KIN
    if subject[0] in ("everyone", "everything", "nobody") and _is_about_work((*subject, *rest)) and setting.is_short:
        is_ours = True
    is_ours = is_ours or (setting.is_short and bool(_IN_THIS_PROJECT.match(head)) and subject[0] not in v.POINTERS)
    if not is_ours and (subject[0] in _NOT_SUBJECTS or not setting.is_short or not _is_particular(head, clause)):
        return None
    if clause.tense == "modal":
        is_generic = v.plain(subject[-1]) != subject[-1] and subject[0] not in ("the", "my")
        is_rule = clause.modal == "must" or (clause.modal == "should" and (is_generic or _HABIT.search(head)))
        is_rule = is_rule or (clause.modal in ("can", "may") and "only" in (subject[0], *clause.adverbs))
        return "preferences" if is_rule else None
    if clause.tense in ("past", "perfect"):
        is_lasting = not (v.CHANGING | v.DECIDING).isdisjoint((verb, rest[0])) and rest[0] not in ("working", "the")
        is_lasting = is_lasting or (verb in v.DECIDING and is_ours)
    elif clause.tense == "present":
        is_usual = verb in ("get", "need", "keep", "want") and not rest[0].endswith("ing") and rest[0] != "to"
        is_usual = is_usual and (subject[0] not in ("the", "my") or bool(_HABIT.search(head)))
        is_lasting = (verb not in v.PASSING_VERBS or is_usual) and (verb != "have" or _is_possession(rest))
        is_lasting = is_lasting and rest[0] not in v.POINTERS - {"one"} and (is_ours or not _is_fault(clause))
        is_lasting = is_lasting and not _describes_the_moment(head, clause)
    else:
        is_lasting = is_ours and bool(_LASTING_ACTIVITY.match(" ".join((verb, *rest))))
    if not is_lasting:
        return None
    if subject[0] == "my" and subject[1:2] in (("favorite",), ("favourite",), ("preferred",), ("preference",)):
        return "preferences"
    return "profile" if subject[0] == "my" and not _is_about_work(subject) else "entities"


_IN_THIS_PROJECT = either(r"(?:in|on|for) (?:this|our) (?:repo|repository|project|codebase|team|company)")
_THIS_PROJECT = [("this", noun) for noun in ("repo", "repository", "project", "codebase", "service", "team", "app")]


def _describes_the_moment(head: str, clause: Clause) -> bool:
    """Whether this is a remark on the work in view, and not on how things are arranged."""
    subject, rest = clause.subject, clause.rest
    if subject[0] not in ("the", "my") or not _is_about_work(subject) or _HABIT.search(head):
        return False
    is_passive = (grammar.is_past(rest[0]) or rest[0] in v.PARTICIPLES) and not v.PREPOSITIONS.isdisjoint(rest[1:3])
    if subject[-1] in v.CODE_IN_VIEW:
        return not (clause.verb in _ARRANGING or is_passive or rest[0] in ("in", "called") or "default" in subject
                    or (clause.verb == "be" and len(subject) > 2 and len(rest) == 1))  # fmt: skip
    is_bare_quality = clause.verb == "be" and len(rest) == 1 and rest[0].isalpha() and not _PROPER.search(head)
    return is_bare_quality and rest not in _ARRANGED and subject[-1] not in v.ATTRIBUTES


def _is_fault(clause: Clause) -> bool:
    """ "The server doesn't start" reports a fault, and "The server doesn't use Redis" a fact."""
    return clause.is_negative and clause.verb not in ("use", "support", "allow", "work", "eat", "be", "accept")


def _is_passing(clause: Clause) -> bool:
    if clause.verb in ("be", "look", "work", "run"):
        described = [word for word in clause.rest[:3] if word not in v.ARTICLES | v.ADVERBS]
        if described[:2] == ["afraid", "of"]:
            return False
        return bool(described) and described[0] in v.PASSING_STATES and "favorite" not in " ".join(clause.subject)
    return False


def _is_particular(head: str, clause: Clause) -> bool:
    """About the user's surroundings, and not about the world at large."""
    if _is_about_work(clause.subject) or not {"my", "our", "us"}.isdisjoint(clause.rest):
        return True
    is_name = len(clause.subject) <= 2 and clause.subject[0] not in v.DETERMINERS
    if is_name and (_is_about_work(clause.rest) or _HABIT.search(head)):
        return True
    if len(clause.subject) == 1 and (clause.verb in _PEOPLE_VERBS or "leave" in clause.rest[:3]):
        return v.plain(clause.subject[0]) == clause.subject[0]
    is_definite = clause.subject[0] == "the" and len(clause.subject) <= 3 and "of" not in clause.subject
    is_arranged = clause.verb in _ARRANGING or (clause.verb == "be" and clause.rest[:1] in _ARRANGED)
    if is_arranged and (is_definite or _PROPER.search(head)):
        return True
    return (is_definite or _is_about_work(clause.rest)) and bool(_PROPER.search(head))


_ARRANGING = ("use", "run", "live", "belong", "require", "depend", "expire", "renew", "listen", "talk", "store")
_ARRANGED = [(word,) for word in ("deprecated", "owned", "hosted", "stored", "kept", "managed", "called", "due")]
_ARRANGED += [(word,) for word in ("public", "private", "mandatory", "optional", "required", "internal", "shared")]
_PEOPLE_VERBS: Words = ("handle", "own", "lead", "manage", "report", "prefer", "maintain", "review", "approve", "joined")
_PEOPLE_VERBS += ("work", "live", "like", "hate", "speak", "teach", "study", "run", "moved", "left", "took")


def _is_about_work(words: Words) -> bool:
    return any(v.plain(word.removesuffix("'s")) in v.WORK_NOUNS for word in words)
