"""Write the Markdown that every format is converted to."""

import re
from collections.abc import Iterable, Sequence

_LOOKS_STRUCTURAL = re.compile(r"^(?=#{1,6}\s|```|~~~|(?:={2,}|-{3,})[ \t]*$)", re.MULTILINE)
_LIST_ITEM = re.compile(r" *(?:-|\d+\.) ")


def one_line(text: str) -> str:
    return " ".join(text.split())


def literal(text: str) -> str:
    """Keep a document's own words from being taken for a heading or a fence."""
    return _LOOKS_STRUCTURAL.sub(r"\\", text.strip())


def heading(level: int, title: str) -> str:
    return f"{'#' * min(level, 6)} {one_line(title)}" if title.strip() else ""


def list_item(text: str, depth: int = 0, marker: str = "-") -> str:
    return f"{'    ' * min(depth, 8)}{marker} {one_line(text)}" if text.strip() else ""


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", code))]) + "`"
    code = code.rstrip().lstrip("\n")
    return f"{fence}{language}\n{code}\n{fence}" if code else ""


def table(rows: Iterable[Sequence[str]]) -> str:
    """The first row is the header. Empty rows and columns are left out."""
    filled = [cells for row in rows if any(cells := [one_line(cell).replace("|", "\\|") for cell in row])]
    if not filled:
        return ""
    columns = sorted({index for row in filled for index, cell in enumerate(row) if cell})
    filled[0] += [""] * (columns[-1] + 1 - len(filled[0]))
    # Markdown pads a short row itself, so one very wide row does not widen all the others.
    used = set(columns)
    lines = ["| " + " | ".join([cell for index, cell in enumerate(row) if index in used]) + " |" for row in filled]
    lines.insert(1, "|" + " --- |" * len(columns))
    return "\n".join(lines)


def joined(blocks: Iterable[str]) -> str:
    """Put a blank line between blocks, except within a list."""
    pieces = []
    in_list = False
    for block in filter(None, blocks):
        is_item = _LIST_ITEM.match(block) is not None
        pieces += ["\n" if is_item and in_list else "\n\n", block]
        in_list = is_item
    return "".join(pieces[1:])
