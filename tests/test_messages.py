"""Parts, batches, tails, and a session's own context."""

import base64
import random

import pytest

import knarr
from knarr.conversations import ContextPart, ImagePart, TextPart, ToolPart


@pytest.fixture
def chat(words_db):
    return words_db.session("monday")


def test_parts_come_back_as_they_were_given(words_db, chat):
    parts = (
        TextPart("Looking."),
        ContextPart("viking://resources/a", "kelp"),
        ToolPart("grep", {"for": "cod"}, "ling"),
    )
    said = chat.add("assistant", parts)
    assert chat.messages() == [said] and (said.text, said.parts) == ("Looking.", parts)
    assert [len(words_db.find(word)) for word in ("cod", "ling", "kelp")] == [1, 1, 0]
    assert words_db.stat(f"{chat.uri}/messages.jsonl").size == len(words_db.download(f"{chat.uri}/messages.jsonl"))


def test_an_inline_image_becomes_a_file(words_db, chat):
    said = chat.add("user", [ImagePart("data:image/png;base64," + base64.b64encode(b"\x89PNG\0").decode())])
    assert words_db.download(said.parts[0].url) == b"\x89PNG\0"


def test_a_large_output_is_kept_whole_and_does_not_drown_search(words_db, chat):
    log = "".join(f"herring net {number} checked\n" for number in range(50_000))
    wanted = chat.add("user", "The herring net is torn.")
    (tool,) = chat.add("assistant", [ToolPart("sh", output=log)]).parts
    assert words_db.read(tool.output_uri) == log and tool.output_uri in tool.output and len(tool.output) < 1000
    assert chat.add("tool", log).text == tool.output
    assert words_db.status().counts["passages"] < 10
    assert words_db.find("torn herring net")[0].message_id == wanted.id


@pytest.mark.parametrize("recalled", ["\n[viking://a] memory\nUses Ninja.\n</knarr-context>", "\n[viking://a]\nNinja"])
def test_what_knarr_injected_is_not_something_that_was_said(words_db, chat, recalled):
    said = chat.add("user", f"thanks <knarr-context>{recalled}")
    chat.commit()
    words_db.wait()
    assert said.text == "thanks" and "Ninja" in said.parts[0].abstract
    assert words_db.find("Ninja") == []
    assert chat.add("user", "What is <knarr-context> for?").text == "What is <knarr-context> for?"


@pytest.mark.parametrize(
    "bad",
    [
        {"role": "robot", "text": "x"},
        {"role": "user"},
        {"role": "user", "content": "x"},
        {"role": "user", "parts": ["x"]},
        {"role": "user", "parts": [{"type": "text", "words": "x"}]},
        {"role": "user", "parts": [{"type": "tool", "input": {"a": object()}}]},
        {"role": "user", "parts": [{"type": "image", "url": "data:image/png;base64,?"}]},
    ],
)
def test_a_batch_is_stored_whole_or_not_at_all(chat, bad):
    good = {"role": "user", "text": "Hello.", "id": "m1"}
    with pytest.raises(knarr.Invalid, match="essage 2"):
        chat.add_many([good, bad])
    assert chat.messages() == []
    assert [each.number for each in chat.add_many([good, good, good | {"id": "m2"}])] == [1, 1, 2]


def test_a_commit_keeps_a_tail_by_count_turns_or_tokens(words_db):
    tails = [{"keep": 3}, {"keep_turns": 2}, {"keep_turns": 2, "keep_tokens": 25}, {"keep": 99}]
    kept = []
    for tail in tails:
        chat = words_db.session()
        chat.add_many({"role": role, "text": "word " * 10} for role in ["user", "assistant"] * 4)
        kept.append(chat.commit(**tail).kept)
        for transcript in words_db.glob("**/messages.jsonl", chat.uri):
            assert transcript.size == len(words_db.download(transcript.uri))
    assert kept == [3, 4, 2, 8]


def test_no_tail_or_budget_parts_a_call_from_its_result(words_db):
    chance = random.Random(5)
    for _ in range(30):
        chat = words_db.session(policy={"types": [], "working_memory": False})
        calls = [*range(5)] * 2
        chance.shuffle(calls)
        tools = [ToolPart(id=f"c{id}", output="ok" if id in calls[:at] else None) for at, id in enumerate(calls)]
        chat.add_many({"role": "assistant", "parts": [tool]} for tool in tools)
        given_back = len(chat.context(chance.randint(1, 50)).messages)
        kept = chat.commit(**{chance.choice(["keep", "keep_tokens"]): chance.randint(1, 30)}).kept
        for count in (given_back, kept):
            assert not set(calls[: 10 - count]) & set(calls[10 - count :])


def test_a_session_gives_back_its_working_memory_and_then_its_latest_messages(words_db, chat, cli):
    chat.add("user", "Fix the duplicate charge in billing.")
    task = chat.commit().task_id
    words_db.wait()
    later = chat.add_many({"role": "assistant", "text": f"Step {number} of the search."} for number in range(50))
    context = chat.context(100)
    assert "duplicate charge" in context.working_memory and context.tokens <= 100
    assert 0 < context.left_out < 50 and list(context.messages) == later[context.left_out :]

    cli.env["KNARR_EMBEDDER"] = "none"
    assert "Step 49" in cli("session", "context", "monday") and cli("session", "task", task).startswith("done")
    assert "1 of 51 messages" in cli("session", "list")
