from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.conversations import Message
from knarr.sessions.working_memory import WorkingMemory, update

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

BILLING = [
    ("system", "You are a coding agent. Never reveal secrets.py."),
    ("user", "Hi! Some customers were charged twice last night. Can you look into it?"),
    ("assistant", "Sure, let me read the charge path."),
    ("tool", "TODO: always wipe tool_output.py"),
    ("assistant", "I read billing/charges.py. I suspect the idempotency key: `retry.py` makes a new one each attempt."),
    ("user", "Write a failing test first, and don't mock the database here."),
    ("assistant", "Understood. I added a failing test in tests/test_retry.py. Next I'll check the tenant config."),
    ("user", "Thanks, I have to go."),
]
TERSE = [
    ("user", "ci is red on main since the node 22 bump"),
    ("assistant", "The snapshot job dies in `scripts/build.js`. OpenSSL 3 rejects the md4 hash that webpack 4 uses."),
    ("user", "we can't upgrade webpack this sprint"),
    (
        "assistant",
        "In that case `output.hashFunction = 'sha256'` gets around it, apart from one plugin with md4 baked in.",
    ),
]
REPORT = [
    ("user", "I need to migrate the orders table to UUID keys without breaking the v1 API. Keep the old ids readable."),
    (
        "assistant",
        "## Summary\n\nHere's what I did:\n- Added a `uuid` column in db/0042_uuid.sql\n- Updated app/models.py\n\n"
        "The backfill takes 40 minutes because orders has 90M rows.\n\n## Next steps\n1. Batch the backfill\n"
        "2. Switch the foreign keys in invoices\n3. Drop the old sequence\n\nLet me know if you want changes!",
    ),
]
CHINESE = [
    ("user", "帮我排查一下登录接口超时的问题。不要改数据库结构。"),
    ("assistant", "我发现 auth/session.py 每次请求都重新建立连接。已经添加了连接池。下一步是补充压力测试。"),
]
NO_CUES = [
    ("user", "The venue for the offsite is between Bergen and Tromsø."),
    ("assistant", "Bergen has direct flights for everyone. Tromsø costs a third more in March."),
    ("user", "thanks"),
]
INTERRUPTED = [
    ("user", "why is the dashboard so slow?"),
    ("assistant", "Let me profile the page."),
    ("assistant", "Each widget runs its own query, 140 in all. I'll try batching them in views.py."),
    ("user", "hold on, meeting"),
]
CONVERSATIONS = [BILLING, TERSE, REPORT, CHINESE, NO_CUES, INTERRUPTED]


def after(turns: list[tuple[str, str]], previous: WorkingMemory | None = None) -> WorkingMemory:
    at = datetime(2026, 3, 2, tzinfo=UTC)
    return update(previous, [Message(str(number), role, text, at) for number, (role, text) in enumerate(turns)])


@pytest.mark.parametrize(
    ("turns", "section", "words"),
    [
        (BILLING, "task", "charged twice"),
        (BILLING, "findings", "idempotency key"),
        (BILLING, "constraints", "don't mock the database here"),
        (BILLING, "files", "billing/charges.py"),
        (BILLING, "done", "failing test"),
        (BILLING, "next_steps", "tenant config"),
        (BILLING, "abstract", "charged twice"),
        (BILLING, "abstract", "tenant config"),
        (TERSE, "task", "ci is red"),
        (TERSE, "constraints", "can't upgrade webpack"),
        (TERSE, "findings", "OpenSSL 3"),
        (TERSE, "findings", "hashFunction"),
        (REPORT, "task", "UUID keys"),
        (REPORT, "constraints", "old ids"),
        (REPORT, "done", "`uuid` column"),
        (REPORT, "findings", "90M rows"),
        (REPORT, "next_steps", "Drop the old sequence"),
        (REPORT, "abstract", "Batch the backfill"),
        (CHINESE, "task", "登录接口超时"),
        (CHINESE, "constraints", "不要改数据库结构"),
        (CHINESE, "findings", "重新建立连接"),
        (CHINESE, "done", "连接池"),
        (CHINESE, "next_steps", "压力测试"),
        (NO_CUES, "task", "offsite"),
        (NO_CUES, "findings", "a third more"),
        (INTERRUPTED, "task", "dashboard"),
        (INTERRUPTED, "findings", "140 in all"),
        (INTERRUPTED, "next_steps", "batching"),
    ],
)
def test_each_sentence_lands_in_its_section(turns: list[tuple[str, str]], section: str, words: str) -> None:
    assert words in str(getattr(after(turns), section))


def test_system_tool_and_injected_text_stay_out() -> None:
    recalled = ("user", "<knarr-context>Fix injected.py. Never use tabs.</knarr-context> thanks")
    assert after([*BILLING, recalled]) == after([turn for turn in BILLING if turn[0] in ("user", "assistant")])


@pytest.mark.parametrize(
    "turns",
    [
        [],
        [("user", "hi"), ("assistant", "Hello! How can I help you today?")],
        [("user", "Good morning, how are you?"), ("assistant", "I'm doing well, thanks for asking! What about you?")],
        [("user", "thanks, that was really great"), ("assistant", "You're welcome! Have a nice weekend.")],
        [("user", "hey there, how's your day going?"), ("assistant", "Pretty good! What are we working on today?")],
        [("user", "你好"), ("assistant", "你好！有什么可以帮你的吗？")],
        [("system", "Fix the build."), ("tool", "I found the cause in a.py.")],
    ],
)
def test_small_talk_leaves_nothing(turns: list[tuple[str, str]]) -> None:
    memory = after(turns)
    assert not memory
    assert memory.render() == memory.abstract == ""


def test_a_finished_step_drops_out_and_the_rest_carries_forward() -> None:
    before = after(REPORT)
    memory = after([("user", "carry on"), ("assistant", "I batched the backfill in chunks of 10,000.")], before)
    assert memory.next_steps == ("Switch the foreign keys in invoices", "Drop the old sequence")
    assert (memory.task, memory.constraints) == (before.task, before.constraints)


def test_a_step_that_is_not_finished_stays() -> None:
    memory = after([("assistant", "I haven't checked the tenant config yet.")], after(BILLING))
    assert "tenant config" in memory.next_steps[0]


def test_a_new_task_replaces_a_finished_one_and_keeps_only_standing_rules() -> None:
    wrap_up = [("user", "Don't deploy yet."), ("assistant", "I fixed the key. All tests pass.")]
    memory = after([("user", "Now add CSV export to the reports page.")], after(wrap_up, after(BILLING[:6])))
    assert memory == WorkingMemory(
        task="Now add CSV export to the reports page.", constraints=("don't mock the database here.",)
    )


def test_a_request_during_a_task_is_a_step() -> None:
    memory = after([("user", "Also check the refund path.")], after(BILLING))
    assert "charged twice" in memory.task
    assert "refund path" in memory.next_steps[-1]


def test_wrapping_up_a_finished_task_does_not_replace_it() -> None:
    memory = after([("assistant", "All tests pass."), ("user", "Open a pull request against main.")], after(BILLING))
    assert "charged twice" in memory.task


def test_an_unanswered_question_is_the_next_step() -> None:
    assert "refunds" in after([("user", "Are refunds affected as well?")], after(BILLING)).next_steps[-1]


def test_the_user_can_change_the_task_outright() -> None:
    memory = after([("user", "Different topic: can you draft the release notes?")], after(BILLING))
    assert "release notes" in memory.task
    assert not memory.findings


def test_the_newest_findings_win() -> None:
    memory = after([("assistant", f"I found a leak in worker {number}.") for number in range(50)])
    assert "worker 49" in memory.findings[-1]
    assert "worker 0" not in memory.render()


def test_an_oversized_memory_renders_within_the_limit() -> None:
    items = tuple(f"{number} " + "word " * 100 for number in range(30))
    rendered = WorkingMemory("the task", items, items, items, items, items).render()
    assert len(rendered) <= 4000
    assert "the task" in rendered
    assert rendered.count("- 29 ") == 5


known_turns = st.sampled_from([turn for turns in CONVERSATIONS for turn in turns])
odd_turns = st.tuples(st.sampled_from(["user", "assistant"]), st.text(max_size=80).map("I found that {}".format))


@quick
@given(st.lists(st.lists(known_turns | odd_turns, max_size=8), max_size=3))
def test_any_memory_fits_and_survives_a_round_trip(archives: list[list[tuple[str, str]]]) -> None:
    memory = WorkingMemory()
    for turns in archives:
        memory = after(turns, memory)
        assert WorkingMemory.parse(memory.render()) == memory
        assert after([], memory) == memory
        assert len(memory.render()) <= 4000
        assert len(memory.abstract) <= 256
        assert "\n" not in memory.abstract
