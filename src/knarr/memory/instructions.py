"""Finds the user's standing instructions and preferences, in their own words.

A wrong memory is repeated in every later prompt, while a missed one can still be found among the messages. So a
clause is kept only when it opens the way rules do and nothing in it speaks against that.
"""

import re
from collections.abc import Iterator

from knarr.memory import speech
from knarr.memory.patterns import any_of, either

_LONGEST_INSTRUCTION = 300

# What can be asked of an assistant or agreed in a team. Advice about life uses other verbs: give up, lose, stop.
_WORK_VERB = any_of("""
    abbreviate, add, address, alter, amend, annotate, answer, apologi[sz]e, append, apply, ask, assume, attach,
    avoid, back up, branch, build, bump, bypass, cache, call, capitali[sz]e, catch, change, check, cite, close,
    comment, commit, compile, confirm, convert, copy, create, default, define, delete, deploy, disable, document,
    drop, edit, email, enable, end, escape, explain, export, expose, follow, force, format, generate, give me, guess,
    handle, hard-?code, import, include, indent, install, introduce, keep, leave, link, lint, list, log, make up,
    mark, mention, merge, migrate, mock, modify, name, number, open, overwrite, pass, patch, pin, prefer, prefix,
    print, publish, push, put, quote, raise, read, rebase, recommend, refactor, refer, reformat, release, remove,
    rename, repeat, reply, report, respond, restart, retry, return, review, rewrite, run, save, schedule, send, set,
    share, ship, show, sign, skip, sort, speak, spell, squash, start, store, stub, suggest, summari[sz]e, swallow,
    tag, tell me, test, throw, touch, translate, update, upgrade, use, validate, verify, wrap, write,
    be (?:brief|concise|verbose|terse|formal)
""")
# A bare "don't" with one of these mostly corrects the draft in hand: "don't mention the price".
_DRAFTING_VERB = any_of("""
    answer, change, create, end, explain, generate, give, include, introduce, leave, list, mention, refer, repeat,
    rewrite, send, show, start, tell, use the word, write
""")
_WORK_TOPIC = any_of("""
    answers?, responses?, repl(?:y|ies), explanations?, summar(?:y|ies), bullets?, emojis?, markdown, metric, units,
    code, tests?, tabs, spaces, quotes, comments?, docstrings?, types?, functions?, classes, imports?, variables?,
    commits?, branch(?:es)?, main, prs?, pull requests?, diffs?, rebas\\w+, merg\\w+, deploy\\w*, releases?, staging,
    prod, production, databases?, db, migrations?, schemas?, apis?, repo, repository, ci, logs?, logging, configs?,
    files?, secrets, dependenc(?:y|ies), errors?, exceptions?, python, typescript, sql, json, yaml, git, docker, utc
""")
_CODE_TERM = rf"{speech.HIDDEN_CODE}|\w[_/]\w|\w\.[a-z]|\w\(\)| --?[a-z]"
_TECHNICAL = either(_WORK_TOPIC, _CODE_TERM)

_FROM_NOW_ON = any_of("""
    from now on, from here on(?: out)?, going forward, in (?:the )?future, henceforth, as a rule, by default,
    for future reference
""")
_DO_NOT = any_of("don'?t(?: ever)?, do not(?: ever)?, never(?: ever)?")
_ALWAYS = any_of("always, (?:make sure|be sure|remember) (?:to|you) (?:always|never)")
_OBLIGED = any_of("(?:should|must)(?: always| never| not|n'?t)?, always, never, are not allowed to")
_RATHER_THAN = any_of("not, never, instead of, rather than, over")
_MANNER = r"(?:(?:just|only|also|directly|silently|blindly|automatically|ever|double|auto|re)[ -])?"
_ORDER = rf"(?a:{_MANNER}{_WORK_VERB})"
_NOT_A_COMMAND = any_of("""
    \\w+(?:ed|ing|en|ly), an?, the, had, saw, knew, got, ran, did, was, thought, heard, seems?, fails?, works?, like,
    love, feel, believe, recall, quite, happy, glad, here, there, good, great, nice, fun, ready, \\w+[^s\\W]s
""")
_EACH_TIME = any_of("every, each, when(?:ever)?, (?:before|after) \\w+ing")
_I_PREFER = rf"i(?: (?:really|much|always|usually|generally|strongly|do))? {any_of('prefer')}"

_CHINESE_FROM_NOW_ON = "(?:以后|今后|往后|从现在(?:开始|起)|从今以后)"
_CHINESE_OBLIGED = "(?:不要|别(?!的)|不许|不准|不得|禁止|严禁|从不|始终|一律|永远|务必|一定要|必须|统一)"
_CHINESE_VERB = any_of("""
    mock, push, commit, merge, 用, 写, 加, 改, 删, 跑, 提交, 推送, 合并, 部署, 发布, 上线, 回答, 回复, 解释, 运行,
    执行, 调用, 引入, 安装, 打印, 输出, 检查, 测试, 注释, 格式化, 硬编码, 保持, 叫我, 问我, 推荐
""")

# _ORDER is long and slow to compile, so the openings that lead to it share one copy.
_BEFORE_ORDER = "|".join(
    (
        rf"(?:{_ALWAYS}|never(?: ever)?|(?:don'?t|do not) ever) ",
        rf"{_FROM_NOW_ON}[,:]? (?:please |(?:i want|i'd like) you to |you (?:will |should )?|we(?:'ll| will)? |let's )?"
        rf"(?:{_ALWAYS} |{_DO_NOT} )?",
        r"(?:you (?:should|must)|i (?:want|need) you to|i'd like you to) (?:always|never) ",
        rf"i'd rather you (?:{_DO_NOT} )?",
    )
)
_BEFORE_TECHNICAL_ORDER = "|".join(
    (
        rf"{_DO_NOT} ",
        rf"(?:we|you) (?:{_OBLIGED}(?<!should)|only) ",
        rf"{any_of('whenever, every time')} [^,]+, (?:please )?",
        r"i (?:always|never) ",
    )
)

# These openings are enough.
_RULE = either(
    rf"(?:{_BEFORE_ORDER}){_ORDER}",
    rf"{_DO_NOT} (?!{_DRAFTING_VERB}){_ORDER} \S",
    rf"{_ORDER} .*(?:{any_of('from now on, going forward, by default, at all times')}|, always\W*$)",
    r"(?:always|never) (?:say|do an?) (?!never)",
    rf"(?:use|prefer) (?:\S+ ){{1,5}}{_RATHER_THAN} \S",
    r"(?:remember|keep in mind|bear in mind)(?: that|:) (?:i|my|we|our)\b",
    r"(?:call me|address me as) (?-i:[A-Z])\w+\W*$",
    rf"{_I_PREFER} (?!(?:not )?to \w+ (?:it|them)\b)\S",
    rf"{_CHINESE_FROM_NOW_ON}(?![我他她有]).{{0,12}}(?:{_CHINESE_OBLIGED}|都|请).{{0,12}}{_CHINESE_VERB}",
    rf"{_CHINESE_FROM_NOW_ON}，?{_CHINESE_VERB}",
    rf"(?:我们|这里|这个项目里?)?(?:千万|永远|绝对)?{_CHINESE_OBLIGED}.{{0,10}}{_CHINESE_VERB}",
    rf"[^，]{{1,10}}一律{_CHINESE_VERB}",
    r"我(?:更喜欢|偏好|更倾向|习惯用)..",
    r"用.{1,20}[，,] ?(?:不要|别|而不是|不用).",
    r"记住[，：:, ]*.{4}",
)
# These are as common in everyday talk, so they count only in a clause about work.
_RULE_IF_TECHNICAL = either(
    rf"(?:{_BEFORE_TECHNICAL_ORDER}){_ORDER}",
    rf"(?:always|{_DO_NOT}) (?!{_NOT_A_COMMAND})\w",
    rf"we {_DO_NOT} (?:use|mock|{_ORDER}.* {any_of('here, in this, ever')})",
    rf"(?:remember|don'?t forget) to {_ORDER}.* {_EACH_TIME}",
    rf"{_ORDER}.* {any_of('whenever, every time, (?:before|after) (?:every|each)')}",
    r"we (?:use|prefer|deploy|release) ",
    rf"(?:all|every|each) (?:\S+ ){{1,4}}{any_of('must, should, needs? to, has to, have to')}",
    rf"(?:\S+ ){{1,4}}(?:must|should) {any_of('always, never')}",
    r"(?:avoid|stop \w+ing|only use|use only|prefer|no more|stick (?:to|with)) ",
    r"keep (?:your |all |the )?(?:\w+ ){1,2}(?:short|brief|concise|small|under)\b",
    r"(?:remember|keep in mind|bear in mind)(?: that|[:,]) ",
    rf"(?!in (?:the )?future){_FROM_NOW_ON}|{_I_PREFER}",
    r"no \w+ in (?:your |commit |the code)",
    r"i (?:like|want|hate|dislike|don't like) (?:my|your|all|short|brief|concise|long|detailed) ",
    r"i (?:don't|do not|never) want you to ",
)
_REMEMBER_A_FACT = either(r"(?:remember|keep in mind) that (?:\S+ ){1,5}(?:is|are|has|have|\w+s) \S")

_ONE_OFF = either(
    any_of("""
        yet, (?:for|right|just) now, (?<!from )now, this (?:time|once|one|case|task|run|pr|change|fix), today,
        tonight, tomorrow, for the (?:moment|time being), at the moment, until, temporarily, (?:above|below)(?! \\d),
        myself, i'll do, i want to \\w+ first, (?:they're|it's) stuck,
        (?:use|prefer) the (?:other|first|second|last|former|latter), the (?:previous|following),
        (?:that|the \\w+) one, option \\w, the (?:goal|article|story|essay|example), i gave you, either, 暂时, 先别,
        先不, 这次, 今天, 明天, 目前, 现在(?!开始|起), 刚才, 上面, 下面
    """)
)
_POINTS_AT_SOMETHING = either(
    rf"^(?:\S+ ){{1,3}}{any_of('it, them, this, that, these, those, anything')}(?<!remember that)(?<!mind that)"
    r"(?! (?:repo|repository|project|codebase|you|we|without))",
    "它|那个|这个(?!项目|仓库)",
)
_IDIOM = either(
    any_of("""
        never ?mind, give up, dreams?, your (?:heart|passion|best|life|goals?), yourself, in life, the faith,
        don'?t (?:worry|know|think|see|get|understand|care|bother|hesitate|panic|have|need|want to|remember),
        keep (?:going|smiling|pushing|trying|up|at it|in touch|me posted|your (?:head|chin)), for granted, a beat,
        sometimes, stay(?:ing)? (?:positive|strong), you(?:'re| are) (?:not alone|loved|strong|amazing), i love you,
        the bright side, (?:ask|tell) me (?:why|how), the messenger, not to say, start(?:ed)? with me, 别担心,
        不要担心, 别客气, 不用谢, 不要紧, 放弃, 梦想, 加油, 别人, 再说, 再聊
    """)
)
_NOT_MEANT = either(
    any_of("""
        what if, suppose, supposing, imagine, pretend, hypothetically, if i were, if (?:i|we) (?:had|said|told),
        maybe, perhaps, might, used to, (?:should|would) never have, kidding, said, says, thinks, told, tells, wrote,
        according to, motto, saying, 假如, 假设, 要是, 也许, 可能, 据说, [他她们]说, 告诉我
    """)
)
_QUESTION = either(
    r"[?？][!\W]{0,3}$|[吗呢]\W{0,3}$|要不要|是不是|能不能|为什么|哪[个里些]",
    r"^(?:do not|don'?t) (?:you|we|they|i)\b",
    r"^(?:why|how|what|should|do|does|did|is|are|can|could|would) (?:i|we|you|it|do|is|not(?<!do not))\b",
)

_FILLER = any_of("""
    ok, okay, oh, and, but, also, so, no, nope, yes, yeah, hey, well, actually, btw, by the way, just, again, thanks,
    one more thing, important, note, rule, reminder, fyi, for the record, in general, 另外, 还有, 对了, 但是, 好的,
    注意
""")
_LEADING_FILLER = either(rf"(?:(?!no more|no \w+ in ){_FILLER}[\s,:，：!-]*)*")
_COURTESY = either(r"(?:please|pls|kindly),? |请你?|麻烦你?")
_SCOPE = either(
    rf"{any_of('when, whenever, before, after, if you, every time, in, for, on')} [^,]{{2,80}}, ",
    r"(?:in|for) (?:this|our) (?:repo|repository|project|codebase|team) ",
    r"[^，]{1,20}(?:时|的时候|之?前|里|中)，?",
)
_NEW_REQUEST = any_of("then, now, (?:can|could|would|do) you, what, how, why, let's, ok(?:ay)?\\?, 然后, 帮我")
_CLAUSE_BREAK = either(r"; |；", rf"(?:,| -| ?[—–]|，) ?(?:and |but |so )?(?={_NEW_REQUEST})", r" and (?=then )")
_SOFT_BREAK = either(
    r"(?:[,:]| --?) |[，：—–] ?", r" (?=(?:and|but) (?:please|don'?t|do not|never|always|from now on) )"
)
_HAS_SUBJECT = either(r"^(?:i|he|she|they|it|we|people|my \w+)\b")


def instructions_in(sentence: str) -> Iterator[str]:
    """The parts of one of the user's sentences that are standing instructions."""
    visible = speech.unquoted(sentence)
    for start, end in _clauses(visible):
        for opening in _openings(visible, start, end):
            if _is_rule(visible[opening:end], before=visible[:opening]):
                yield sentence[opening:end].strip()
                break


def _clauses(sentence: str) -> Iterator[tuple[int, int]]:
    start = 0
    for gap in _CLAUSE_BREAK.finditer(sentence):
        yield start, gap.start()
        start = gap.end()
    yield start, len(sentence)


def _openings(sentence: str, start: int, end: int) -> Iterator[int]:
    """The places in a clause where an instruction could begin."""
    for position in [start, *(gap.end() for gap in _SOFT_BREAK.finditer(sentence, start, end))]:
        opening = _skip(_LEADING_FILLER, sentence, position)
        if 0 < end - opening <= _LONGEST_INSTRUCTION:
            yield opening


def _is_rule(clause: str, before: str) -> bool:
    order = clause[_skip(_COURTESY, clause) :]
    if not _opens_like_a_rule(order):
        # A scope stays in the text: "In tests, never use the network" must not become a rule for all code.
        order = order[_skip(_SCOPE, order) :]
        order = order[_skip(_COURTESY, order) :]
        if not _opens_like_a_rule(order):
            return False
    if _QUESTION.search(clause) or _IDIOM.search(clause) or _POINTS_AT_SOMETHING.search(order):
        return False
    if _ONE_OFF.search(clause) or _ONE_OFF.match(before) or _NOT_MEANT.search(before + clause):
        return False
    # In "I work late and never check my email" the second half has the subject of the first.
    continues_narration = before.endswith((" and ", " but ")) and ", " not in before[-6:]
    return not (continues_narration and _HAS_SUBJECT.match(before))


def _opens_like_a_rule(order: str) -> bool:
    if _RULE.match(order) or _REMEMBER_A_FACT.match(order):
        return True
    return bool(_RULE_IF_TECHNICAL.match(order) and _TECHNICAL.search(order))


def _skip(pattern: re.Pattern[str], text: str, position: int = 0) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
