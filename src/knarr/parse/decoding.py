"""Turn bytes into text, or find that they are not text."""

import codecs
import re

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# A short note is valid in many encodings, so only widely used ones compete, and the earlier wins a tie.
_LEGACY_ENCODINGS = ["cp1252", "gb18030", "cp932", "cp1251", "cp949", "big5", "cp1250"]
_WIDE_ENCODINGS = ["utf_16_le", "utf_16_be"]
# Tab, line ends, form feed, bell, backspace and escape all occur in text and in terminal logs.
_CONTROL = re.compile(r"[\x01-\x06\x0e-\x19\x1c-\x1f]")
_KANA = re.compile("[ぁ-ヶ]{2}")
_SAMPLE = 2048
_MAX_CHAOS = 1.0  # the default takes a short note with a few symbols for noise


def decode(content: bytes) -> str | None:
    """Give the text with "\\n" for every line end, or None for binary content."""
    text = None if content.startswith(b"%PDF-") else _characters(content)
    if text is None or _has_many_nulls(text.count("\0"), len(text)):
        return None
    if len(_CONTROL.findall(text, 0, _SAMPLE)) > max(1, min(len(text), _SAMPLE) // 50):
        return None
    text = text.replace("\0", " ")  # padding left by an export
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(content: bytes) -> str | None:
    encoding = next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)
    if encoding is None and _has_many_nulls(content.count(0), len(content)):
        return _guess(content, _WIDE_ENCODINGS) if _has_wide_spaces(content) else None
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        damaged = content.decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
    # A file that was cut off in the middle of a character is still in its encoding.
    beyond_ascii = len(damaged) - len(damaged.encode("ascii", "ignore"))
    if encoding or content.startswith(codecs.BOM_UTF8) or damaged.count("\ufffd") * 5 <= beyond_ascii:
        return damaged
    return _guess(content, _LEGACY_ENCODINGS)


def _has_many_nulls(nulls: int, length: int) -> bool:
    return nulls > max(1 if length > 16 else 0, length // 1000)


def _has_wide_spaces(content: bytes) -> bool:
    """Nearly any bytes are valid UTF-16, but text has spaces or line ends, and no null character."""
    sample = content[:_SAMPLE]
    return b"\0\0\0" not in sample and (b" \0" in sample or b"\n\0" in sample)


def _guess(content: bytes, encodings: list[str]) -> str | None:
    from charset_normalizer import CharsetMatch, from_bytes

    def doubt(match: CharsetMatch) -> tuple[bool, float, int]:
        # Shift JIS keeps its kana at bytes that text in the other encodings hardly uses.
        is_japanese = match.encoding == "cp932" and _KANA.search(str(match), 0, _SAMPLE) is not None
        ranks = [encodings.index(name) for name in match.could_be_from_charset if name in encodings]
        return not is_japanese, match.chaos, min(ranks, default=0)

    best = min(from_bytes(content, cp_isolation=encodings, threshold=_MAX_CHAOS), key=doubt, default=None)
    return None if best is None else str(best)
