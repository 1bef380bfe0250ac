"""Convert the formats that are not read as they are written. Only such a file makes this module load."""

from collections.abc import Callable
from dataclasses import replace

from knarr.parse.document import Document
from knarr.parse.images import parse_image
from knarr.parse.leads import first_full_paragraph
from knarr.parse.limits import Unreadable
from knarr.parse.notebooks import notebook_to_markdown
from knarr.parse.pages import page_to_markdown
from knarr.parse.pdf import parse_pdf
from knarr.parse.prose import parse_prose
from knarr.parse.publications import book_to_markdown, feed_to_markdown
from knarr.parse.slides import slides_to_markdown
from knarr.parse.tables import delimited_to_markdown, workbook_to_markdown
from knarr.parse.word import word_to_markdown

_FROM_BYTES: dict[str, Callable[[bytes], str]] = {
    "Word document": word_to_markdown,
    "presentation": slides_to_markdown,
    "workbook": workbook_to_markdown,
    "book": book_to_markdown,
}
# These give None for a file that is better read as it is written.
_FROM_TEXT: dict[str, Callable[[str], str | None]] = {
    "table": delimited_to_markdown,
    "page": page_to_markdown,
    "feed": feed_to_markdown,
    "notebook": notebook_to_markdown,
}


def from_bytes(kind: str, data: bytes) -> Document:
    try:
        if kind == "PDF":
            return parse_pdf(data)
        if kind == "image":
            return parse_image(data)
        if text := _FROM_BYTES[kind](data):
            return _document(kind, text)
        problem = "it has no text"
    except Exception as error:
        problem = _cause(kind, error)
    return Document("", "binary", problem=problem)


def from_text(kind: str, text: str, as_written: Callable[[], Document]) -> Document:
    try:
        converted = _FROM_TEXT[kind](text)
    except Exception as error:
        return replace(as_written(), problem=f"{_cause(kind, error)}, so it is read as plain text")
    return _document(kind, converted) if converted else as_written()


def _document(kind: str, text: str) -> Document:
    # JSON can spell half a character, which could not be stored.
    document = parse_prose(text.replace("\r", " ").replace("\0", " ").encode(errors="replace").decode() + "\n")
    if kind in ("page", "Word document"):
        return replace(document, lead=first_full_paragraph(document.text) or document.lead)
    if kind not in ("table", "workbook"):
        return document
    lines = document.text[:20_000].split("\n")
    header = next((line for line in lines if line.startswith("| ")), "").strip("| ").replace(" | ", ", ")
    return replace(document, title="", lead=f"{document.lead} Table with the columns {header[:400]}.".lstrip())


def _cause(kind: str, error: Exception) -> str:
    """Damage shows as whatever error a library happens to meet first, so every error counts as damage."""
    if isinstance(error, ImportError):
        raise error  # the fault of the installation, and not of the file
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, MemoryError):
        return "reading it takes too much memory"
    return f"it is damaged, or is not a valid {kind}"
