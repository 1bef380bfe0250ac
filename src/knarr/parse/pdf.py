"""Read a PDF page by page, and picture the pages that have no text."""

from __future__ import annotations

import io
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from knarr.parse import markdown
from knarr.parse.document import Document
from knarr.parse.layout import Span, page_to_blocks
from knarr.parse.leads import first_full_paragraph
from knarr.parse.limits import ENCRYPTED, Unreadable
from knarr.parse.prose import parse_prose

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument, PdfPage  # type: ignore[import-untyped]

_PDFIUM = threading.RLock()  # it is not thread-safe, even across documents
_WORD = re.compile(r"[^\s\0]+")
_PICTURE_PIXELS = 1600  # along the longer side, which is enough to read print
_PAGES_NAMED = 8


def parse_pdf(data: bytes) -> Document:
    from pypdfium2 import PdfiumError

    blocks, scanned, damaged = [], [], []
    with _PDFIUM, closing(_open(data)) as pdf:
        for number in range(1, len(pdf) + 1):
            try:
                with closing(pdf[number - 1]) as page:
                    if lines := _lines(page):
                        blocks += [f"## Page {number}", *page_to_blocks(lines)]
                    elif _has_marks(page):
                        scanned.append(number)
            except PdfiumError:
                damaged.append(number)

    causes = [_about(scanned, "no text, as in a scan"), _about(damaged, "damaged content")]
    problem = "; ".join(filter(None, causes))
    if not blocks:
        raise Unreadable(problem or "it has no text")
    document = parse_prose(markdown.joined(blocks) + "\n")
    # "Page 1" is no title, but a heading that opens that page is.
    title = blocks[1].removeprefix("### ") if blocks[1].startswith("### ") else ""
    return replace(document, title=title, lead=first_full_paragraph(document.text) or document.lead, problem=problem)


def scanned_pages(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Give the number, from 1, and a JPEG of each page that shows something but has no text.

    A file or a page that cannot be opened gives nothing: `parse` reports those.
    """
    try:
        with _PDFIUM:
            pdf = _open(data)
            count = len(pdf)
    except Unreadable:
        return
    try:
        for index in range(count):
            if picture := _picture_if_scanned(pdf, index):
                yield index + 1, picture
    finally:
        with _PDFIUM:
            pdf.close()


def _open(data: bytes) -> PdfDocument:
    from pypdfium2 import PdfDocument, PdfiumError, raw

    try:
        return PdfDocument(data)
    except PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(ENCRYPTED if is_locked else "it is damaged, or is not a PDF") from None


def _picture_if_scanned(pdf: PdfDocument, index: int) -> bytes | None:
    from pypdfium2 import PdfiumError

    picture = io.BytesIO()
    try:
        with _PDFIUM, closing(pdf[index]) as page:
            with closing(page.get_textpage()) as characters:
                if _WORD.search(characters.get_text_range()) or not _has_marks(page):
                    return None
            with closing(page.render(scale=_PICTURE_PIXELS / max(*page.get_size(), 1))) as bitmap:
                bitmap.to_pil().convert("RGB").save(picture, "JPEG", quality=85)
    except PdfiumError:
        return None
    return picture.getvalue()


def _has_marks(page: PdfPage) -> bool:
    from pypdfium2 import raw

    return bool(raw.FPDFPage_CountObjects(page))


def _lines(page: PdfPage) -> list[list[Span]]:
    """The page's words with their places, line by line in reading order."""
    from pypdfium2 import raw

    lines: list[list[Span]] = [[]]
    with closing(page.get_textpage()) as characters:
        handle, count = characters.raw, characters.count_chars()
        text = characters.get_text_range()
        if len(text) != count:  # positions in the text must be those of the characters
            text = "".join([chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF)) for index in range(count)])
        first, last = raw.FS_RECTF(), raw.FS_RECTF()
        end = 0
        for word in _WORD.finditer(text):
            if "\n" in text[end : word.start()]:
                lines.append([])
            end = word.end()
            raw.FPDFText_GetLooseCharBox(handle, word.start(), first)
            raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
            lines[-1].append(Span(word[0], first.left, last.right, last.bottom, last.top - last.bottom))
    return list(filter(None, lines))


def _about(pages: list[int], what: str) -> str:
    if not pages:
        return ""
    named = ", ".join(map(str, pages[:_PAGES_NAMED]))
    if len(pages) > _PAGES_NAMED:
        named += f" and {len(pages) - _PAGES_NAMED:,} more"
    return f"page {named} has {what}" if len(pages) == 1 else f"pages {named} have {what}"
