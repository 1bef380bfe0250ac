"""Read a Word document: headings, lists, tables, text boxes, notes and comments."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from knarr.parse import markdown
from knarr.parse.package import Package, attribute, of_kind

_HEADING_STYLE = re.compile(r"heading (\d)|title", re.IGNORECASE)  # built-in names are English in every locale
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}  # a fallback repeats a drawing for older readers
_NOTE_MARKS = {"footnoteReference": "", "endnoteReference": "e"}
_APPENDICES = {"footnotes": "", "endnotes": "e", "comments": "c"}
_MAX_STYLE_ANCESTORS = 10
_MAX_SPAN = 63  # Word's limit on columns


def word_to_markdown(data: bytes) -> str:
    package = Package(data)
    main = package.main_part()
    links = package.links(main).values()

    def parts(kind: str) -> list[Element]:
        return [child for name in of_kind(links, kind) if name in package.names for child in package.xml(name)]

    reader = _Reader(parts("styles"), parts("numbering"))
    blocks = list(reader.blocks(package.xml(main)))
    for kind, prefix in _APPENDICES.items():
        for note in parts(kind):
            if words := markdown.one_line(_words(note)):
                blocks.append(f"[^{prefix}{note.get(':id')}]: {words}")
    margins = (markdown.one_line(_words(block)) for block in parts("header") + parts("footer"))
    blocks += [markdown.literal(words) for words in dict.fromkeys(margins) if not words.isdigit()]
    return markdown.joined(blocks)


class _Reader:
    def __init__(self, styles: list[Element], numbering: list[Element]) -> None:
        self._styles = {style.get(":styleId"): style for style in styles if style.tag == "style"}
        schemes = {scheme.get(":abstractNumId"): scheme for scheme in numbering if scheme.tag == "abstractNum"}
        self._formats = {
            (entry.get(":numId"), level.get(":ilvl")): attribute(level, "numFmt", ":val")
            for entry in numbering
            for level in schemes.get(attribute(entry, "abstractNumId", ":val"), ())
        }
        self._counts: dict[str, Counter[int]] = {}

    def blocks(self, parent: Element) -> Iterator[str]:
        for child in parent:
            if child.tag == "p":
                yield self._paragraph(child)
            elif child.tag == "tbl":
                yield markdown.table(_cells(row) for row in _within(child, "tr"))
            elif child.tag not in _UNSEEN:
                yield from self.blocks(child)

    def _paragraph(self, paragraph: Element) -> str:
        words = _words(paragraph)
        lineage = self._lineage(paragraph)

        def inherited(path: str) -> str:
            return next(filter(None, (attribute(element, path, ":val") for element in lineage)), "")

        if named := _HEADING_STYLE.fullmatch(inherited("name")):
            return markdown.heading(int(named[1] or 1), words)
        if (level := inherited("pPr/outlineLvl")) not in ("", "9"):  # 9 is body text
            return markdown.heading(int(level) + 1, words)
        if (numbering := inherited("pPr/numPr/numId")) not in ("", "0"):
            depth = int(inherited("pPr/numPr/ilvl") or 0)
            return markdown.list_item(words, depth, self._marker(numbering, depth))
        return markdown.literal(words)

    def _lineage(self, paragraph: Element) -> list[Element]:
        """The paragraph, its style, and the styles on which that is based."""
        lineage = [paragraph]
        name = attribute(paragraph, "pPr/pStyle", ":val")
        while name in self._styles and len(lineage) < _MAX_STYLE_ANCESTORS:
            lineage.append(self._styles[name])
            name = attribute(lineage[-1], "basedOn", ":val")
        return lineage

    def _marker(self, numbering: str, depth: int) -> str:
        counts = self._counts.setdefault(numbering, Counter())
        counts[depth] += 1
        for deeper in [level for level in counts if level > depth]:
            del counts[deeper]
        is_bullet = self._formats.get((numbering, str(depth)), "bullet") in ("bullet", "none")
        return "-" if is_bullet else f"{counts[depth]}."


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows and cells can be wrapped in content controls."""
    for child in parent:
        if child.tag == tag:
            yield child
        else:
            yield from _within(child, tag)


def _cells(row: Element) -> list[str]:
    cells = []
    for cell in _within(row, "tc"):
        span = min(int(attribute(cell, "tcPr/gridSpan", ":val") or 1), _MAX_SPAN)
        cells += [_words(cell), *[""] * (span - 1)]
    return cells


def _words(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag in _UNSEEN:
        return ""
    if element.tag in _NOTE_MARKS:
        return f"[^{_NOTE_MARKS[element.tag]}{element.get(':id')}]"
    if element.tag == "docPr" and (description := element.get("descr")):
        return f" (Image: {markdown.one_line(description)}) "
    words = _CHARACTERS.get(element.tag) or "".join([_words(child) for child in element])
    return f"\n{words}\n" if element.tag == "p" else words
