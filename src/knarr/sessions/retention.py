"""Which recent messages stay: out of an archive, or within a budget."""

from collections.abc import Sequence
from typing import NamedTuple

from knarr.conversations import Message, ToolPart
from knarr.sessions.parts import tokens_in

# A call that is further back than this and has no result is taken to have been abandoned.
PATIENCE_MESSAGES = 20


class Keep(NamedTuple):
    """The tail that a commit leaves. `tokens` caps what the others ask for, or chooses the tail by itself."""

    messages: int = 0
    turns: int = 0
    tokens: int = 0
    open_calls: bool = False


def tail_start(said: Sequence[Message], keep: Keep) -> int:
    """The index of the first message to keep. It moves back, if need be, to keep a call with its result."""
    start = max(len(said) - keep.messages, 0)
    if keep.turns:
        openings = [index for index, message in enumerate(said) if message.role == "user" and message.text]
        start = min(start, openings[-keep.turns] if len(openings) >= keep.turns else 0)
    if keep.tokens:
        fitting = start_within(said, keep.tokens)
        start = max(start, fitting) if keep.messages or keep.turns else fitting

    answers, unanswered = _pairs(said)
    if keep.open_calls:
        start = min([start, *(call for call in unanswered if call >= len(said) - PATIENCE_MESSAGES)])
    for index in reversed(range(len(said))):
        if index >= start:
            start = min(start, answers.get(index, start))
    return start


def start_within(said: Sequence[Message], tokens: int) -> int:
    """Where the longest tail begins that fits and holds no result without its call."""
    answers, _ = _pairs(said)
    start = earliest_call = len(said)
    for index in reversed(range(len(said))):
        tokens -= tokens_in(said[index])
        if tokens < 0:
            break
        earliest_call = min(earliest_call, answers.get(index, index))
        if earliest_call == index:
            start = index
    return start


def _pairs(said: Sequence[Message]) -> tuple[dict[int, int], list[int]]:
    """For each message with results, the earliest message whose call it answers; and the calls with no result."""
    answers: dict[int, int] = {}
    waiting: dict[str, int] = {}
    for index, message in enumerate(said):
        tools = [part for part in message.parts if isinstance(part, ToolPart)]
        if message.role == "tool" and not tools and index:
            answers[index] = index - 1  # plain text names no call, so it answers what came before it
        for tool in tools:
            key = tool.id or tool.name
            if tool.output is None:
                waiting.setdefault(key, index)
            elif key in waiting:
                answers[index] = min(waiting.pop(key), answers.get(index, index))
    return answers, list(waiting.values())
