"""Read a Jupyter notebook: its prose, its code and the text that the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from knarr.parse import markdown
from knarr.parse.passages import plain_line_ends

_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_EMBEDDED_IMAGE = re.compile(r"data:image/[\w+]+;base64,[\w+/=]+")


def notebook_to_markdown(text: str) -> str:
    notebook = json.loads(text)
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    sheets = notebook.get("worksheets", [notebook])  # format 3 had several
    return markdown.joined(block for sheet in sheets for cell in sheet["cells"] for block in _cell(cell, language))


def _cell(cell: dict[str, Any], language: str) -> Iterator[str]:
    source = _text(cell.get("source") or cell.get("input"))
    if cell["cell_type"] != "code":
        yield _EMBEDDED_IMAGE.sub("", source).strip()
        return
    yield markdown.fenced(source, language)
    for output in cell.get("outputs", ()):
        if "ename" in output:
            printed = f"{output['ename']}: {output.get('evalue', '')}"
        else:
            printed = _text(output.get("text") or output.get("data", {}).get("text/plain"))
        yield markdown.fenced(_COLOUR.sub("", printed), "output")


def _text(lines: str | list[str] | None) -> str:
    return plain_line_ends("".join(lines or ()))
