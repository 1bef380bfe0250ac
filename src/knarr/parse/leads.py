"""Find the words with which a text introduces itself."""

import re

LEAD_REACH = 4000  # an introduction further in than this many characters is not one
_MAX_LEAD = 600
_MAX_SENTENCE = 160
_MIN_FULL = 100

_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|script)\b.*?(?:</\1>|\Z)"
    r"|^ {0,3}(```|(?<![^\n]\n)~~~).*?(?:^ {0,3}\2|\Z)",  # tildes directly under a line underline it
    re.DOTALL | re.MULTILINE,
)
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_HEADING = re.compile(r"^#{1,6} .*|^(?:.+\n)?(?:={3,}|-{3,}|~{3,}|\^{3,}|\*{3,})[ \t]*$", re.MULTILINE)
# Directives, fields, tables, link targets, admonitions, templates and examples of code.
_NOT_PROSE = re.compile(r"\.\. |:[\w -]+:(?!`)|\||\[[^\]\n]+\]:|!!! |\?\?\?|::: |>>> |\{[%{]|[\w.]+ = |assert \S+ ")
_LEGAL = re.compile(
    r"copyright\s+(?:\(c\)|©|\d{4})|©|spdx-|licen[sc]ed (?:under|to)|all rights reserved|permission is hereby"
    r"|redistribution and use|is free software|without (?:any )?warrant"
    r"|licen[sc]es/|(?:copy of|under) the \S* ?licen[sc]e|@licen[sc]e",
    re.IGNORECASE,
)
_IMAGE = re.compile(r"!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])")
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\](?!\[))")
_EMPHASIS_OR_REFERENCE = re.compile(r"(?<![^\s(])(?:\*(\w[\w -]*)(?<! )\*|\[([A-Za-z][\w -]+)\])(?![^\s.,;:)])")
_MARKUP = re.compile(
    r"</?(?:a|b|br|code|div|em|h\d|hr|i|img|p|picture|source|span|strong|sub|summary|sup)\b[^<>]*>"
    r"|:[a-z:]{2,12}:(?=`)|(?<=`)[~.](?=\w)| <[^<>]*>(?=`)|(?<=[\w>])`_{1,2}(?!\w)|`+|\*\*|^> ",
    re.MULTILINE,
)
_MAY_HAVE_MARKUP = re.compile(r"[\[<>`*]")
_POINTS_AT_EXAMPLE = re.compile(r"(?:like this|like so|as follows|example|usage):+$", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?](?= |$)(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\b\d.)(?<!\.\.)|[。！？]")


def first_paragraph(text: str) -> str:
    """Give the first paragraph of prose, passing over headings, badges, code and legal notices."""
    text = text[:LEAD_REACH]
    if "<" in text or "```" in text or "~~~" in text:
        text = _HIDDEN.sub("", text)
    for match in _PARAGRAPH.finditer(text):
        paragraph = _HEADING.sub("", match[0][: 2 * _MAX_LEAD]).strip()
        if _NOT_PROSE.match(paragraph) or text.endswith("   ", 0, match.start()):
            continue
        words = without_markup(paragraph)
        if any(map(str.isalpha, words)) and not is_legal_notice(words):
            return shorten(words, _MAX_LEAD)
    return ""


def first_full_paragraph(text: str) -> str:
    """In a converted document, the first paragraph is often a date, a byline or a label. Prefer one with sentences."""
    paragraphs = map(first_paragraph, text[:LEAD_REACH].split("\n\n"))
    return next((words for words in paragraphs if len(words) >= _MIN_FULL and _SENTENCE_END.search(words)), "")


def first_sentence(text: str) -> str:
    paragraph = first_paragraph(text)
    if _POINTS_AT_EXAMPLE.search(paragraph) and not _SENTENCE_END.search(paragraph):
        return ""
    end = _SENTENCE_END.search(paragraph)
    return shorten(paragraph[: end.end()] if end else paragraph, _MAX_SENTENCE)


def is_legal_notice(text: str) -> bool:
    lowered = text.lower()  # plain searches are many times faster than the pattern, and usually settle it
    for clue in ("licen", "right", "©", "warrant", "hereby", "free software", "redistribution"):
        if clue in lowered:
            return _LEGAL.search(text) is not None
    return False


def without_markup(text: str) -> str:
    """Reduce Markdown, reStructuredText or simple HTML to its words, on one line."""
    if _MAY_HAVE_MARKUP.search(text):
        text = _MARKUP.sub("", _LINK.sub(r"\1", _IMAGE.sub("", text)) if "[" in text else text)
        text = _EMPHASIS_OR_REFERENCE.sub(r"\1\2", text)
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """Fit `text` on one line of `limit` characters, ending at a sentence or a word if possible."""
    line = " ".join(text.lstrip()[: 8 * limit].split())
    if len(line) <= limit:
        return line
    sentence_end = max(line.rfind(". ", 0, limit), line.rfind("。", 0, limit))
    if sentence_end > limit * 0.6:
        return line[: sentence_end + 1]
    word_end = line.rfind(" ", 0, limit)
    return line[: word_end if word_end > limit * 0.6 else limit - 1].rstrip(",;: ") + "…"
