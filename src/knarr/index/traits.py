"""What can be told about a passage before any question is asked."""

import re
from collections.abc import Set
from enum import IntEnum

from knarr.index.analysis import vocabulary


class Trait(IntEnum):
    FOREIGN = 1  # mostly in a script that an English model cannot read
    ASKS = 2
    FIRST_PERSON = 4
    TELLS_TIME = 8
    HAS_NUMBER = 16
    FROM_ASSISTANT = 32
    FROM_MACHINE = 64  # a system prompt or a tool's output
    TEST = 128
    GENERATED = 256
    CHANGELOG = 512


_FIRST_PERSON = vocabulary("i me my we our 我")
_TIME_WORDS = vocabulary("""
    yesterday today tonight tomorrow ago recently since weekend week month year morning
    monday tuesday wednesday thursday friday saturday sunday
""") | {"昨天", "今天", "明天", "前天", "上周", "下周", "周末", "去年", "今年", "明年", "个月", "最近"}
_NUMBER_WORDS = vocabulary("two three four five six seven eight nine ten eleven twelve twice dozen hundred 两 三 四 五")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_TEST_FILE = re.compile(r"^(?:test_.*|conftest\.py|.*(?:_test|\.test|\.spec|_spec|[a-z]Tests?)\.\w+)$")
_GENERATED_FILE = re.compile(
    r"(?:\.min\.\w+|\.map|\.lock|-lock\.\w+|\.sum|_pb2(?:_grpc)?\.pyi?|\.pb\.\w+|\.generated\.\w+)$"
)
_CHANGELOG = re.compile(r"(?:CHANGELOG|CHANGES|HISTORY|NEWS|[Cc]hangelog)(?:\.(?:md|rst|txt))?")
_BEYOND_LATIN = re.compile(r"[^\W\d\x00-\u024f\u1e00-\u1eff]")
_SAMPLE = 400


def is_foreign(text: str) -> bool:
    if text.isascii():
        return False
    sample = text[:_SAMPLE]
    return len(_BEYOND_LATIN.findall(sample)) * 4 > len(sample)


def of_message(text: str, words: Set[str], role: str) -> int:
    return _mask(
        (Trait.FOREIGN, is_foreign(text)),
        (Trait.ASKS, "?" in text or "？" in text),
        (Trait.FIRST_PERSON, not _FIRST_PERSON.isdisjoint(words)),
        (Trait.TELLS_TIME, not _TIME_WORDS.isdisjoint(words) or _YEAR.search(text)),
        (Trait.HAS_NUMBER, not _NUMBER_WORDS.isdisjoint(words) or _DIGIT.search(text)),
        (Trait.FROM_ASSISTANT, role == "assistant"),
        (Trait.FROM_MACHINE, role in ("system", "tool")),
    )


def of_file(text: str, name: str) -> int:
    return _mask(
        (Trait.FOREIGN, is_foreign(text)),
        (Trait.TEST, _TEST_FILE.match(name)),
        (Trait.GENERATED, _GENERATED_FILE.search(name)),
        (Trait.CHANGELOG, _CHANGELOG.fullmatch(name)),
    )


def _mask(*verdicts: tuple[Trait, object]) -> int:
    return sum(trait for trait, holds in verdicts if holds)
