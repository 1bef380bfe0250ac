"""Tells an English command that stands from one that is for the job in hand.

It stands when it names a habit, sets the manner of replies, or has as its object a kind of thing and not one in view.
"""

from knarr.memory.instructions import instructions_in
from knarr.memory.patterns import any_of, either
from knarr.memory.rules import conditions, cues, slots
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words, words_of
from knarr.memory.rules.reading import Reading, Setting

_REPLIES = either(
    any_of("""
        answers?, answering, repl(?:y|ies), responses?, respond, explanations?, explain, emojis?, bullet\\w*, tone,
        concise, brief(?:ly)?, terse, verbose, jargon, apologi\\w+, preambles?, metric, celsius, (?:to|with|call) me,
        (?:give|tell|show) me,
        spelling, disclaimers?, small talk, pleasantries
    """)
)
_HERE = either(any_of("here, repo, repository, project"))
_MANNER = either(
    r"(?:answer|reply|respond|speak|talk)(?: to me)?(?: only| more)? "
    r"(?:\w+ly|in \w+(?: \w+)?|with \w+ \w+s)(?:$| unless| no | not | please)",
    r"(?:be|stay) (?:more |less )?(?:brief|concise|terse|direct|blunt|formal|casual|verbose)\b",
    r"keep (?:your |all |the )?(?:answers|replies|responses|explanations|things) ",
    r"(?:no|skip the|cut the) (?:emojis?|preambles?|apologies|small talk|disclaimers|pleasantries|jargon)",
    r"(?:short|shorter|brief|concise) (?:answers|replies|responses)\b",
    r"(?:less|fewer|no more|stop|quit) (?:\w+ing|fluff|filler|emojis?)(?: so much| all the time| please|$)",
    r"no need to (?:summari[sz]e|explain|apologi[sz]e|recap|ask)(?! (?:it|this|that|the|further|more)\b) ",
    r"assume i know\b",
    r"port \d+\W*$",
)
_FOR_GOOD = either(
    any_of("""
        from now on, going forward, from here on, (?:everything|anything) you \\w+, in all (?:of )?your \\w+,
        ever again,
        your (?:answers|replies|responses), every (?:answer|reply|response)
    """),
    r", (?:always|ever)\W*$",
)
_EACH_TIME = either(any_of("always, by default, whenever, every time, any ?time, when you, without asking"))
_OCCASION = either(
    any_of("""
        everywhere, (?:before|after|if) you, (?:when|before|after) (?:i|\\w+ing), unless i,
        (?:before|after|in|for|on) (?:every|each|any|all new)
    """)
)
_END_OF_THIS_JOB = either(r"\b(?:when|if|after|before) you(?:'re| are| can| get| finish| have)")
_CONTRAST = either(r"\S+(?: \S+)?, (?:not|never) \S+(?: \S+)?$", r"\S+(?: \S+)? for \S+, \S+(?: \S+)? for \S+$")
_BAN = either(r"no (?:\S+ ){1,3}(?:in|on|to|without|after|before) \S")
_ONLY = either(r"\S+(?: \S+)? only(?:, (?:no|never) | please\b)")
_AGREEMENT = either(r"let'?s (?:just )?(?:go with|stick (?:with|to)|standardi[sz]e on|settle on|use \S+ for) ")
_LONGEST_RULE = 15  # words
_FOR_THIS_JOB = frozenset(("this", "that", "the", "here", "whatever", "whichever"))
_REASSURING = frozenset(("worry", "bother", "be", "have", "let", "go", "take", "lose", "waste", "care", "like", "tell"))
_IN_VIEW = frozenset(("this", "that", "these", "those", "it", "them", "one"))


def read(text: str, head: str, words: Words, clause: Clause | None, setting: Setting) -> Reading | None:
    if next(instructions_in(text), None) == text:
        stands = setting.is_short or bool(cues.HABIT.search(head)) or cues.is_about_work(words)
    else:
        words = words[1:] if words[0] == "please" else words
        stands = setting.is_short and len(words) > 1 and not cues.TODAY.search(head) and _stands(head, words, clause)
    if not stands:
        return None
    is_general = bool(_REPLIES.search(head)) and not _HERE.search(head)
    return Reading("preferences", slots.of_order(text), is_general)


def _stands(head: str, words: Words, clause: Clause | None) -> bool:
    if _MANNER.match(" ".join(words)) or conditions.is_rule(head):
        return True
    if cues.CONDITION.search(head):
        return False
    is_report = clause is not None and (
        clause.subject[0] in ("your", "it", "the") or clause.tense in ("past", "future")
    )
    if _FOR_GOOD.search(head) and not is_report and not cues.COMPLAINT.search(head) and " I will " not in head:
        return True
    if _CONTRAST.match(head) or _BAN.match(head):
        is_in_view = not (v.POINTERS | v.TROUBLE | {"the"}).isdisjoint(words)
        return not is_in_view and bool(cues.is_about_work(words) or cues.HABIT.search(head))
    if _ONLY.match(head):
        return v.POINTERS.isdisjoint(words)
    if agreed := _AGREEMENT.match(head):
        chosen = words_of(head[agreed.end() :])
        return bool(chosen) and chosen[0] not in v.POINTERS | {"the", "option", "a"}
    if clause and clause.subject in (("i",), ("you",)):
        return _is_standing_wish(head, clause)
    if words[:2] == ("never", "ever"):
        return cues.is_about_work(words)
    if words[:2] == ("do", "not") and len(words) > 2:
        words = words[2:]
        if _names_a_kind(words):
            return True
    return clause is None and _is_standing_command(head, words[0], words[1:])


def _names_a_kind(order: Words) -> bool:
    """Any verb can be forbidden for good, when its object is not a thing in view: "Don't sugarcoat feedback"."""
    if len(order) < 2 or order[0] in v.PASSING_VERBS | _REASSURING or order[1] in v.PREPOSITIONS | v.JOINING_WORDS:
        return False
    return (v.POINTERS | _FOR_THIS_JOB | {"a", "an", "anything", "too", "yourself", "up", "my"}).isdisjoint(order)


def _is_standing_wish(head: str, clause: Clause) -> bool:
    if not (_IN_VIEW - {"one"}).isdisjoint(clause.rest[:3]) or clause.rest[:1] in (("one",), ("ones",)):
        return False
    if clause.subject == ("you",):
        is_excused = clause.is_negative and clause.verb in ("need", "have") and bool(_REPLIES.search(head))
        return is_excused or (clause.modal in ("should", "must", "can") and bool(cues.HABIT.search(head)))
    if clause.modal == "would" and clause.verb in ("rather", "prefer"):
        return True
    is_wish = clause.verb in ("want", "like", "need", "expect") and clause.rest[:1] != ("to",)
    return is_wish and bool(cues.HABIT.search(head))


def _is_standing_command(head: str, verb: str, rest: Words) -> bool:
    if not rest or (not _IN_VIEW.isdisjoint(rest[:3]) and "you" not in rest) or _END_OF_THIS_JOB.search(head):
        return False
    if verb == "let" or (rest[0] in ("another", "a", "an") and len(rest) > _LONGEST_RULE):
        return False
    is_about_work = cues.is_about_work((verb, *rest))
    if verb in v.COMMANDS and (_EACH_TIME.search(head) or (is_about_work and _OCCASION.search(head))):
        return True
    if verb in ("make", "ensure") and not {"every", "all", "always", "never"}.isdisjoint(rest[:3]):
        return is_about_work and {"the", "pass", "passes"}.isdisjoint(rest)
    if rest[0] in v.DETERMINERS and rest[0] != "all":
        return False
    if verb in ("use", "prefer", "avoid", "indent", "stick"):
        return "to" not in rest[1:] and _FOR_THIS_JOB.isdisjoint(rest) and len(rest) < 10
    is_plural = any(v.plain(word) != word for word in rest[:3])
    is_of_a_kind = is_plural and cues.is_about_work(rest[:3]) and "the" not in rest[:3]
    return is_of_a_kind and verb in v.CONVENTION_VERBS and {"for", "of", "about"}.isdisjoint(rest)
