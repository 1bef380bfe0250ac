"""Says what an English statement settles.

A later value replaces an earlier one with the same topic. So the topic is the whole statement, with yes or no as its
value, unless the statement fills something that holds one value at a time, such as a port or a home town.
"""

import re
from collections.abc import Iterable

from knarr.memory.patterns import any_of, either
from knarr.memory.rules import vocabulary as v
from knarr.memory.rules.grammar import Clause, Words, words_of
from knarr.memory.rules.reading import Slot

_IDLE = v.ARTICLES | {"our", "please", "always", "ever", "really", "also", "just", "now", "actually", "anymore"}
_ORDER_PREAMBLE = either(
    any_of("from now on, going forward, in (?:the )?future, remember (?:to|that), make sure (?:to|you), be sure to")
)
_REASON = either(r",? (?:because|since|so that) .*|, (?:it|they|we|that|i) .*| [-—–] .*")
_ITEM = r"(?:`[^`]+`|[A-Z][\w.+#-]*(?: [A-Z][\w.+#-]*)?)"
_NAMES = re.compile(rf"{_ITEM}(?:, {_ITEM}){{0,30}},? (?:and|&|plus) (?:also )?{_ITEM}|{_ITEM}(?:, {_ITEM}){{2,30}}")
_PLAIN_LIST = re.compile(r"(?:(?<= are )|(?<=: ))[\w-]+(?:, [\w-]+){1,30},? and [\w-]+(?=\W*$)")
_BETWEEN_ITEMS = re.compile(r",? (?:and|&|plus) (?:also )?|, ")
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?")
_SCHEDULING = frozenset(("on", "every", "each", "out", "to"))
_PLACING = ("be", "live", "run", "sit", "moved", "relocated", "migrated", "reside")
_PLACED = ("hosted", "located", "deployed", "based", "moved")
_GIVEN_UP = either(any_of("no longer, any ?more"))
_SWITCHED = "(?:switched|moved|migrated|changed)"
_USES = [
    re.compile(r"(?P<user>.+) use (?P<tool>\S+)(?: instead(?: of (?P<former>\S+))?)?"),
    re.compile(rf"(?:we|i) {_SWITCHED} (?!from )(?P<user>.+?)(?: from (?P<former>\S+))? to (?P<tool>\S+)"),
    re.compile(rf"(?P<user>.+) {_SWITCHED}(?: from (?P<former>\S+))? to (?P<tool>\S+)"),
]
_OWN_FACTS = [
    (
        "home",
        re.compile(r"(?:live in|be based in|be located in|(?:moved|relocated) to) (?!an? |the |my )(\S+(?: \S+)?)"),
    ),
    ("employer", re.compile(r"work (?:at|for) (?!\d|an? |the |night|home)(\S+(?: \S+)?)")),
    ("age", re.compile(r"be (\d+)(?: years old)?")),
    ("name", re.compile(r"(?:be called|go by) (\S+)")),
]


def of_order(text: str) -> Slot:
    words = words_of(_REASON.sub("", _ORDER_PREAMBLE.sub("", text)))
    words = tuple(word for word in words if word not in _IDLE)
    for opening in (("do", "not"), ("never",), ("avoid", "using"), ("stop", "using")):
        if words[: len(opening)] == opening:
            verb = ("use",) if opening[-1] == "using" else ()
            return _setting((*verb, *words[len(opening) :]), is_negative=True)
    return _setting(words, is_negative=False)


def of_statement(text: str, clause: Clause) -> Slot:
    rest = clause.rest
    if (rejected := next((at for at, word in enumerate(rest) if word in ("not", "instead")), 0)) > 0:
        rest = rest[:rejected]
    rest = tuple(word for word in rest if word not in ("now", "anymore", "actually", "currently", "too"))
    if slot := _tool(text, clause):
        return slot
    if not clause.is_negative and (slot := _single_valued(text, clause, rest) or of_list(text)):
        return slot
    if not clause.is_negative and clause.verb in ("like", "love", "enjoy", "hate", "dislike"):
        return Slot(_normal((*clause.subject, "like", *rest)), "no" if clause.verb in ("hate", "dislike") else "yes")
    return _setting((*clause.subject, clause.modal, clause.verb, *rest), clause.is_negative)


def of_list(text: str) -> Slot | None:
    """One topic for "The crew's services are A and B" and "We run two services: A and B"."""
    listed = _PLAIN_LIST.search(text) or _NAMES.search(text)
    if not listed:
        return None
    around = [word.removesuffix("'s") for word in words_of(f"{text[: listed.start()]} {text[listed.end() :]}")]
    unimportant = _IDLE | v.LIST_VERBS | v.NUMBERS | v.BE | v.PREPOSITIONS | {"are", "that", "-", "—", "all"}
    named = [word for word in around if not {word, v.plain(word)} & unimportant and not word.isdigit()]
    if not any(v.plain(word) != word for word in named) or not v.NEGATIONS.isdisjoint(around):
        return None
    items = tuple(item.strip("`.") for item in _BETWEEN_ITEMS.split(listed[0]))
    return Slot(f"{_normal(sorted(named))} list", "", items)


def of_tool(user: str, tool: str, *, is_given_up: bool) -> Slot | None:
    """Something can use many tools, so one replaces another only when they are rivals for the same job."""
    if tool not in v.JOB_OF_TOOL or user in ("i", "我"):
        return None
    topic = f"{v.JOB_OF_TOOL[tool]} of {user}"
    # "No longer Ninja" must end a memory of Ninja, and leave one of its successor alone.
    return Slot(topic, f"no {tool}", updates=(user, tool)) if is_given_up else Slot(topic, tool)


def _tool(text: str, clause: Clause) -> Slot | None:
    said = _normal(word for word in (*clause.subject, clause.verb, *clause.rest) if word != "over")
    used = next(filter(None, (pattern.fullmatch(said) for pattern in _USES)), None)
    if not used or "also" in clause.adverbs or (clause.is_negative and not _GIVEN_UP.search(text)):
        return None
    if slot := of_tool(used["user"], used["tool"], is_given_up=clause.is_negative):
        return slot
    return Slot(f"{used['user']} use {used['former']}", used["tool"]) if used["former"] else None


def _single_valued(text: str, clause: Clause, rest: Words) -> Slot | None:
    subject, verb = clause.subject, clause.verb
    if "also" in clause.adverbs:
        return None
    if subject == ("i",):
        said = " ".join((verb, *rest))
        matches = ((topic, pattern.fullmatch(said)) for topic, pattern in _OWN_FACTS)
        return next((Slot(f"my {topic}", match[1]) for topic, match in matches if match), None)
    if subject == ("we",) and verb in ("moved", "migrated", "switched") and rest[1:2] == ("to",):
        subject, rest = rest[:1], rest[1:]
    elif subject == ("we",) and verb in ("release", "deploy"):
        subject, verb = (verb,), "be"
    if not rest or subject == ("we",):
        return None
    topic = _normal(subject)
    measure = next((word for word in rest if word in v.MEASURES), "")
    if measure and (value := _measured(rest, measure)):
        if subject == ("it",):
            return Slot(f"it {measure} {value}", value, updates=(measure,))
        return Slot(topic if measure in subject else f"{topic} {measure}", value)
    where = rest[1:] if rest[0] in _PLACED else rest
    is_place = len(where) == 2 and where[0] in ("in", "to") and verb in _PLACING
    if is_place and any(map(str.isdigit, where[1])) and "-" in where[1]:
        return Slot(f"{topic} region", where[1])
    if is_place and (verb in ("live", "moved", "relocated") or rest[0] in _PLACED):
        return Slot(f"{topic} location", where[1])
    is_attribute = v.plain(subject[-1]) in v.ATTRIBUTES or not {"favorite", "favourite"}.isdisjoint(subject)
    is_post = subject[-1] in v.POSTS and rest[0].capitalize() in text and not rest[0].endswith(("ish", "ese", "ch"))
    is_default_branch = subject[-2:] == ("default", "branch")
    if (is_attribute or is_post or is_default_branch) and (verb == "be" or rest[0] == "to") and _is_value(rest):
        return Slot(topic, _normal(word for word in rest if word not in ("to", "on", "called")))
    if (
        _SCHEDULING.issuperset(rest[:-1])
        and _WEEKDAY.fullmatch(rest[-1])
        and subject[0] != "my"
        and v.plain(subject[-1]) in v.WORK_NOUNS
    ):
        action = "" if verb in ("be", "go", "happen", "ship", "moved") else verb
        return Slot(f"{topic} {action} day", v.plain(rest[-1]))
    return None


def _measured(rest: Words, measure: str) -> str:
    """The "north" of "in region north" or "to the north region", when nothing else is said."""
    others = [word for word in rest if word != measure and word not in v.PREPOSITIONS | v.ARTICLES | set(_PLACED)]
    if "from" in rest and "to" in rest:
        return others[-1] if len(others) == 2 else ""
    return others[0] if len(others) == 1 else ""


def _is_value(rest: Words) -> bool:
    """Whether this fills the slot, as "My manager is Priya" does, and does not just describe, as "is in Oslo"."""
    return len(rest) <= 3 and rest[0] not in ("a", "an", "in", "from", "at") and "to" not in rest[1:]


def _setting(words: Words, is_negative: bool) -> Slot:
    if not is_negative and len(words) > 1 and words[-2] in v.MEASURES and words[-1][:1].isdigit():
        return Slot(_normal(words[:-1]), words[-1])
    return Slot(_normal(words), "no" if is_negative else "yes")


def _normal(words: Iterable[str]) -> str:
    return " ".join(v.plain(word.removesuffix("'s")) for word in words if word and word not in _IDLE)
