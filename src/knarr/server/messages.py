"""Messages and their parts, to and from the protocol's spelling."""

from collections.abc import Mapping
from datetime import datetime

from knarr import checks
from knarr.conversations import ImagePart, Message, Part, TextPart
from knarr.errors import Invalid
from knarr.server.protocol import Body, Json, refuse_others, timestamp

# For each type of part, the protocol's names of its fields and knarr's.
_FIELDS: Mapping[str, Mapping[str, str]] = {
    "text": {"text": "text"},
    "context": {"uri": "uri", "context_type": "kind", "abstract": "abstract"},
    "tool": {
        "tool_id": "id",
        "tool_name": "name",
        "tool_input": "input",
        "tool_output": "output",
        "tool_status": "status",
        "tool_output_ref": "output_uri",
    },
}


class Said(Body):
    unsupported = dict.fromkeys(("turn_id", "message_kind", "source_message_ids"), "Turns follow from the roles.")

    role: str
    content: str | None = None
    parts: list[Json] | None = None
    peer_id: str | None = None  # who spoke, as is `speaker`
    speaker: str | None = None
    id: str | None = None
    created_at: str | None = None
    turn_id: str | None = None
    message_kind: str | None = None
    source_message_ids: list[str] | None = None


def taken(said: Said) -> Json:
    """As `Session.add_many` takes it. Where there are parts, the clients repeat their text as `content`."""
    if said.content is None and not said.parts:
        raise Invalid("A message needs content or parts.")
    try:
        at = datetime.fromisoformat(said.created_at) if said.created_at else None
    except ValueError:
        raise Invalid(f"created_at must be a time such as 2026-03-01T09:30:00Z, not {said.created_at!r}.") from None
    body = {"parts": list(map(_taken_part, said.parts))} if said.parts else {"text": said.content}
    return {"role": said.role, "speaker": said.speaker or said.peer_id, "at": at, "id": said.id, **body}


def shown(message: Message) -> Json:
    parts = list(map(_shown_part, message.parts or [TextPart(message.text)]))
    speaker = {"peer_id": message.speaker, "speaker": message.speaker} if message.speaker else {}
    return {"id": message.id, "role": message.role, "parts": parts, "created_at": timestamp(message.at), **speaker}


def _taken_part(part: Json) -> Json:
    kind = checks.choice("The type of a part", part.get("type", "text"), (*_FIELDS, "image_url"))
    if kind == "image_url":
        refuse_others("an image part", part, ("type", "image_url"))
        image = part.get("image_url")
        return {"type": "image", "url": image.get("url") if isinstance(image, dict) else image}
    names = {theirs: ours for theirs, ours in _FIELDS[kind].items() if ours != "output_uri"}
    refuse_others(f"a {kind} part", part, ("type", *names))
    fields = {ours: part[theirs] for theirs, ours in names.items() if part.get(theirs) is not None}
    if fields.get("output") == "" and fields.get("status") in ("pending", "running"):
        del fields["output"]  # a call that has no result yet
    return {"type": kind, **fields}


def _shown_part(part: Part) -> Json:
    if isinstance(part, ImagePart):
        return {"type": "image_url", "image_url": {"url": part.url}}
    fields = {theirs: getattr(part, ours) for theirs, ours in _FIELDS[part.type].items()}
    return {"type": part.type} | {name: value for name, value in fields.items() if value is not None}
