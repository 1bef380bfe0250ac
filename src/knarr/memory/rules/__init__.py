"""The extractor that needs no model: it keeps what will outlast the conversation, in the user's own words.

A message is cut into the sentences that the user really said, and those into clauses. The rules of the clause's
language then judge it by its mood, subject, tense and object.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import islice
from types import ModuleType

from knarr.conversations import Message
from knarr.memory import speech
from knarr.memory.candidates import Candidate
from knarr.memory.keys import key_of
from knarr.memory.patterns import any_of, either
from knarr.memory.rules.reading import Reading, Setting

_LONGEST_CLAUSE = 300
_MOST_OPENINGS = 4
# In characters of prose. Past the second, people put their own words only before or after what they pasted.
_SHORT_MESSAGE = 400
_PASTED_MESSAGE = 1500

_CHINESE = re.compile("[\u4e00-\u9fff]")
_FIRST_PERSON = either(any_of("i, me, my, we, our"), "[我咱]")
_ANNOUNCING = either(
    any_of("fyi, psa, heads[ -]up, for (?:the record|context|(?:future )?reference), so you know, keep in mind"),
    r"^(?:\w+ )?(?:correction|note|reminder|decision|remember)(?:[:,]| that)|^(?:btw|it turns out)\b",
    r"^(?:[更纠]正|记住|记一下|备注|补充|顺便[说提]|提醒一下|说一下)",
)
_MAKE_BELIEVE = either(
    any_of("act as, pretend, role-?play, play a game, imagine, suppose, in character, hypothetically, let's say"),
    "扮演|假设|假装",
)


def candidates(messages: Sequence[Message]) -> list[Candidate]:
    """What is worth remembering of the user's messages, in the order said. Repeats are left to reconciling."""
    return [
        _candidate(text, reading, message)
        for message in messages
        if message.role == "user"
        for text, reading in _readings(message)
    ]


def _readings(message: Message) -> Iterator[tuple[str, Reading]]:
    sentences = speech.sentences(message.text)
    length = sum(map(len, sentences))
    if length > _PASTED_MESSAGE:
        sentences = sentences[:2] + sentences[2:][-2:]
    setting = Setting(message.at.date(), is_short=length <= _SHORT_MESSAGE)
    for sentence in sentences:
        if _MAKE_BELIEVE.search(sentence):
            return  # What follows holds only inside the game.
        yield from _read_sentence(sentence, setting)


def _read_sentence(sentence: str, setting: Setting) -> Iterator[tuple[str, Reading]]:
    visible = speech.unquoted(sentence)
    language = _language(visible)
    if _ANNOUNCING.search(visible):
        setting = replace(setting, is_announced=True)
    for start, end in _clauses(language, visible):
        if language.UNREAL.search(visible, start, end):
            return
        # What follows a condition holds only with it.
        condition = language.CONDITION.search(visible, start, end)
        gaps = language.OPENINGS.finditer(visible, start, condition.end() if condition else end)
        for position in [start, *(gap.end() for gap in islice(gaps, _MOST_OPENINGS))]:
            opening = language.FILLERS.match(visible, position, end).end()
            text = sentence[opening:end].strip(" ,，")
            if 0 < len(text) <= _LONGEST_CLAUSE and (reading := language.read(text, setting)):
                yield text, reading
                break


def _language(sentence: str) -> ModuleType:
    """Each language compiles many patterns, so it is loaded when first met."""
    return import_module(f"{__name__}.{'chinese' if _CHINESE.search(sentence) else 'english'}")


def _clauses(language: ModuleType, sentence: str) -> Iterator[tuple[int, int]]:
    start = language.FILLERS.match(sentence).end()
    unfinished = language.UNFINISHED.match(sentence, start)
    for gap in language.BREAKS.finditer(sentence, unfinished.end() + 1 if unfinished else start):
        yield start, gap.start()
        start = gap.end()
    yield start, len(sentence)


def _candidate(text: str, reading: Reading, message: Message) -> Candidate:
    slot = reading.slot
    # What two speakers say of themselves, or ask for, can both hold.
    is_own = reading.type == "preferences" or _FIRST_PERSON.search(text)
    topic = f"{message.speaker} {slot.topic}" if message.speaker and is_own else slot.topic
    return Candidate(
        type=reading.type,
        key=key_of(topic),
        text=text,
        evidence=(message,),
        value=slot.value,
        items=slot.items,
        is_general=reading.is_general,
        happened=reading.happened,
        updates=slot.updates,
    )
