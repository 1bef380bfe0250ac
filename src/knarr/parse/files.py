"""Choose how to read a file, by its name."""

from dataclasses import replace

from knarr.parse.code import parse_code
from knarr.parse.decoding import decode
from knarr.parse.document import Document
from knarr.parse.languages import GRAMMARS, OTHER_CODE
from knarr.parse.passages import cut, plain_line_ends
from knarr.parse.prose import parse_prose

_DATA = {
    *("csv", "tsv", "json", "jsonl", "ndjson", "ipynb", "xml", "svg", "log", "lock", "map"),
    *("yaml", "yml", "toml", "ini", "cfg", "conf", "properties"),
    *("gitignore", "gitattributes", "dockerignore", "editorconfig"),
}


def parse(name: str, content: bytes | str) -> Document:
    """Read a file's content. Bytes are decoded and get "\\n" line ends; a string stays exactly as it is."""
    text = content if isinstance(content, str) else decode(content)
    if text is None:
        return Document("", "binary")

    plain = plain_line_ends(text.removeprefix("\ufeff"))
    suffix = name.rpartition("/")[2].rpartition(".")[2].lower()  # or the whole name, as for a Makefile
    if suffix in GRAMMARS or suffix in OTHER_CODE or plain.startswith("#!"):
        document = parse_code(plain, GRAMMARS.get(suffix))
    elif suffix in _DATA:
        document = Document(plain, "data", cut(plain))
    else:
        document = parse_prose(plain, restructured=suffix == "rst")
    return document if plain is text else replace(document, text=text)
