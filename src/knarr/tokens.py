"""Estimate how many tokens a text takes, without loading a tokenizer.

Each byte is mapped to a class, and a few patterns of classes are counted and weighed. All of that runs in C.
The weights were fitted by least squares on chat, documentation, scientific abstracts, code and other scripts.
"""

import math
import re
import string

_Weights = tuple[tuple[bytes, float], ...]


def _translation(classes: dict[bytes, bytes], otherwise: bytes) -> bytes:
    table = bytearray(otherwise * 256)
    for symbol, members in classes.items():
        for member in members:
            table[member] = symbol[0]
    return bytes(table)


_LOWER = string.ascii_lowercase.encode()
_UPPER = string.ascii_uppercase.encode()
_DIGITS = string.digits.encode()
_PUNCTUATION = string.punctuation.encode()

# A character beyond ASCII is classed by its first byte in UTF-8. Later entries override earlier ones.
_CLASSES = _translation(
    {
        b"c": _LOWER,  # consonants, which come in clusters where the text is not English
        b"v": b"aeiouy",
        b"q": b"jqxz",  # rare in words, common in identifiers and random strings
        b"A": _UPPER,
        b"0": _DIGITS,
        b".": _PUNCTUATION,
        b" ": b" ",
        b"n": b"\n\r\t",
        b"L": bytes(range(0xC2, 0xCE)),  # accented Latin
        b"G": bytes(range(0xCE, 0xE0)),  # Greek, Cyrillic, Hebrew, Arabic
        b"I": b"\xe0\xe1",  # the scripts of India and South-East Asia
        b"S": b"\xe2",  # dashes, curly quotes, symbols
        b"H": bytes(range(0xE3, 0xF0)),  # Chinese and Japanese
        b"K": bytes(range(0xEA, 0xEE)),  # Korean
        b"E": bytes(range(0xF0, 0xF5)),  # emoji
    },
    otherwise=b"_",
)
# One bit for each kind of run, so that a shift and a mask find where the runs start.
_RUN_BITS = _translation({b"\x01": _LOWER, b"\x02": _UPPER, b"\x04": _DIGITS}, otherwise=b"\x00")

_TOKENS_PER_RUN = 0.61
_TOKENS: _Weights = (
    (b"c", 0.11),
    (b"cccc", 2.3),
    (b"v", 0.045),
    (b"vvvv", 1.5),
    (b"q", 1.8),
    (b"A", 0.35),
    (b"0", 0.47),
    (b".", 0.76),
    (b"n", 0.45),
    (b"        ", 0.5),
)
_TOKENS_BEYOND_ASCII: _Weights = (
    (b"L", 2.4),
    (b"G", 1.25),
    (b"I", 1.8),
    (b"S", 1.8),
    (b"H", 2.1),
    (b"K", 2.8),
    (b"E", 2.8),
)

_PIECES_PER_RUN = 0.45
_PIECES: _Weights = (
    (b"c", 0.16),
    (b"cccc", 2.9),
    (b"v", 0.06),
    (b"vvvv", 2.0),
    (b"AAAA", 0.5),
    (b"q", 1.8),
    (b"A", 0.3),
    (b"0", 0.58),
    (b".", 1.0),
)
_PIECES_BEYOND_ASCII: _Weights = (
    (b"L", 0.8),
    (b"G", 1.0),
    (b"I", 0.9),
    (b"S", 1.0),
    (b"H", 1.0),
    (b"K", 2.2),
    (b"E", 1.0),
)

# Where to cut, best first: after a line, a sentence or a word.
_ENDINGS = (re.compile(r"\n"), re.compile(r"(?<=[.!?])\s|(?<=[。！？])"), re.compile(r"\s"))
_ELLIPSIS = "…"
_MOST_CHARACTERS_PER_TOKEN = 32


def count_tokens(text: str) -> int:
    """Estimate what `text` costs in a prompt. On English this follows GPT-2, which newer tokenizers undercut."""
    return math.ceil(_weigh(text, _TOKENS_PER_RUN, _TOKENS, _TOKENS_BEYOND_ASCII))


def count_word_pieces(text: str) -> float:
    """Estimate the length of `text` for an embedding model with BERT's vocabulary."""
    return _weigh(text, _PIECES_PER_RUN, _PIECES, _PIECES_BEYOND_ASCII)


def clip(text: str, max_tokens: int) -> str:
    """Shorten `text` to `max_tokens`, at the end of a line, sentence or word, and mark the cut with an ellipsis."""
    reach = max(max_tokens, 0) * _MOST_CHARACTERS_PER_TOKEN
    if len(text) <= reach and count_tokens(text) <= max_tokens:
        return text

    fits, too_long = 0, min(len(text), reach)
    while too_long - fits > 1:
        middle = (fits + too_long) // 2
        if count_tokens(text[:middle] + _ELLIPSIS) <= max_tokens:
            fits = middle
        else:
            too_long = middle
    kept = text[: _natural_end(text, fits)].rstrip()
    return kept + _ELLIPSIS if kept else ""


def _natural_end(text: str, limit: int) -> int:
    """Find the best place to stop that gives up no more than a third of the room."""
    for ending in _ENDINGS:
        ends = [match.start() for match in ending.finditer(text, limit * 2 // 3, limit + 1) if match.start() <= limit]
        if ends:
            return ends[-1]
    return limit


def _weigh(text: str, per_run: float, weights: _Weights, weights_beyond_ascii: _Weights) -> float:
    encoded = text.encode(errors="surrogatepass")
    bits = int.from_bytes(encoded.translate(_RUN_BITS), "little")
    total = per_run * (bits ^ (bits & (bits << 8))).bit_count()

    classes = encoded.translate(_CLASSES)
    for pattern, weight in weights if text.isascii() else weights + weights_beyond_ascii:
        total += weight * classes.count(pattern)
    return total
