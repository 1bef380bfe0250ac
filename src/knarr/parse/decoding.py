"""Turn bytes into text, or find that they are not text."""

from contextlib import suppress


def decode(content: bytes) -> str | None:
    """Give the text with "\\n" for every line end, or None for binary content."""
    text = _characters(content)
    if text is None:
        return None
    text = text.removeprefix("\ufeff").replace("\0", " ")  # nulls are padding left by an export
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _characters(content: bytes) -> str | None:
    # UTF-16, some binary formats and an uncompressed PDF can all be valid UTF-8 without being plain text.
    if b"\0" not in content and not content.startswith(b"%PDF-"):
        with suppress(UnicodeDecodeError):
            return content.decode()
    import chardet

    encoding = chardet.detect(content, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return content.decode(encoding, "replace") if encoding else None
