"""Chat against the dialects that OpenAI-compatible servers speak."""

from dataclasses import dataclass

import pytest
from scripted import Reply, failure, says

import knarr
from knarr.models.chat import Chat, Image
from knarr.models.endpoint import Endpoint
from knarr.models.failures import UnusableReply


@dataclass
class Fact:
    text: str


@dataclass
class Facts:
    facts: list[Fact]


@pytest.fixture
def chat(server):
    return Chat(Endpoint(server.url), "small")


def text(chat, prompt="Hello?", **options):
    return chat.text("Be brief.", prompt, max_tokens=50, **options)


def fact(chat):
    return chat.json("Be brief.", "A fact?", Fact, max_tokens=50)


def formats(server):
    return [body.get("response_format", {}).get("type") for body in server.bodies]


def test_a_request_has_one_limit_and_the_extra_fields(server):
    server.script("Hi.")
    assert text(Chat(Endpoint(server.url), "small", {"enable_thinking": False})) == "Hi."
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello?"}]
    assert server.bodies == [
        {"model": "small", "messages": messages, "max_tokens": 50, "temperature": 0, "enable_thinking": False}
    ]


def test_a_configured_limit_replaces_the_callers(server):
    server.script("Hi.")
    text(Chat(Endpoint(server.url), "small", {"max_completion_tokens": 4000}))
    assert "max_tokens" not in server.bodies[0]


def test_refused_fields_are_switched_once_and_for_all(server, chat):
    server.script(failure(400, "Unsupported: 'max_tokens'"), failure(400, "Unsupported: 'temperature'"), "A", "B")
    assert [text(chat), text(chat)] == ["A", "B"]
    assert server.bodies[2].keys() == server.bodies[3].keys() == {"model", "messages", "max_completion_tokens"}


def test_the_schema_is_nested_with_an_object_at_its_root(server, chat):
    server.script(says({"facts": [{"text": "a"}]}))
    assert chat.json("Extract.", "a", Facts, max_tokens=50) == Facts([Fact("a")])
    schema = server.bodies[0]["response_format"]["json_schema"]["schema"]
    assert (schema["type"], list(schema["$defs"])) == ("object", ["Fact"])
    assert "JSON" in server.bodies[0]["messages"][0]["content"]


def test_json_falls_back_to_plainer_formats_and_remembers(server, chat):
    server.always(lambda request: failure(400) if "response_format" in request.body else says({"text": "a"}))
    assert fact(chat) == fact(chat) == Fact("a")
    assert formats(server) == ["json_schema", "json_object", None, None]


@pytest.mark.parametrize("reason", ["flagged", "max_tokens is over the limit", "temperature is out of range"])
def test_a_refusal_that_no_dialect_cures_is_raised_and_teaches_nothing(server, chat, reason):
    server.always(failure(400, reason))
    with pytest.raises(knarr.Invalid, match=reason):
        fact(chat)
    server.script(says({"text": "a"}))
    fact(chat)
    assert server.bodies[-1] == server.bodies[0]


@pytest.mark.parametrize(
    "reply",
    [
        says("<think>Hm.</think>\n\nHi."),
        says("Hm.\n</think>\nHi."),
        says("```markdown\nHi.\n```"),
        says("Hi.", reasoning="Hm."),
        says("Hi.", reasoning_content="Hm."),
        says([{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "Hi."}]),
    ],
)
def test_reasoning_and_fences_are_no_part_of_the_answer(server, chat, reply):
    server.script(reply)
    assert text(chat) == "Hi."


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "<think>{}</think>%s", "Here: %s. Enjoy!"])
def test_json_is_found_in_its_wrapping_and_left_whole(server, chat, wrapping):
    server.script(wrapping % '{"text": "<think>a</think> ```b```"}')
    assert fact(chat) == Fact("<think>a</think> ```b```")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (says(None, "length", reasoning="Hm"), "budget of 50 tokens"),
        (says("<think>Hm", "length"), "budget of 50 tokens"),
        (says('{"text": "a', "length"), "budget of 50 tokens"),
        (says(""), "empty"),
        (says(None, refusal="Not that."), "declined: Not that"),
        (says("Gladly."), "not JSON"),
        (says({"text": 3}), r"not a Fact.*\$\.text"),
        (Reply({"choices": []}), "no choices"),
        (Reply({"error": {"message": "out of credit"}}), "out of credit"),
        (Reply(b"<html>Log in</html>"), "does not follow the protocol"),
    ],
)
def test_an_unusable_reply_says_why(server, chat, reply, reason):
    server.script(reply)
    with pytest.raises(UnusableReply, match=reason):
        fact(chat)


def test_images_go_as_data_urls(server, chat):
    server.script("A cat.")
    text(chat, images=[Image("image/png", b"cat")])
    assert server.requests[0].prompt[1] == {"type": "image_url", "image_url": {"url": "data:image/png;base64,Y2F0"}}


def test_an_image_for_a_model_that_cannot_see_is_no_outage(server, chat):
    server.script(failure(500, "image input is not supported"), "Hi.")
    with pytest.raises(knarr.Invalid, match="image input"):
        text(chat, images=[Image("image/png", b"cat")])
    assert text(chat) == "Hi."


def test_too_long_a_prompt_is_not_sent(server, chat):
    with pytest.raises(knarr.Invalid, match="8,000 tokens"):
        text(chat, "word " * 20_000)
    assert server.requests == []
