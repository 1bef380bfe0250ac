"""The sentences that someone really said in a message, without what they pasted or a program injected.

Messages can be megabytes long. Each step is one pass, and each pattern is anchored or has bounded repeats.
"""

import re
from collections.abc import Iterator

from knarr.memory.patterns import any_of, either, straighten

# Nobody types a longer sentence: it is data, or a page without punctuation.
LONGEST_SENTENCE = 1000
HIDDEN_CODE = "■"
_HIDDEN_QUOTE = "□"

_TAG = re.compile(r"(?:(?P<closing></)|(?<!`)<)(?P<name>[A-Za-z][\w:-]{0,40})(?:\s[^<>]{0,500})?>")
_INJECTED_TAG = either(r"knarr-context", r"system[-_].*", r".*[-_](?:reminder|instructions|context)")
_SPEECH_TAGS = {"user_query", "user_message", "b", "i", "em", "strong"}

_FENCE = re.compile(r"\s{0,8}(?:[-*] |\d\. )?(?P<mark>`{3,}+(?=[^`]*$)|~{3,}|\"{3}(?!.*\"{3}))")
_LIST_MARK = re.compile(r"\s*+(?:[-*+•]\s+|\d{1,2}(?:[.)]\s+|、))")
_HEADING = re.compile(r"^(?:#{1,6} |\*\*)([^\n*:]{1,80}):?(?:\*\*:?)?$", re.MULTILINE)
_LOG_LEVEL = r"(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL|FAILED|PASSED)"
_MACHINE_LINE = either(
    r"[>|{}\[\]]|\$ |//|/\*|#|@@|\+\+\+|---|===|diff --git",  # quotes, tables, JSON, shells, comments, diffs
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|(?:\w{3} +\d\d? )?\d\d:\d\d:\d\d",  # timestamps
    rf"(?-i:(?:\w{{1,20}} )?{_LOG_LEVEL}\b|E {{3}})",
    r"(?:error|warning|hint|fatal|remote)(?:\[\w{1,20}\])?:",
    r"Traceback \(|File \"|Caused by:|During handling of|at \S{1,200}\(",
    r"[\w.]{1,100}(?:Error|Exception|Warning):",
    r"\S{1,200}:\d+:",  # a compiler's complaint
    r"(?-i:(?:def|class|function|func|fn) \w{1,80}[(:]|import [\w.]+$|from [\w.]{1,80} import )",
    r"(?:const |let |var )?[\w.]{1,80} [-+:]?= |[\w.]{1,80}\(.*[);]$",
    r"(?:user|assistant|system|human|ai|bot):",  # a pasted transcript
)

_PAGE = any_of("""
    page, webpage, article, post, e-?mail, letter, document, docs?, documentation, readme, guide, manual, text,
    transcript, excerpt, passage, paragraph, essay, story, poem, lyrics, thread, ticket, comment, review, prompt,
    content, contents, blog, policy, 文章, 网页, 页面, 邮件, 文档, 内容, 原文, 这段
""")
_POINTER = any_of("here, this, these, following, below, pasted?, copied, from, says, 以下, 下面, 如下, 这[是篇段封个]")
_TEXT_JOB = any_of("summari[sz]e, translate, proofread, rewrite, paraphrase, tl;?dr, 翻译, 总结, 润色")
_REPORTING = any_of("says?, said, wrote, writes, reads, states, told \\w+, quote, 说, 写道, 写着")
_INTRODUCES_PASTE = either(rf"{_POINTER}.{{0,60}}{_PAGE}", rf"{_PAGE}.{{0,60}}{_POINTER}", _TEXT_JOB, rf"{_REPORTING}$")
_NAMES_A_PAGE = either(_PAGE, _TEXT_JOB)
_COLON = re.compile(r":(?=\s|$)|：")
_PAGE_HEADER = either(r"(?:from|subject|url|source|title): \S", r"dear \w{1,30}(?: \w{1,30})?,$", "skip to content")

_QUOTED = re.compile(
    r"""
      `[^`\n]{1,300}`
    | "[^"]{1,2000}"
    | “[^“”]{1,2000}” | 「[^「」]{1,2000}」 | «[^«»]{1,2000}»
    | (?<![\w'])'(?=\w)(?:[^'\n]|(?<=\w)'(?=\w)){1,300}+'(?!\w)
    """,
    re.VERBOSE,
)
_LEADS_TO_QUOTATION = either(rf"(?:^|[.!?。！？:：\n]|{_REPORTING},?)\s*$")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bMr)(?<!\bDr)(?<!\bMs)[.!?](?=\s)|[。！？](?![。！？])|\n"
)
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{59}[\w,])\n(?=[a-z])")


def sentences(text: str, *, is_reply: bool = False) -> list[str]:
    """The author's own sentences, in order, each on one line.

    In an assistant's reply, headings are kept, ending in a colon, and "Here is the text:" introduces its own words.
    """
    text = _without_tagged_spans(text)
    if is_reply:
        text = _HEADING.sub(r"\1:", text)
    prose = "\n".join(_prose_lines(text, expect_pastes=not is_reply))
    prose = _WRAPPED_LINE.sub(" ", prose)
    prose = _QUOTED.sub(_unless_quotation, prose)
    pieces = (" ".join(piece.split()) for piece in _split_sentences(prose))
    return [piece for piece in pieces if len(piece) <= LONGEST_SENTENCE and any(map(str.isalpha, piece))]


def unquoted(text: str) -> str:
    """The text as rules should see it: quoted terms and inline code hidden, every character in its place."""
    return _QUOTED.sub(_hidden, straighten(text))


def _hidden(quoted: re.Match[str]) -> str:
    return (HIDDEN_CODE if quoted[0].startswith("`") else _HIDDEN_QUOTE) * len(quoted[0])


def _without_tagged_spans(text: str) -> str:
    tags = list(_TAG.finditer(text))
    last_closing = {tag["name"]: tag.start() for tag in tags if tag["closing"]}
    kept: list[str] = []
    kept_before: dict[str, int] = {}
    resume_at = 0
    inside, depth = "", 0
    for tag in tags:
        name = tag["name"]
        if depth:
            if name == inside:
                depth += -1 if tag["closing"] else 1
                resume_at = tag.end()
        elif name in _SPEECH_TAGS:
            kept.append(text[resume_at : tag.start()])
            resume_at = tag.end()
        elif tag["closing"]:
            # A surplus closing tag means that the injected text itself held one, and went on until here.
            if _INJECTED_TAG.fullmatch(name):
                del kept[kept_before.get(name, 0) :]
                resume_at = tag.end()
        elif _INJECTED_TAG.fullmatch(name) or last_closing.get(name, -1) > tag.start():
            kept.append(text[resume_at : tag.start()] + "\n")
            kept_before[name] = len(kept)
            inside, depth = name, 1
    if not depth:
        kept.append(text[resume_at:])
    return "".join(kept)


def _prose_lines(text: str, expect_pastes: bool) -> Iterator[str]:
    """Yield each line of prose, and an empty line in place of anything else."""
    fence = ""
    paste_follows = False
    for line in text.splitlines():
        stripped = line.strip()
        if fence:
            if stripped.startswith(fence) and not stripped.strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence, paste_follows = opening["mark"], False
            yield ""
        elif not stripped or _is_indented_code(line) or _MACHINE_LINE.match(stripped):
            # A log or a block quote is the paste that was announced. A page may begin with a heading or a link.
            paste_follows = paste_follows and stripped[:1] in ("", "#", "[")
            yield ""
        elif paste_follows or (expect_pastes and _PAGE_HEADER.match(stripped)):
            return  # Nothing marks where a bare paste ends, so none of the rest can be trusted.
        elif expect_pastes and (colon := _paste_colon(stripped)) is not None:
            yield stripped[:colon]
            pasted = stripped[colon + 1 :].strip()
            is_one_line = _QUOTED.match(pasted) or (pasted and not _NAMES_A_PAGE.search(stripped, 0, colon))
            paste_follows = not is_one_line
        elif list_mark := _LIST_MARK.match(line):
            yield ""
            yield _without_emphasis(line[list_mark.end() :])
        else:
            yield _without_emphasis(stripped)


def _is_indented_code(line: str) -> bool:
    return line.startswith(("    ", "\t")) and not _LIST_MARK.match(line)


def _without_emphasis(line: str) -> str:
    return re.sub(r"(?<![\w/*`])\*\*(?=[\w`])([^*]{1,200})\*\*", r"\1", line)


def _paste_colon(line: str) -> int | None:
    """Where a line such as "Here is the page:" hands over to someone else's text."""
    colon = _COLON.search(line, 0, LONGEST_SENTENCE)
    if colon is None:
        return None
    introduction = _SENTENCE_END.split(line[: colon.start()])[-1]
    return colon.start() if _INTRODUCES_PASTE.search(introduction) else None


def _unless_quotation(quoted: re.Match[str]) -> str:
    """Drop someone else's sentence, but keep a quoted term, which is part of the author's own."""
    before = quoted.string[max(0, quoted.start() - 20) : quoted.start()]
    inner = quoted[0][1:-1]
    is_sentence = len(inner.split()) > 2 or (not inner.isascii() and len(inner) > 4)
    if quoted[0].startswith("`") or not is_sentence or not _LEADS_TO_QUOTATION.search(before):
        return quoted[0]
    return "…\n" if inner[-1] in ".!?。！？" else "…"


def _split_sentences(prose: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(unquoted(prose)):
        yield prose[start : end.end()]
        start = end.end()
    yield prose[start:]
