"""Choose how to read a file, by its name."""

from dataclasses import replace

from knarr.parse.code import parse_code
from knarr.parse.data import parse_data, parse_delimited, unescaped
from knarr.parse.decoding import decode
from knarr.parse.document import Document
from knarr.parse.languages import GRAMMARS, OTHER_CODE
from knarr.parse.passages import cut, plain_line_ends
from knarr.parse.prose import parse_prose

_NESTED_DATA = {"json", "ipynb", "xml", "rss", "atom", "yaml", "yml"}
_FLAT_DATA = {
    *("jsonl", "ndjson", "svg", "log", "lock", "map", "toml", "ini", "cfg", "conf", "properties"),
    *("gitignore", "gitattributes", "dockerignore", "editorconfig"),
}
_BINARY_FORMATS = {
    "PDF": "pdf",
    "Word document": "docx docm dotx",
    "presentation": "pptx pptm ppsx potx",
    "workbook": "xlsx xlsm xltx xlsb xls ods",
    "book": "epub",
    "image": "png jpg jpeg gif webp bmp tif tiff avif",
}
_TEXT_FORMATS = {"table": "csv tsv", "page": "html htm xhtml", "feed": "xml rss atom", "notebook": "ipynb"}
_KINDS = {suffix: kind for kind, suffixes in (_BINARY_FORMATS | _TEXT_FORMATS).items() for suffix in suffixes.split()}
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NOT_READ = {"doc", "ppt", "odt", "odp"}

_READ_NATIVELY = ("PDF", "workbook")
_LONG_PARSE_BYTES = 2**20  # starting a process costs about a tenth of reading this much
_PACKED_TEXT_RATIO = 8


def parse(name: str, content: bytes | str) -> Document:
    """Read a file's content. Bytes become Markdown or plain text with "\\n" line ends; a string stays as it is."""
    suffix = name.rpartition("/")[2].rpartition(".")[2].lower()  # or the whole name, as for a Makefile
    if isinstance(content, str):
        return _as_written(suffix, content)
    if _is_risky_or_long(suffix, content):
        from knarr.parse import apart

        return apart.run(_from_bytes, suffix, content)
    return _from_bytes(suffix, content)


def _is_risky_or_long(suffix: str, data: bytes) -> bool:
    kind = _KINDS.get(suffix)
    if kind in _BINARY_FORMATS:
        return kind in _READ_NATIVELY or (kind != "image" and len(data) * _PACKED_TEXT_RATIO > _LONG_PARSE_BYTES)
    return len(data) > _LONG_PARSE_BYTES and decode(data[:4096]) is not None


def _from_bytes(suffix: str, data: bytes) -> Document:
    kind = _KINDS.get(suffix)
    if kind in _BINARY_FORMATS and not data:
        return Document("", "binary", problem="it is empty")
    if kind is None or not data:
        return _decoded(suffix, decode(data))
    from knarr.parse import formats

    if kind in _TEXT_FORMATS:
        text = decode(data)
        if text is None:
            return Document("", "binary", problem="it is damaged, or is not text")
        return formats.from_text(kind, text, lambda: _as_written(suffix, text))

    document = formats.from_bytes(kind, data)
    if document.problem and kind == "workbook" and not data.startswith(_SIGNATURES) and (export := decode(data)):
        # Many systems export a web page or delimited text under the name of a workbook.
        return _from_bytes("html" if export.lstrip().startswith("<") else "csv", data)
    return document


def _decoded(suffix: str, text: str | None) -> Document:
    if text is not None:
        return _as_written(suffix, text)
    problem = f"knarr does not read .{suffix} files; save it as PDF, .docx or .pptx" if suffix in _NOT_READ else ""
    return Document("", "binary", problem=problem)


def _as_written(suffix: str, text: str) -> Document:
    plain = plain_line_ends(text.removeprefix("\ufeff"))
    if suffix in ("json", "jsonl", "ndjson"):
        plain = unescaped(plain)
    if suffix in GRAMMARS or suffix in OTHER_CODE or plain.startswith("#!"):
        document = parse_code(plain, GRAMMARS.get(suffix))
    elif suffix in _NESTED_DATA:
        document = parse_data(plain)
    elif suffix in _FLAT_DATA:
        document = Document(plain, "data", cut(plain))
    elif _KINDS.get(suffix) == "table":
        document = parse_delimited(plain)
    else:
        document = parse_prose(plain, restructured=suffix == "rst")
    return document if plain is text else replace(document, text=text)
