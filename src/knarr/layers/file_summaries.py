"""Say what a file is about, and which lines to read for what."""

import re
from collections.abc import Callable, Sequence

from knarr.layers.summary import MAX_ABSTRACT, MAX_OVERVIEW, Summary, as_sentence, listing
from knarr.parse import Document, Heading
from knarr.parse.leads import shorten, without_markup
from knarr.parse.prose import without_front_matter
from knarr.parse.sections import sections

_MAX_LEAD = 1100  # a skill's description may take 1,024 characters
_MAX_SHOWN_WHOLE = 1200
_NOTICE_ROOM = 100
_BINARY_KINDS = {
    "image": ("png", "jpg", "jpeg", "gif", "webp", "bmp", "ico", "tif", "tiff", "heic", "avif"),
    "audio": ("mp3", "wav", "flac", "ogg", "m4a"),
    "video": ("mp4", "mov", "mkv", "webm", "avi"),
    "archive": ("zip", "tar", "gz", "tgz", "bz2", "xz", "zst", "7z", "jar", "whl"),
    "document": ("pdf", "doc", "docx", "odt", "epub"),
    "workbook": ("xls", "xlsx", "ods"),
    "presentation": ("ppt", "pptx", "odp"),
    "font": ("ttf", "otf", "woff", "woff2"),
}
# A key at the left margin of YAML, a table of TOML or INI, or a key at JSON's first indentation.
_TOP_KEY = re.compile(r"^(?:([\w.-]+):(?=\s)|\[{1,2}([\w.:-]+)\]|(?: {2}|\t)\"([^\"\n]{1,40})\":)", re.MULTILINE)
_TABLE_OR_FENCE = re.compile(r"^(?:\| ?---|```)", re.MULTILINE)
_PAGE = re.compile(r"(?:Page|Slide) \d+")
_LICENCE_NAME = re.compile(r"(?:LICEN[SC]E|COPYING)(?:-\w+)?(?:\.(?:md|txt|rst))?")
_TEST = re.compile(r"(?:test_|[Tt]est(?=[A-Z]))(\w+)")
_PACKAGE_SUMMARY = re.compile(r"Metadata-Version: .*?^Summary: ([^\n]+)", re.MULTILINE | re.DOTALL)
_PAGE_TITLE = re.compile(r"(?:<title>|<h1\b[^<>]*>|\{% block title %\})([^<>{}]*\w[^<>{}]*)[<{]", re.IGNORECASE)
_SELECTOR = re.compile(r"^([^\s{}@/*][^{}\n]{0,40}?) *\{", re.MULTILINE)
_DESCRIPTION = re.compile(r"^ {0,2}\"?description\"? ?[:=] ?[\"']?([^\"\n]{10,})", re.MULTILINE)


def summarise_file(name: str, document: Document, size: int) -> Summary:
    if document.form == "binary":
        cause = f"Its text could not be read: {document.problem}." if document.problem else ""
        description = " ".join(filter(None, (f"{_binary_kind(name)}, {_readable_size(size)}.", document.lead, cause)))
        return Summary(shorten(description, MAX_ABSTRACT), description[:MAX_OVERVIEW])
    if not document.passages:
        return Summary("Empty file.", "Empty file.")

    if name.lower().endswith(".svg"):
        abstract = f"SVG image, {_readable_size(size)}."
    elif _LICENCE_NAME.fullmatch(name):
        abstract = f"Licence: {without_markup(_opening(document))}"
    elif package := _PACKAGE_SUMMARY.match(_opening(document)):
        abstract = f"Package metadata: {package[1]}"
    elif name.endswith((".lock", "-lock.json")):
        abstract = f"Lock file, {_readable_size(size)}."
    elif name.lower().endswith((".html", ".htm")) and document.form == "code":
        abstract = _page_abstract(document)
    elif name.lower().endswith(".css"):
        abstract = _with_listing(document.lead, "Styles", _SELECTOR.findall(_opening(document)))
    elif document.form == "code":
        abstract = _code_abstract(name, document)
    elif document.form == "data":
        abstract = _data_abstract(name, document)
    else:
        abstract = _prose_abstract(name, document)
    instructions = skill_instructions(document.text) if name == "SKILL.md" else ""
    return Summary(shorten(abstract or _opening(document), MAX_ABSTRACT), instructions or _overview(document))


def skill_instructions(text: str) -> str:
    instructions = without_front_matter(text).strip()
    if len(instructions) <= MAX_OVERVIEW:
        return instructions
    notice = "\n\n(The instructions go on in SKILL.md.)"
    kept = instructions[: MAX_OVERVIEW - len(notice)]
    return (kept.rpartition("\n")[0] or kept).rstrip() + notice


def _binary_kind(name: str) -> str:
    suffix = name.rpartition(".")[2].lower()
    kinds = (f"{suffix.upper()} {kind}" for kind, suffixes in _BINARY_KINDS.items() if suffix in suffixes)
    return next(kinds, "Binary file")


def _readable_size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} bytes"


def _opening(document: Document) -> str:
    return "\n".join(passage.text for passage in document.passages[:2])


def _prose_abstract(name: str, document: Document) -> str:
    title, lead = document.title, document.lead
    if lead and name.rpartition("/")[2] == "SKILL.md":
        return lead
    opening = _opening(document)
    body = without_front_matter(opening).strip()
    is_described = "\ndescription:" in opening.removesuffix(body)
    is_note = len(document.passages) <= 2 and len(body) <= MAX_ABSTRACT and not _TABLE_OR_FENCE.search(body)
    if is_note and not is_described:
        note = re.sub(r"^#+ +(.*)", r"\1:", body, flags=re.MULTILINE) if document.outline else body
        if not document.outline or note != body:
            return note.removesuffix(":")

    introduction = lead if lead.lower().startswith(title.lower()) else ": ".join(filter(None, (title, lead)))
    if not is_described and len(introduction) < MAX_ABSTRACT * 0.6:
        parts = [heading.title for heading in document.outline[:80] if heading.depth <= 2 and heading.title != title]
        return _with_listing(introduction, "Covers", [part for part in parts if not _PAGE.fullmatch(part)])
    return introduction


def _page_abstract(document: Document) -> str:
    opening = _opening(document)
    title = _PAGE_TITLE.search(opening)
    if "{%" in opening or "{{" in opening:
        return f"HTML template: {title[1]}" if title else "HTML template."
    return ": ".join(filter(None, (title and title[1], re.sub(r"<[^<>]*>", " ", document.lead).strip())))


def _code_abstract(name: str, document: Document) -> str:
    top_level = [heading for heading in document.outline if heading.depth == 1]
    public = [heading for heading in top_level if not heading.title.startswith("_")]
    if not public and not document.variables:
        public = [heading for heading in top_level if not heading.title.startswith("__")]
    variables = [variable for variable in document.variables if not variable.startswith("_")]
    if not public and variables:
        return _with_listing(document.lead, "Defines", variables)
    if not public:
        return _with_listing(document.lead, "Imports", list(document.imports))

    if tested := [match[1].replace("_", " ") for heading in public if (match := _TEST.fullmatch(heading.title))]:
        return _with_listing(shorten(document.lead, 170), "Tests", tested)

    public.sort(key=lambda heading: _prominence(heading, name), reverse=True)
    main = public[0]
    names = list(dict.fromkeys(heading.title for heading in public))
    if len(names) == 1:
        names += dict.fromkeys(h.title for h in document.outline if h.depth == 2 and not h.title.startswith("_"))
    if document.lead:
        return _with_listing(shorten(document.lead, 170), "Defines", names)
    # Only the main definition speaks for the file: what a lesser one says would mislead.
    if main.lead and (main.last_line - main.first_line) * 4 > document.passages[-1].last_line:
        return _with_listing(f"{main.title}: {main.lead}", "Also defines", names[1:])
    return _with_listing("", "Defines", names)


def _prominence(definition: Heading, file_name: str) -> tuple[bool, int]:
    """The definition that a file is named after matters most, and then the longest."""
    stem = file_name.rpartition("/")[2].partition(".")[0].replace("_", "").lower()
    is_namesake = definition.title.replace("_", "").lower() in (stem, stem.removesuffix("s"))
    return is_namesake, definition.last_line - definition.first_line


def _data_abstract(name: str, document: Document) -> str:
    if name.lower().endswith((".csv", ".tsv")):
        return "Table beginning: " + _opening(document).replace("\n", " / ")
    if len(document.text) <= MAX_ABSTRACT:
        return document.text
    beginning = document.text[:20_000]
    description = _DESCRIPTION.search(beginning)
    keys = ["".join(groups) for groups in _TOP_KEY.findall(beginning)]
    return _with_listing(description[1].strip() if description else "", "Sets", keys)


def _with_listing(introduction: str, verb: str, names: list[str]) -> str:
    opening = f"{as_sentence(introduction)} {verb}".lstrip()
    return listing(opening, list(dict.fromkeys(names))) or introduction


def _overview(document: Document) -> str:
    if len(document.outline) < 2 and len(document.text) <= _MAX_SHOWN_WHOLE:
        return document.text.strip()

    blocks = [shorten(document.lead, _MAX_LEAD), listing("Imports:", list(document.imports), 300)]
    introduction = "".join(f"{block}\n\n" for block in blocks if block)
    room = MAX_OVERVIEW - len(introduction) - _NOTICE_ROOM
    if document.form == "prose" and document.outline and len(divided := sections(document)) > 1:
        return introduction + _outline(
            [Heading(s.title, s.depth, s.first_line, s.last_line, s.lead) for s in divided], room
        )
    has_outline = len(document.outline) > (1 if document.form == "prose" else 0)
    return introduction + (_outline(document.outline, room) if has_outline else _landmarks(document, room))


def _outline(outline: Sequence[Heading], room: int) -> str:
    """Give the fullest form that fits: detail goes first, then the deeper levels, then the end."""
    if text := _fitted(outline, _in_full, room):
        return text
    for line in (_public_in_full, _with_short_leads, _top_in_full, _name_only):
        if text := _fitted(outline, line, room):
            return f"{text}\n(Some details are left out for space.)"

    # Every entry of the outer levels, and as many of the next as there is room for.
    chosen = set()
    for index in sorted(range(len(outline)), key=lambda index: outline[index].depth):
        room -= len(_name_only(outline[index])) + 1
        if room < 0:
            break
        chosen.add(index)
    lines = [_name_only(outline[index]) for index in sorted(chosen)]
    last_line = max(heading.last_line for heading in outline)
    return "\n".join(
        [*lines, f"({len(outline) - len(lines)} more entries are not shown; the last ends at L{last_line}.)"]
    )


def _fitted(outline: Sequence[Heading], line_for: Callable[[Heading], str], room: int) -> str:
    lines = []
    for heading in outline:
        lines.append(line_for(heading))
        room -= len(lines[-1]) + 1
        if room < 0:
            return ""
    return "\n".join(lines)


def _entry(heading: Heading, label: str, lead: str = "") -> str:
    line = f"{'  ' * (heading.depth - 1)}- {label} (L{heading.first_line}-L{heading.last_line})"
    return f"{line}: {lead}" if lead else line


def _in_full(heading: Heading) -> str:
    return _entry(heading, heading.signature or heading.title, heading.lead)


def _public_in_full(heading: Heading) -> str:
    return _name_only(heading) if heading.title.startswith("_") else _in_full(heading)


def _with_short_leads(heading: Heading) -> str:
    if heading.depth == 1 or heading.title.startswith("_"):
        return _public_in_full(heading)
    return _entry(heading, heading.title, shorten(heading.lead, 70))


def _top_in_full(heading: Heading) -> str:
    return _public_in_full(heading) if heading.depth == 1 else _name_only(heading)


def _name_only(heading: Heading) -> str:
    return _entry(heading, heading.title)


def _landmarks(document: Document, room: int) -> str:
    """For a file without structure, show how evenly spaced stretches of it begin."""
    passages = document.passages
    width = 100
    step = -(-len(passages) // min(16, room // (width + 30)))
    lines = []
    for start in range(0, len(passages), step):
        first, last = passages[start], passages[min(start + step, len(passages)) - 1]
        lines.append(f"- L{first.first_line}-L{last.last_line}: {shorten(first.text, width)}")
    return "\n".join(["How each part begins:", *lines])
