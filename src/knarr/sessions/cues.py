"""Tells what part a sentence plays in a piece of work, from its wording alone."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from knarr.conversations import Message
from knarr.memory import speech
from knarr.memory.patterns import CJK, any_of, either


class Cue(Enum):
    REQUEST = auto()
    QUESTION = auto()
    FINDING = auto()
    CONSTRAINT = auto()
    DONE = auto()
    NEXT_STEP = auto()
    STATEMENT = auto()  # It has substance, but no wording gives its part away.
    INTENTION = auto()  # What an assistant is about to do. It matters only if nothing comes after it.
    ASIDE = auto()


_FILLER = any_of("""
    ok, okay, alright, right, so, and, but, also, well, oh, hi, hello, hey, yes, yeah, yep, no, sure, great, good,
    nice, cool, perfect, thanks, thank you, got it, understood, hmm+, actually, btw, 好的?, 嗯, 谢谢, 你好, 明白
""")
_LEADING_FILLER = either(rf"^(?:{_FILLER}\s?[,!，！—–-]+\s*|(?:ok|okay|so|and|but|also) )+")
_SMALL_TALK = either(
    any_of("""
        how are you, how's (?:it going|your|life|everything), hear from you, saying (?:hi|hello),
        (?:nothing|not) much, how (?:is|was) your, nice to (?:meet|see), good (?:morning|afternoon|evening|night),
        have a (?:good|great|nice|lovely), see you, talk (?:to you )?(?:soon|later), you're welcome, my pleasure,
        (?:happy|glad|here) to (?:help|hear), glad (?:it|i|that), let me know, feel free, anything else,
        hope (?:this|that|you), (?:how|what) can i (?:help|do), thanks? (?:you )?(?:for|so|a lot|again),
        i'm (?:doing )?(?:fine|well|good|great), doing (?:well|great|fine), sounds (?:good|great), makes sense,
        no problem, still (?:alive|there|here), heartbeat, (?:nice|lovely|beautiful) (?:day|weather),
        (?:have|got|need) to (?:go|run|leave)(?: now)?(?=\\W*$), stop (?:here|there), (?:what|how) about you,
        (?:that|this) (?:was|is) (?:\\w+ )?(?:great|helpful|perfect|awesome|fun), hold on, appreciate,
        (?:good|nice|great) (?:weekend|work|job), tell me a joke, who are you, ha(?:ha)+, lol,
        that's (?:all|it|enough), call it a day, enjoy your, 不客气, 再见, 早上好, 晚安, 辛苦了, 有什么可以帮, 天气,
        先到这
    """)
)

_ACTION = any_of("""
    add, analy[sz]e, build, bump, change, check, clean, compare, confirm, convert, create, debug, delete, deploy,
    design, document, draft, explain, figure out, find, finish, fix, get, implement, improve, inspect, investigate,
    look, make, merge, migrate, move, open, optimi[sz]e, plan, port, prepare, profile, read, refactor, remove,
    rename, replace, reproduce, rerun, review, rewrite, run, set up, speed up, split, summari[sz]e, switch, test,
    trace, track down, translate, update, upgrade, verify, work out, write
""")
_REQUEST = either(
    rf"^(?:(?:please|now|then|first|let's|go ahead and),? )*{_ACTION} \S",
    any_of("""
        (?:can|could|would|will) you, help me, i (?:need|want|would like), i'd like, we (?:need|have|want) to,
        (?:i'm|i am|we're|we are) (?:trying|working|debugging|chasing|building), how (?:do|can|should) (?:i|we),
        the (?:goal|task|job) is, 帮我, 帮忙, 请(?!求), 我想, 我要, 我们?需要, 排查, 看一?下
    """),
    r"^(?:task|goal):",
)
_NEW_TASK = either(
    any_of("""
        (?:new|next|different|another|separate) (?:task|topic|problem|job),
        (?:switch|chang)(?:e|ing)? (?:gears|topics?), unrelated(?=[:,]), forget (?:about )?(?:that|it), moving on,
        move on to, 换个, 新任务, 另一个问题
    """)
)
_RESUMES = either(rf"^(?:let's |please )?{any_of('carry on, continue, resume, pick up, keep going, go on, 继续')}")
_CONSTRAINT = either(
    rf"^(?:please |just )?{any_of('don.?t, do not, never, avoid, only, keep, make sure, stick to, stay')}"
    r"(?! (?:worry|know|mind|think|going|give up|see|get|up|forget))",
    r"^leave .{1,60} (?:alone|as is|untouched)",
    any_of("""
        must(?! (?:be (?:a|the|some)|have)), mustn't, (?:has|have|needs?) to (?:stay|remain|keep|work|support),
        (?:can't|cannot|shouldn't|should not) (?:change|break|touch|add|use|drop|upgrade|afford), no new, off.limits,
        deadline, without (?:changing|breaking|touching|adding), (?:but|and) (?:don't|do not), budget is, 不要(?!紧),
        先别, 别动, 不能(?:改|动|用), 必须
    """),
)
_NEXT_STEP = either(
    r"^(?:next|then|after that|afterwards|later|tomorrow|to-?do|remaining|left to do|still to do|still open)\b",
    any_of("""
        next (?:steps?|up|thing|time|i|we), still (?:needs?|have to|has to|to do), (?:remains?|left|yet) to,
        what(?:'s| is) left, what remains, (?:haven't|have not|hasn't|has not) (?:yet )?(?:\\w+ed|been|run|written),
        not (?:\\w+ )?yet, didn't get to, (?:i|we)(?:'ll| will)? (?:should|need to), the plan is,
        i'd (?:start|check|try), i (?:suggest|recommend|plan to), (?:want|like) me to, (?:shall|should) i,
        worth (?:checking|trying|a look), (?:i|we)(?:'ll| will) .{1,100}(?:next|tomorrow|later|afterwards),
        pick (?:this|it) up, don't forget to, 下一步, 接下来, 还需要, 还没, 还要, 待办, 明天, 剩下
    """),
)
_CAVEAT = either(any_of("(?:haven't|have not) (?:confirmed|verified|proved|tested) (?:it|this|that)"))
_STILL_OPEN = either(any_of("but .{0,40}(?:still|haven't|yet|didn't get to)"))
_FOR_LATER = either(any_of("next time, next session, when we're back, pick (?:this|it) up, 下次"), "^tomorrow|^明天")
_PAST_ACTION = any_of("""
    added, applied, built, bumped, changed, checked, cleaned, committed, converted, created, deleted, deployed,
    documented, drafted, extracted, finished, fixed, implemented, inspected, installed, made, merged, migrated,
    moved, opened, patched, ported, pushed, ran, refactored, removed, renamed, replaced, reproduced, reran, reverted,
    reviewed, rewrote, rewritten, set up, split, switched, tested, updated, upgraded, verified, written, wrote
""")
_DONE = either(
    rf"^(?:done\W+)?(?:(?:i|we)(?:'ve| have)? )?(?:(?:just|also|already|now) )?{_PAST_ACTION} \S",
    r"^(?:i|we)(?:'ve| have)? (?:just |also |now )?(?!need|notic|suspect|decid|agre|confirm|discover|want)\w+ed \S",
    rf"(?:is|are|has been|have been) (?:now )?{any_of('done, fixed, finished, complete, merged, deployed, resolved')}",
    any_of(
        "(?:tests?|suite|checks?|build|ci) (?:now |all |still )?(?:pass|passes|passed|(?:is |are )?green), now pass"
    ),
    r"^(?:done|fixed)\b|已经?(?:修|添|加|完成|更新|提交|删|改|检查)|(?:修|改|写|加)[好完]了|测试.{0,4}通过",
)
_FINDING = either(
    any_of("""
        found, noticed, suspect\\w*, turns out, root cause,
        the (?:cause|problem|issue|bug|culprit|reason|bottleneck), because, caused by, due to, comes from,
        looks like, seems, appears, likely, probably, i think, my (?:guess|hunch), hypothesis, ruled out, confirmed,
        which (?:means|explains), that(?:'s| is) why, so (?:the|each|every|it|a), fails?, failing, decided, agreed,
        settled on, (?:go|going) with, 发现, 原因, 怀疑, 因为, 导致, 问题[在出是], 决定, 可能
    """)
)
_ANNOUNCEMENT = either(r"^(?:now |first,? )?(?:let me|let's|i'll|i will|i'm going to)\b|^(?:我来|让我|我先|我会)")
_ACKNOWLEDGEMENT = either(
    r"^(?:i won't|i will not|noted|will do|sorry|i apologi[sz]e|you're right|good (?:catch|point))"
)
_FINISHED = either(
    r"^(?:all )?(?:done|fixed)\b",
    any_of("""
        (?:that|it|this) (?:works|worked|fixed it|did it),
        (?:is|are|it's|that's) (?:now )?(?:fixed|done|resolved|merged),
        (?:tests?|suite) (?:now |all )?(?:pass|passes|passed), ship it, 修好了, 完成了, 搞定, 已修复, 已完成,
        测试.{0,4}通过
    """),
)
_POINTS_BACK = either(
    any_of("it, that, this, those, them, also, too, same, again, the (?:fix|change), 它, 这, 再"),
    any_of("tests?, commit, push, pr, pull request, changelog, 提交"),  # wrapping up the same work
)
_INQUIRY = either(any_of("check, look, inspect, verify, confirm, find out, explain, read, 检查, 看, 确认"))
_GUESS = either(any_of("suspect, think, guess, might, may, maybe, could, likely, probably, 怀疑, 可能"))
_NEXT_STEPS_HEADING = either(
    r"(?:next steps?|to-?do|remaining(?: work)?|still to do|what's left|plan|下一步|待办)[:：]$"
)

_EXTENSION = any_of("""
    py, pyi, js, jsx, ts, tsx, go, rs, java, kt, rb, php, c, h, cc, cpp, cs, swift, sh, sql, md, rst, txt, toml,
    ya?ml, json, ini, cfg, conf, lock, html, css, vue, tf, proto, csv, ipynb, xml
""")
_PATH = re.compile(
    rf"(?<![\w./:@~-])(?:viking://)?[\w./~-]{{1,200}}\.{_EXTENSION}(?!\.?\w|\()|\b(?:Dockerfile|Makefile)\b", re.ASCII
)
_LIBRARY_NAME = either(r"(?:node|next|vue|react|express|three|d3)\.js")
_WORD = re.compile(rf"[a-z0-9]+|[{CJK}]{{1,2}}")
_FEWEST_WORDS = 4
_LONGEST_PLEASANTRY = 16


def read(message: Message) -> Iterator[tuple[str, Cue]]:
    """Each sentence of a message, with the part that it plays."""
    listing_steps = False
    for said in speech.sentences(message.text, is_reply=message.role == "assistant"):
        sentence = _LEADING_FILLER.sub("", said)
        cue = cue_of(sentence, message.role)
        if sentence.endswith((":", "：")):
            listing_steps = bool(_NEXT_STEPS_HEADING.search(sentence))
            if listing_steps or cue is Cue.STATEMENT:
                continue
        elif listing_steps and cue is not Cue.CONSTRAINT and not _is_small_talk(sentence):
            cue = Cue.NEXT_STEP
        yield sentence, cue


def cue_of(sentence: str, role: str) -> Cue:
    """The part that a sentence plays, when said by the user or by the assistant."""
    words = speech.unquoted(sentence)
    length = len(_WORD.findall(sentence.lower()))
    if length < 2 or _is_small_talk(words):
        return Cue.ASIDE
    if role == "user":
        if _CONSTRAINT.match(words):
            return Cue.CONSTRAINT
        if _FOR_LATER.search(words):
            return Cue.NEXT_STEP
        if declares_finished(sentence) and not _REQUEST.search(words):
            return Cue.DONE
        if _REQUEST.search(words) or _RESUMES.match(words):
            return Cue.REQUEST
        if _CONSTRAINT.search(words):
            return Cue.CONSTRAINT
    elif _ACKNOWLEDGEMENT.match(words):
        return Cue.ASIDE
    if _DONE.match(words) and not _STILL_OPEN.search(words):
        return Cue.DONE
    if _CAVEAT.search(words):
        return Cue.FINDING
    if _NEXT_STEP.search(words):
        return Cue.NEXT_STEP
    if length < _FEWEST_WORDS and not _DONE.search(words):
        return Cue.ASIDE
    if role == "assistant" and _ANNOUNCEMENT.match(words):
        return Cue.INTENTION
    if words.endswith(("?", "？")):
        return Cue.QUESTION if role == "user" else Cue.ASIDE
    if _DONE.search(words):
        return Cue.DONE
    return Cue.FINDING if _FINDING.search(words) else Cue.STATEMENT


def _is_small_talk(sentence: str) -> bool:
    """A pleasantry with little else: "I have to go, the tenant config is still to check" is more than that."""
    clauses = re.split(r"[,;，—]", sentence)
    rest = " ".join(clause for clause in clauses if not _SMALL_TALK.search(clause))
    is_short = len(_WORD.findall(sentence.lower())) <= _LONGEST_PLEASANTRY
    return bool(_SMALL_TALK.search(sentence)) and is_short and len(_WORD.findall(rest.lower())) < _FEWEST_WORDS


def changes_task(sentence: str) -> bool:
    return bool(_NEW_TASK.search(speech.unquoted(sentence)))


def only_resumes(sentence: str) -> bool:
    return bool(_RESUMES.match(sentence)) and not re.search(r"[,，;:]", sentence)


def declares_finished(sentence: str) -> bool:
    return bool(_FINISHED.search(speech.unquoted(sentence))) and not sentence.endswith(("?", "？"))


def points_back(sentence: str) -> bool:
    return bool(_POINTS_BACK.search(speech.unquoted(sentence)))


def is_guess(sentence: str) -> bool:
    return bool(_GUESS.search(speech.unquoted(sentence)))


def is_inquiry(step: str) -> bool:
    """Whether a step is finished by learning something, not by changing something."""
    return bool(_INQUIRY.search(speech.unquoted(step)))


def files_in(sentence: str) -> list[str]:
    return [path for path in _PATH.findall(sentence) if not _LIBRARY_NAME.fullmatch(path)]
