"""Callers' regular expressions and globs, compiled with clear errors and run against a clock."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import regex

from knarr.errors import Invalid

MATCH_SECONDS = 5.0
# The engine unrolls counted repeats, and nested ones multiply.
MAX_REPEATS = 1_000_000
# Anchors, negative look-arounds and possessive repeats can fail on a whole text where they match one of its lines.
_SEES_PAST_ITS_LINE = regex.compile(r"\\[AZzG]|\(\?(?:<?!|>|\w*-\w*m)|[*+?}]\+")


class Expression:
    def __init__(self, pattern: str, *, ignore_case: bool = False) -> None:
        self._pattern = pattern
        if _repeats(pattern) > MAX_REPEATS:
            raise Invalid(f"The pattern {pattern!r} repeats too much. Use smaller counts.")
        try:
            self._compiled = regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
        except (regex.error, RecursionError, OverflowError, ValueError) as error:
            raise Invalid(f"The pattern {pattern!r} is not a valid regular expression: {error}.") from None
        self._skip = regex.compile("") if _SEES_PAST_ITS_LINE.search(pattern) else self._compiled

    def matching_lines(self, text: str) -> Iterator[tuple[int, str]]:
        """Each line that the pattern matches, with its number. Searching the whole text skips the rest quickly."""
        text = text.replace("\r\n", "\n")
        position, number = 0, 1
        with _in_time(self._pattern):
            while position < len(text) and (found := self._skip.search(text, position, timeout=MATCH_SECONDS)):
                start = text.rfind("\n", 0, found.start()) + 1
                if start == len(text):
                    return
                end = text.find("\n", found.start())
                line = text[start:end] if end >= 0 else text[start:]
                number += text.count("\n", position, start)
                if self._compiled.search(line, timeout=MATCH_SECONDS):
                    yield number, line
                position, number = start + len(line) + 1, number + 1


class Glob:
    def __init__(self, pattern: str) -> None:
        from wcmatch import glob

        self._pattern = pattern
        try:
            included, _ = glob.translate(pattern, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX)
            self._compiled = regex.compile("|".join(included))
        except Exception as error:
            raise Invalid(f"The pattern {pattern!r} is not a valid glob: {error}.") from None

    def __call__(self, path: str, is_dir: bool) -> bool:
        with _in_time(self._pattern):
            return self._compiled.fullmatch(path + "/" if is_dir else path, timeout=MATCH_SECONDS) is not None


@contextmanager
def _in_time(pattern: str) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Invalid(
            f"The pattern {pattern!r} took over {MATCH_SECONDS:.0f} s on one file. Make it simpler."
        ) from None


def _repeats(pattern: str) -> int:
    """An upper bound on the unrolled length: the largest count, times the count of every repeated group."""
    counts = [(bool(group), int(least)) for group, least in regex.findall(r"(\)?)\{(\d+)(?:,\d*)?\}", pattern)]
    largest = max((least for of_group, least in counts if not of_group), default=1)
    return math.prod((max(least, 1) for of_group, least in counts if of_group), start=largest)
