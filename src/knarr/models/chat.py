"""Text or a typed value from a chat model, whichever dialect of the protocol its server speaks."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec

from knarr.errors import Invalid
from knarr.models.endpoint import Endpoint
from knarr.models.failures import Refused, TooLarge
from knarr.tokens import count_tokens

T = TypeVar("T")

MOST_PROMPT_TOKENS = 8000
MOST_IMAGE_BYTES = 20 * 2**20

_PLAINER_FORMAT = {"json_schema": "json_object", "json_object": "text"}
_OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# Only at the start: further in, the tags are something that the model quotes. Some templates open the span themselves.
_THINKING = re.compile(r"(\s*<think>.*?(</think>|\Z))+|((?!<think>).)*?</think>\n", re.S)
_FENCED = re.compile(r"```[\w-]*[ \t]*\n((?:(?!```).)*)```", re.S)


class Image(NamedTuple):
    media_type: str
    data: bytes


class _Dialect(NamedTuple):
    limit_field: str = "max_tokens"
    takes_temperature: bool = True
    json_format: str = "json_schema"


class _Part(msgspec.Struct):
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


class Chat:
    """Calls raise `Unavailable` (wait), `Invalid` (the request is at fault) or `UnusableReply` (the model is)."""

    def __init__(self, endpoint: Endpoint, model: str, extra_body: Mapping[str, Any] | None = None) -> None:
        self.endpoint = endpoint
        self.model = model
        self._extra_body = dict(extra_body or {})
        self._dialect = _Dialect()

    def text(
        self, system: str, prompt: str, *, max_tokens: int, images: Sequence[Image] = (), urgent: bool = False
    ) -> str:
        choice = self._complete(_messages(system, prompt, images), max_tokens, None, urgent)
        answer = self._answer_in(choice, max_tokens)
        fenced = _FENCED.fullmatch(answer)
        return fenced[1].strip() if fenced else answer

    def json(self, system: str, prompt: str, shape: type[T], *, max_tokens: int, urgent: bool = False) -> T:
        """`shape` is a dataclass or a msgspec Struct."""
        schema = _schema_of(shape)
        # The prompt repeats the schema because servers may ignore the field. Some insist on the word "JSON".
        system += f"\n\nReply with one JSON object that follows this schema:\n{msgspec.json.encode(schema).decode()}"
        choice = self._complete(_messages(system, prompt), max_tokens, schema, urgent)
        try:
            return msgspec.convert(_object_in(self._answer_in(choice, max_tokens)), shape)
        except msgspec.ValidationError as error:
            reason = f"its JSON is not a {shape.__name__} ({error})."
        except (ValueError, RecursionError, msgspec.DecodeError):
            reason = _out_of_budget(max_tokens) if choice.finish_reason == "length" else "it is not JSON."
        raise self.endpoint.unusable(reason)

    def _complete(
        self, messages: list[dict[str, Any]], max_tokens: int, schema: dict[str, Any] | None, urgent: bool
    ) -> _Choice:
        tried = [self._dialect]
        while True:
            body = self._body(tried[-1], messages, max_tokens, schema)
            try:
                completion = self.endpoint.post("chat/completions", body, _Completion, urgent=urgent)
                break
            except Refused as refusal:
                adapted = _adapted(tried[-1], refusal, wants_json=schema is not None)
                if adapted in tried:
                    raise
                tried.append(adapted)
        if len(tried) > 1:  # kept only once it has worked, so that a request with another fault teaches nothing
            self._dialect = tried[-1]
        if not completion.choices:
            raise self.endpoint.unusable("it has no choices.")
        return completion.choices[0]

    def _body(
        self, dialect: _Dialect, messages: list[dict[str, Any]], max_tokens: int, schema: dict[str, Any] | None
    ) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if self._extra_body.keys().isdisjoint(_OTHER_LIMIT_FIELD):  # two limits together are an error on Ark
            body[dialect.limit_field] = max_tokens
        if dialect.takes_temperature:
            body["temperature"] = 0
        if schema and dialect.json_format == "json_schema":
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        elif schema and dialect.json_format == "json_object":
            body["response_format"] = {"type": "json_object"}
        return body | self._extra_body

    def _answer_in(self, choice: _Choice, max_tokens: int) -> str:
        content = choice.message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        thinking = _THINKING.match(text)
        if answer := text[thinking.end() if thinking else 0 :].strip():
            return answer
        if choice.finish_reason == "length":
            raise self.endpoint.unusable(_out_of_budget(max_tokens))
        if declined := choice.message.refusal:
            raise self.endpoint.unusable(f"the model declined: {declined}")
        raise self.endpoint.unusable(f"it is empty (finish reason: {choice.finish_reason}).")


def _adapted(dialect: _Dialect, refusal: Refused, *, wants_json: bool) -> _Dialect:
    """The dialect to try next, or the same one if the refusal is about something else."""
    if refusal.status not in (400, 422) or isinstance(refusal, TooLarge):
        return dialect
    reason = refusal.reason.lower()
    if dialect.limit_field in reason:
        return dialect._replace(limit_field=_OTHER_LIMIT_FIELD[dialect.limit_field])
    if "temperature" in reason:
        return dialect._replace(takes_temperature=False)
    if wants_json:  # servers word this one too many ways to recognise
        return dialect._replace(json_format=_PLAINER_FORMAT.get(dialect.json_format, "text"))
    return dialect


def _messages(system: str, prompt: str, images: Sequence[Image] = ()) -> list[dict[str, Any]]:
    if (tokens := count_tokens(system) + count_tokens(prompt)) > MOST_PROMPT_TOKENS:
        raise TooLarge(f"A prompt may have {MOST_PROMPT_TOKENS:,} tokens, and this one has about {tokens:,}.")
    if sum(len(image.data) for image in images) > MOST_IMAGE_BYTES:
        raise TooLarge(f"The images in a prompt may have {MOST_IMAGE_BYTES:,} bytes in all.")
    urls = [f"data:{image.media_type};base64,{b64encode(image.data).decode()}" for image in images]
    parts = [{"type": "text", "text": prompt}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
    return [{"role": "system", "content": system}, {"role": "user", "content": parts if images else prompt}]


def _schema_of(shape: type) -> dict[str, Any]:
    """With the object itself at the root, where msgspec puts a reference that OpenAI does not take."""
    schema = msgspec.json.schema(shape)
    if "$ref" not in schema:
        raise Invalid(f"The shape of a reply is a dataclass or a msgspec Struct, not {shape!r}.")
    definitions, name = schema["$defs"], schema["$ref"].rpartition("/")[2]
    is_recursive = f'"{schema["$ref"]}"'.encode() in msgspec.json.encode(definitions)
    root: dict[str, Any] = definitions[name] if is_recursive else definitions.pop(name)
    return root | {"$defs": definitions} if definitions else root


def _object_in(answer: str) -> object:
    """Models that are not held to a format put fences and remarks around their JSON."""
    try:
        return msgspec.json.decode(answer[answer.find("{") : answer.rfind("}") + 1])
    except msgspec.DecodeError:
        fenced = _FENCED.search(answer)
        return msgspec.json.decode(fenced[1] if fenced else answer)


def _out_of_budget(max_tokens: int) -> str:
    return (
        f"the budget of {max_tokens} tokens ran out before the answer was complete. "
        "If the model reasons first, turn that off or raise the limit in llm_extra_body."
    )
