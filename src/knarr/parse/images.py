"""Read what an image says about itself, without decoding its pixels.

Only the fields named here are read, so the place where a photograph was taken never reaches a summary or a search.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING
from xml.parsers.expat import ExpatError

from knarr.parse.decoding import decode
from knarr.parse.document import Document
from knarr.parse.leads import shorten
from knarr.parse.limits import Unreadable
from knarr.parse.package import read_xml
from knarr.parse.passages import cut

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_EXIF = {270: "Description", 315: "Author", 271: "Camera", 272: "Camera", 36867: "Taken", 33432: "Copyright"}
_WINDOWS_EXIF = {40091: "Title", 40092: "Comment", 40093: "Author", 40094: "Keywords", 40095: "Description"}
_EXIF_DETAILS = 34665
_XMP = {"title": "Title", "description": "Description", "creator": "Author", "subject": "Keywords"}
_TEXT_KEYS = ("title", "description", "author", "keywords", "comment", "copyright", "parameters")
_EXIF_DATE = re.compile(r"^(\d{4}):(\d\d):(\d\d)")
_MAX_VALUE = 2000


def parse_image(data: bytes) -> Document:
    """An image stays binary. Its passages hold its metadata, and its lead says what it is."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise Unreadable("it has too many pixels to open safely") from None
    fields: dict[str, dict[str, None]] = {}
    with image:
        size = f"{image.width} × {image.height} pixels"
        for label, value in (*_xmp(image), *_exif(image), *_text(image)):
            if words := shorten(value.replace("\0", " ").encode(errors="ignore").decode(), _MAX_VALUE):
                fields.setdefault(label, {})[words] = None
    values = {label: ", ".join(words) for label, words in fields.items()}
    text = "\n".join([f"{image.format} image, {size}", *(f"{label}: {words}" for label, words in values.items())])
    caption = ": ".join(values[label] for label in ("Title", "Description") if label in values)
    return Document("", "binary", cut(text), lead=shorten(f"{size}. {caption}", 200), title=values.get("Title", ""))


def _exif(image: Image) -> Iterator[tuple[str, str]]:
    if image.format == "PNG" and "exif" not in image.info:
        return  # Pillow would decode the pixels to look behind them
    with suppress(SyntaxError, ValueError, OSError):  # broken metadata does not make a broken image
        exif = image.getexif()
        for tag, value in {**exif, **exif.get_ifd(_EXIF_DETAILS)}.items():
            if tag in _WINDOWS_EXIF and isinstance(value, bytes):
                yield _WINDOWS_EXIF[tag], value.decode("utf-16-le", "ignore")
            elif tag in _EXIF and isinstance(value, str):
                # Pillow reads these as Latin-1, but cameras and editors write UTF-8.
                yield _EXIF[tag], _EXIF_DATE.sub(r"\1-\2-\3", decode(value.encode("latin-1", "replace")) or "")


def _xmp(image: Image) -> Iterator[tuple[str, str]]:
    if packet := image.info.get("xmp"):
        with suppress(ExpatError, Unreadable):
            for element in read_xml(packet.rstrip(b"\0")).iter():
                if element.tag in _XMP:
                    yield from ((_XMP[element.tag], words) for words in element.itertext())


def _text(image: Image) -> Iterator[tuple[str, str]]:
    for key, value in image.info.items():
        if str(key).lower() in _TEXT_KEYS:
            yield str(key).capitalize(), (decode(value) or "") if isinstance(value, bytes) else str(value)
