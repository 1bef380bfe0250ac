"""From what a caller gives to a message that can be stored: checked, masked, and with bulky parts set aside."""

import base64
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from knarr import checks
from knarr.conversations import PART_TYPES, ContextPart, ImagePart, Message, Part, TextPart, ToolPart
from knarr.errors import Invalid
from knarr.secrets import MARKER, mask, mask_field
from knarr.store import blobs
from knarr.store.blobs import Blob
from knarr.store.nodes import Body
from knarr.tokens import count_tokens
from knarr.uri import Uri

ROLES = ("user", "assistant", "system", "tool")
MAX_MESSAGE_CHARACTERS = 16 * 2**20
MOST_PARTS = 1000
DEEPEST_INPUT = 64
LONGEST_INLINE_OUTPUT = 4000
# An output opens with what ran, and closes with how it ended.
_STUB_HEAD, _STUB_TAIL = 400, 300
_SHOWN_INPUT = 300

_OPENING, _CLOSING = "<knarr-context>", "</knarr-context>"
_DATA_URL = re.compile(r"data:image/([a-z]{1,10})[\w.+-]{0,40};base64,", re.IGNORECASE)

Content = str | Sequence[Part | Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Attachment:
    uri: Uri
    body: Body
    blob: Blob


@dataclass(frozen=True, slots=True)
class Draft:
    message: Message
    attachments: list[Attachment]


def draft(session: Uri, role: str, content: Content, speaker: str | None, at: datetime | None, id: str | None) -> Draft:
    checks.choice("role", role, ROLES)
    maker = _Maker(session, role)
    given = content if isinstance(content, list | tuple) else [TextPart(content)]  # type: ignore[arg-type]
    checks.number("The number of parts", len(given), 1, MOST_PARTS)
    parts = tuple(stored for part in given for stored in maker.stored(_typed(part)))
    is_plain = len(parts) == 1 and isinstance(parts[0], TextPart)
    message = Message(
        id=f"msg_{os.urandom(16).hex()}" if id is None else checks.text("The message id", id, longest=255),
        role=role,
        text="\n".join(part.text for part in parts if isinstance(part, TextPart)),
        at=checks.moment("at", at),
        speaker=None if speaker in (None, "") else mask(checks.text("speaker", speaker, longest=255)),
        parts=() if is_plain else parts,
    )
    return Draft(message, maker.attachments)


def shown(message: Message) -> str:
    """A message as search and people see it: its words and its tools, without the context that it was given."""
    lines = [message.text]
    for part in message.parts:
        if isinstance(part, ToolPart):
            arguments = json.dumps(part.input, ensure_ascii=False)[:_SHOWN_INPUT] if part.input else ""
            lines += [f"{part.name} {arguments}".strip(), part.output or ""]
        elif isinstance(part, ImagePart):
            lines.append("[image]")
    return "\n".join(filter(None, lines))


def tokens_in(message: Message) -> int:
    """What handing the message back to a model costs."""
    others = (part for part in message.parts if not isinstance(part, TextPart))
    values = (getattr(part, name) for part in others for name in part.__slots__)
    return count_tokens(message.text) + sum(count_tokens(str(value)) for value in values if value)


def _typed(part: object) -> Part:
    if isinstance(part, Part):
        return part
    if not isinstance(part, Mapping):
        raise Invalid(f"A part of a message is a mapping or one of knarr's parts, not {type(part).__name__}.")
    kind = PART_TYPES[checks.choice("The type of a part", part.get("type"), PART_TYPES)]
    try:
        return kind(**part)
    except TypeError:
        raise Invalid(f"A {part['type']} part has the fields {', '.join(kind.__slots__)}, not {list(part)}.") from None


class _Maker:
    """Makes one message's parts fit to store."""

    def __init__(self, session: Uri, role: str) -> None:
        self._session, self._role = session, role
        self._characters = 0
        self.attachments: list[Attachment] = []

    def stored(self, part: Part) -> list[Part]:
        match part:
            case TextPart():
                said, injected = _without_injected(self._text("The message", part.text))
                text = TextPart(self._stubbed(said)[0] if self._role == "tool" else said)
                return [*(ContextPart(abstract=each) for each in injected), text]
            case ContextPart():
                return [ContextPart(**self._fields(part, "uri", "abstract", "kind"))]
            case ImagePart():
                return [ImagePart(self._image(part.url))]
            case ToolPart():
                tool = ToolPart(**self._fields(part, "id", "name", "status"), input=self._data("", part.input))
                if part.output is None:
                    return [tool]
                said, injected = _without_injected(self._text("A tool's output", part.output))
                output, uri = self._stubbed(said)
                return [
                    *(ContextPart(abstract=each) for each in injected),
                    replace(tool, output=output, output_uri=uri),
                ]

    def _fields(self, part: Part, *names: str) -> dict[str, Any]:
        return {name: self._text(f"The {name} of a {part.type} part", getattr(part, name)) for name in names}

    def _text(self, name: str, value: object) -> str:
        return mask(self._counted(name, value))

    def _counted(self, name: str, value: object) -> str:
        text = checks.text(name, value, longest=MAX_MESSAGE_CHARACTERS, blank=True)
        self._characters += len(text) + 1
        if self._characters > MAX_MESSAGE_CHARACTERS + 1:
            raise Invalid(f"The parts of a message may have {MAX_MESSAGE_CHARACTERS:,} characters in all.")
        return text

    def _data(self, name: str, value: object, depth: int = 0) -> Any:
        if depth > DEEPEST_INPUT:
            raise Invalid(f"A tool's input may be {DEEPEST_INPUT} levels deep.")
        if isinstance(value, str):
            return mask_field(name, self._counted("A tool's input", value))
        if isinstance(value, Mapping):
            names = [self._text("A name in a tool's input", key) for key in value]
            return {key: self._data(key, each, depth + 1) for key, each in zip(names, value.values(), strict=True)}
        if isinstance(value, list | tuple):
            return [self._data(name, each, depth + 1) for each in value]
        if isinstance(value, int) and value.bit_length() > 10 and "password" in name.lower():
            return MARKER  # digits alone, and too many for a length or a count
        if value is None or isinstance(value, int | float):
            return value
        raise Invalid(f"A tool's input holds what JSON can, and not {type(value).__name__}.")

    def _stubbed(self, output: str) -> tuple[str, str | None]:
        if len(output) <= LONGEST_INLINE_OUTPUT:
            return output, None
        uri = self._attach("tool-results", "txt", output.encode(), is_text=True)
        note = f"[… The whole output, {len(output):,} characters, is at {uri} …]"
        return f"{output[:_STUB_HEAD]}\n{note}\n{output[-_STUB_TAIL:]}", uri

    def _image(self, url: object) -> str:
        url = self._counted("The url of an image", url)
        if not (header := _DATA_URL.match(url)):
            return mask(checks.text("The url of an image", url, longest=8192))
        try:
            data = base64.b64decode("".join(url[header.end() :].split()), validate=True)
        except ValueError:
            raise Invalid("The data: URL of an image is not valid base64.") from None
        return self._attach("images", header[1].lower(), data, is_text=False)

    def _attach(self, folder: str, extension: str, data: bytes, *, is_text: bool) -> str:
        blob = blobs.pack(data)
        uri = self._session / folder / f"{blob.hash[:20]}.{extension}"
        if is_text:
            body = Body("record", len(data), blob.hash, blob.hash, "A tool's whole output.")
        else:
            body = Body("binary", len(data), blob.hash, None, "An image from a message.")
        self.attachments.append(Attachment(uri, body, blob))
        return str(uri)


def _without_injected(text: str) -> tuple[str, list[str]]:
    """What was said, and apart from it what knarr itself had put into the prompt."""
    first, *pieces = text.split(_OPENING)
    said, injected = [first], []
    for piece in pieces:
        inside, is_closed, after = piece.rpartition(_CLOSING)
        if is_closed:
            injected.append(inside)
            said.append(after)
        elif piece.lstrip().startswith("[viking://"):  # a host cut it short
            injected.append(piece)
        else:
            said.append(_OPENING + piece)  # someone speaks of the tag
    return ("".join(said).strip() if injected else text), injected
