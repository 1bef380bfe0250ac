"""Read Markdown, reStructuredText and plain text: front matter, headings and the sections under them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from knarr.parse.document import Document, Heading, Passage
from knarr.parse.leads import LEAD_REACH, first_paragraph, first_sentence, shorten, without_markup
from knarr.parse.passages import Part, cut, fits, plain_line_ends, stays_whole

_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w#\"'])(.{0,16000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
# Starting with a literal line end lets the search skip from line to line, which "^" would not.
_LANDMARK = re.compile(
    r"\n(?:[ \t]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?P<info>.*)"
    r"| {0,3}(?P<hashes>#{1,6})[ \t]+(?P<title>\S.*)"
    r"|(?P<rule>={2,}+|-{3,}+)[ \t]*+(?=\n|\Z))"
)
_ADORNMENT = re.compile(r"\n(([-=~^\"'`#*+_])\2{2,}+)[ \t]*+(?=\n|\Z)")
# The rule under a table's header, and the rows below it.
_TABLE_BODY = re.compile(r"\n(?=[^\n|]*+\|)[ |:]*+-[-| :]*+(?=\n)(?:\n(?!#)[^\n|]*+\|.*+)++\n*+")
_MAX_TITLE = 120
_SECTIONS_WITH_LEADS = 60  # an overview has no room for more


class _Title(NamedTuple):
    start: int
    end: int
    words: str
    level: int


def cut_text(text: str) -> tuple[Passage, ...]:
    """Cut a chat message into passages. One that the model can read whole stays whole."""
    text = plain_line_ends(text)
    if not fits(text):
        return cut(text, _parts(list(_markdown_titles(text, 0))))
    if text and text == text.strip():
        return (Passage(text, 1, text.count("\n") + 1),)
    return cut(text)


def parse_prose(text: str, *, restructured: bool = False) -> Document:
    fields, body = _front_matter(text)
    titles = list(_restructured_titles(text) if restructured else _markdown_titles(text, body))
    parts = _parts(titles)

    title = fields.get("title") or fields.get("name") or ""
    if not title and titles and not first_paragraph(text[body : titles[0].start]):
        title = shorten(titles[0].words, _MAX_TITLE)
    lead = fields.get("description") or first_paragraph(text[body : body + LEAD_REACH])
    passages = cut(text, _with_tables(text, parts))
    return Document(text, "prose", passages, _outline(text, titles, parts), lead=lead, title=title)


def without_front_matter(text: str) -> str:
    match = _FRONT_MATTER.match(text)
    return text[match.end() :] if match else text


def _front_matter(text: str) -> tuple[dict[str, str], int]:
    """Give the fields that describe the document, and the position at which its body starts."""
    match = _FRONT_MATTER.match(text)
    if match is None:
        return {}, 0
    fields = {}
    for key in ("title", "name", "description"):
        # Each field is read alone, so that a mistake in another one does not lose it.
        if entry := re.search(rf"^{key}:(.*(?:\n(?:[ \t].*|$))*)", match[1], re.MULTILINE):
            fields[key] = " ".join(_scalar(entry[1]).split())
    return fields, match.end()


def _scalar(source: str) -> str:
    if not source.lstrip().startswith(("'", '"', "|", ">")):
        return source  # people write colons in unquoted descriptions, which strict YAML refuses
    import yaml

    try:
        return str(yaml.load(f"value:{source}", yaml.BaseLoader)["value"])
    except (yaml.YAMLError, TypeError, KeyError, ValueError, RecursionError):
        return source


def _markdown_titles(text: str, body: int) -> Iterator[_Title]:
    fence = ""
    floor = body  # where the last landmark ended
    # With the added line end, a match starts at its line's position in `text`.
    for match in _LANDMARK.finditer("\n" + text, body):
        start, end = match.start(), match.end() - 1
        if fence:
            if (match["fence"] or "").startswith(fence) and not match["info"].strip():
                fence = ""
        elif match["fence"]:
            fence = match["fence"]
        elif match["hashes"]:
            words = match["title"].rstrip()
            unclosed = words.rstrip("#")
            words = unclosed if unclosed.endswith(" ") else words
            yield _Title(start, end, _title_words(words), len(match["hashes"]))
        elif above := _line_above(text, start):
            title_start = start - len(above) - 1
            if title_start == floor or (title_start > floor and not _line_above(text, title_start).strip("=- ")):
                yield _Title(title_start, end, _title_words(above), 1 if match["rule"][0] == "=" else 2)
        floor = end + 1


def _restructured_titles(text: str) -> Iterator[_Title]:
    levels: dict[tuple[str, bool], int] = {}  # a style's level is the order in which it first appears
    for match in _ADORNMENT.finditer(text):
        above = _line_above(text, match.start(1))
        if not above or len(match[1]) < len(above.strip()) or _ADORNMENT.match("\n" + above):
            continue
        start = match.start() - len(above)
        overlined = text.endswith(match[1] + "\n", 0, start) and not _line_above(text, start - len(match[1]) - 1)
        level = levels.setdefault((match[2], overlined), len(levels) + 1)
        yield _Title(start - len(match[1]) - 1 if overlined else start, match.end(), _title_words(above), level)


def _line_above(text: str, line_start: int) -> str:
    """Give the previous line, or "" if it is blank or there is none."""
    if line_start == 0:
        return ""
    line = text[text.rfind("\n", 0, line_start - 1) + 1 : line_start - 1]
    return line if line.strip() else ""


def _title_words(source: str) -> str:
    return without_markup(source[: 4 * _MAX_TITLE])[:_MAX_TITLE]


def _parts(titles: list[_Title]) -> list[Part]:
    parts = []
    enclosing: list[_Title] = []
    for title in titles:
        while enclosing and enclosing[-1].level >= title.level:
            enclosing.pop()
        enclosing.append(title)
        parts.append(Part(title.start, tuple([outer.words for outer in enclosing])))
    return parts


def _with_tables(text: str, sections: list[Part]) -> list[Part]:
    """Make a part of each table that needs several passages, so that they all carry its header."""
    if "|" not in text:
        return sections
    parts = {section.start: section for section in sections}
    for body in _TABLE_BODY.finditer(text):
        start = text.rfind("\n", 0, body.start()) + 1
        if stays_whole(text[start : body.end()]):
            continue
        above = bisect_right(sections, start, key=lambda section: section.start)
        path = sections[above - 1].path if above else ()
        columns = ", ".join(filter(None, map(str.strip, text[start : body.start()].split("|"))))
        parts[start] = Part(start, path, columns=columns)
        parts.setdefault(body.end(), Part(body.end(), path))
    return sorted(parts.values())


def _outline(text: str, titles: list[_Title], parts: list[Part]) -> tuple[Heading, ...]:
    if not titles:
        return ()
    starts = [title.start for title in titles] + [len(text)]
    line = text.count("\n", 0, starts[0]) + 1
    first_lines: list[int] = []
    last_lines = [0] * len(titles)
    enclosing: list[int] = []
    for index, part in enumerate(parts):
        section = text[starts[index] : starts[index + 1]]
        enclosing[len(part.path) - 1 :] = [index]
        last_line = line + section.rstrip().count("\n")
        for outer in enclosing:
            last_lines[outer] = last_line
        first_lines.append(line)
        line += section.count("\n")

    outline = []
    for index, title in enumerate(titles):
        lead = first_sentence(text[title.end : starts[index + 1]]) if index < _SECTIONS_WITH_LEADS else ""
        outline.append(Heading(title.words, len(parts[index].path), first_lines[index], last_lines[index], lead))
    return tuple(outline)
