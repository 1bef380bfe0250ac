"""Replacing a piece of a file, without undoing someone else's change or spoiling a document."""

import re

from knarr import checks
from knarr.database import Database
from knarr.errors import Conflict, Invalid
from knarr.parse.decoding import decode
from knarr.results import Written

MOST_PUT_IN = 2**26  # replace_all multiplies, so a small request could otherwise fill the memory
_LINE_END = re.compile(r"(?>\r\n?|\n)")


def replace(db: Database, uri: str, old: str, new: str, everywhere: bool, if_version: int | None) -> Written:
    checks.text("new_string", new, blank=True)
    if not checks.text("old_string", old, blank=True):
        raise Invalid("old_string is empty. Use write to create a file or to append to it.")
    file = db.stat(uri)  # first, so that the version is never newer than the text
    if not uri.removesuffix("/").endswith(file.name) and not file.is_dir:
        raise Invalid(f"edit takes a whole file, not a range of lines. Use {file.uri}.")
    text, data = db.read(uri), db.download(uri)
    expected = file.version if if_version is None else if_version
    if db.stat(uri).version != expected:
        raise Conflict(f"{file.uri} is no longer at version {expected}. Read it again, and redo your change.")

    if data == text.encode():
        return db.write(uri, _replaced(file.uri, text, old, new, everywhere), if_version=expected)
    if decode(data) != text:
        raise Invalid(
            f"{file.uri} is not plain text: what you read was converted from it, and would overwrite the original. "
            "Change the original and add it again, or write a new file."
        )
    return db.write(uri, _replaced(file.uri, _as_saved(data, text), old, new, everywhere).encode(), if_version=expected)


def _as_saved(data: bytes, text: str) -> str:
    """UTF-8 keeps its line ends and its byte-order mark. Another encoding becomes UTF-8, as it does in an append."""
    try:
        saved = data.decode()
    except UnicodeDecodeError:
        return text
    return text if "\0" in saved else saved  # UTF-16 can pass for UTF-8, but for its zeros


def _replaced(uri: str, text: str, old: str, new: str, everywhere: bool) -> str:
    """An agent writes "\\n" whatever the file's line ends are."""
    pattern = re.compile(_LINE_END.pattern.join(map(re.escape, _LINE_END.split(old))))
    pieces = pattern.split(text)
    if len(pieces) == 1:
        raise Invalid(f"old_string is not in {uri}. Read the file again, and copy the text exactly.")
    if len(pieces) > 2 and not everywhere:
        raise Invalid(f"old_string is in {uri} {len(pieces) - 1:,} times. Give more of its context, or replace_all.")
    checks.number("The characters that the edit puts in", (len(pieces) - 1) * len(new), 0, MOST_PUT_IN)
    its_line_end = _LINE_END.search(text)
    return (_LINE_END.sub(its_line_end[0], new) if its_line_end else new).join(pieces)
