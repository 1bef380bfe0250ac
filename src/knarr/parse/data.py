"""Cut JSON, YAML, XML and the like as they are written, giving each passage the keys that it sits under."""

import json
import re
from collections.abc import Iterator

from knarr.parse.document import Document
from knarr.parse.passages import Part, cut, fits

# A line that opens a block: `"key": {`, `key:` or `<tag …>`. Any other line matches without a name.
_LINE = re.compile(
    r"^([ \t]*+)(?:\"([^\"\n]{1,80})\" ?: ?[\[{]$|([\w./$-][^\n:#\"]{0,80}):[ \t]*$|<([\w:.-]+)(?: [^<>\n]*)?(?<!/)>$"
    r"|(?=[^\s\]}#])(?!</|- ))",
    re.MULTILINE,
)
_MAX_NESTING = 4
# A character beyond ASCII and its controls, whole or as two halves. An escaped backslash is matched to pass over it.
_ESCAPE = re.compile(r"\\\\|\\u(?:d[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(?!00[0-9]|d[89a-f])[\da-f]{4})", re.I | re.A)


def parse_data(text: str) -> Document:
    return Document(text, "data", cut(text, () if fits(text) else list(_parts(text))))


def unescaped(source: str) -> str:
    """Spell out the characters that JSON writers escape, so that passages match the words that people type."""
    if "\\u" not in source:
        return source
    return _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"') if escape[0][1] == "u" else escape[0], source)


def parse_delimited(text: str) -> Document:
    """A table that stays as it is written. Its passages repeat the first line that has several cells."""
    header = re.search(r"^.*\w.*[,;\t|].*\w.*", text[:500], re.MULTILINE)
    return Document(text, "data", cut(text, [Part(header.start(), columns=header[0])] if header else ()))


def _parts(text: str) -> Iterator[Part]:
    enclosing: list[tuple[int, str]] = []
    path: tuple[str, ...] = ()
    for line in _LINE.finditer(text):
        indentation = len(line[1])
        while enclosing and enclosing[-1][0] >= indentation:
            enclosing.pop()
        if (key := line[2] or line[3] or line[4]) and len(enclosing) < _MAX_NESTING:
            enclosing.append((indentation, key.removeprefix("- ")))
        elif len(enclosing) == len(path):
            continue
        path = tuple([name for _, name in enclosing])
        yield Part(line.start(), path)
