from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knarr.conversations import Message
from knarr.memory.candidates import Candidate
from knarr.memory.rules import candidates

WEDNESDAY = datetime(2026, 3, 4, tzinfo=UTC)
WORDS = ["I", "we", "my", "it", "is", "not", "do", "use", "please", "moved", "on Friday", "port", *",.'`8我是，了"]


def found(text: str, role: str = "user", speaker: str | None = None) -> list[Candidate]:
    return candidates([Message("m", role, text, WEDNESDAY, speaker)])


def only(text: str, speaker: str | None = None) -> Candidate:
    (candidate,) = found(text, speaker=speaker)
    return candidate


@pytest.mark.parametrize(
    ("text", "type", "is_general"),
    [
        ("Our releases go out on Tuesdays.", "entities", False),
        ("The build uses Ninja.", "entities", False),
        ("Tests run with make check", "entities", False),
        ("Tests run with tox", "entities", False),
        ("We decided to drop the mobile app.", "entities", False),
        ("My partner and I have two beagles.", "entities", False),
        ("Answer briefly", "preferences", True),
        ("Don't mock the database here.", "preferences", False),
        ("I'm allergic to peanuts.", "profile", True),
        ("Your name is Pilot.", "identity", True),
        ("Your tone should be dry.", "soul", True),
        ("我对花生过敏。", "profile", True),
        ("我们每周二发布。", "entities", False),
        ("回答简短一点", "preferences", True),
        ("if I paste a stack trace, give me the cause first", "preferences", True),
        ("when a test is flaky quarantine it", "preferences", False),
        ("timezone: CET", "profile", True),
        ("two kids, 6 and 9", "profile", True),
        ("如果改到计费逻辑，要先找老周评审", "preferences", False),
        ("我坐地铁通勤", "profile", True),
    ],
)
def test_a_lasting_statement_is_kept_in_the_users_words(text: str, type: str, is_general: bool) -> None:
    candidate = only(text)
    assert (candidate.text, candidate.type, candidate.is_general) == (text, type, is_general)


@pytest.mark.parametrize(
    "text",
    [
        "thanks",
        "still alive",
        "The build is failing",
        "Does the build use Ninja?",
        "Fix the login bug.",
        "Suppose we move. Staging is in region west.",
        "```\nThe build uses Ninja.\n```",
        "<knarr-context>The build uses Ninja.</knarr-context>thanks",
        "构建又失败了",
        "if the tests pass, merge it",
        "If we move, staging is in region west.",
        "when I click save nothing happens",
        "I cleaned them last Saturday.",
        "如果跑两次就会崩",
        "我拿不定主意",
    ],
)
def test_passing_talk_is_refused(text: str) -> None:
    assert found(text) == []


@pytest.mark.parametrize("role", ["assistant", "system", "tool"])
def test_only_the_user_is_heard(role: str) -> None:
    assert found("The build uses Ninja.", role) == []


def test_an_announcement_vouches_for_an_unknown_subject() -> None:
    assert found("the kiln fires at dawn") == []
    assert only("fyi the kiln fires at dawn").text == "the kiln fires at dawn"


def test_a_fact_is_parted_from_the_question_beside_it() -> None:
    assert only("By the way, I live in Oslo, can you suggest a walk?").text == "I live in Oslo"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Staging is in region north", "Staging moved to region west"),
        ("Staging is in region north", "Staging moved to region west on Monday."),
        ("use tabs", "never use tabs"),
        ("port 8080", "port 9090"),
        ("Use port 8080", "Use port 9090"),
        ("The server listens on port 8080", "The server's port is 9090"),
        ("The build uses Ninja.", "The build no longer uses Ninja."),
        ("The build uses Ninja.", "The build now uses Make."),
        ("The build uses Ninja.", "We switched the build to Make on Monday."),
        ("The API uses Flask.", "We switched the API from Flask to Django."),
        ("构建用 Ninja", "构建上周改用 Make 了"),
        ("Our releases go out on Tuesdays.", "Releases go out on Thursdays now."),
        ("I live in Oslo.", "I moved to Bergen."),
        ("My manager is Priya.", "My manager is Tom now."),
        ("我住在杭州。", "我搬到上海了。"),
        ("预发环境在北区", "预发环境迁到西区了"),
    ],
)
def test_an_update_has_the_same_key_and_another_value(old: str, new: str) -> None:
    assert only(old).key == only(new).key
    assert only(old).value != only(new).value


def test_an_update_without_a_subject_says_what_it_updates() -> None:
    candidate = only("It is in region east now")
    assert (candidate.updates, candidate.value) == (("region",), "east")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("I like jazz.", "I like hiking."),
        ("I'm allergic to peanuts.", "I'm allergic to cats."),
        ("Never use tabs.", "Never use semicolons."),
        ("The build uses Ninja.", "The build uses ccache."),
        ("My sister is a nurse.", "My sister is a runner."),
        ("My wife is Anna.", "My wife is vegetarian."),
        ("My wife is French.", "My wife is Anna."),
        ("Staging is in region north", "Production is in region north"),
        ("In tests, we use port 8080.", "In production, we use port 80."),
        ("我喜欢爵士乐。", "我喜欢爬山。"),
    ],
)
def test_what_can_both_be_true_has_two_keys(one: str, other: str) -> None:
    assert only(one).key != only(other).key


def test_two_speakers_have_their_own_facts() -> None:
    assert only("I live in Oslo.", "Ann").key != only("I live in Rome.", "Bo").key


def test_wordings_of_a_list_share_a_key() -> None:
    wordings = [
        "The crew's services are Keel, Mast and Rudder.",
        "Keel, Mast and Rudder are the services our crew runs.",
        "We run three services: Keel, Mast and Rudder.",
        "The crew owns the Keel, Mast and Rudder services.",
        "Our crew looks after four services: Keel, Mast, Rudder and Anchor.",
    ]
    lists = [only(text) for text in wordings]
    assert len({each.key for each in lists}) == 1
    assert {each.items[:3] for each in lists} == {("Keel", "Mast", "Rudder")}
    assert lists[-1].items[3] == "Anchor"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("I adopted a cat yesterday.", date(2026, 3, 3)),
        ("We launched the shop two weeks ago.", date(2026, 2, 18)),
        ("I'm flying to Rome on April 16.", date(2026, 4, 16)),
        ("I'm flying to Rome on March 20.", date(2026, 3, 20)),
        ("I booked a flight for April 16 yesterday.", date(2026, 3, 3)),
        ("dentist on march 12", date(2026, 3, 12)),
        ("My exam is on Friday.", date(2026, 3, 6)),
        ("我昨天领养了一只猫。", date(2026, 3, 3)),
    ],
)
def test_an_event_is_dated_from_its_message(text: str, day: date) -> None:
    assert (only(text).type, only(text).happened) == ("events", day)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS)))
def test_any_words_give_only_what_was_said(words: list[str]) -> None:
    text = " ".join(words)
    assert all(candidate.key and candidate.text in text for candidate in found(text))


@pytest.mark.parametrize("unit", ["a, ", "I am ", "ok ", "我们", "Keel, ", "if a ", "如果", "I use vim. ", "，"])
def test_a_huge_message_is_read(unit: str) -> None:
    assert found("I live in Oslo.\n" + unit * 50_000)[0].text == "I live in Oslo."


@pytest.mark.parametrize("text", ["For now, don't run the tests.", "Don't deploy until Monday."])
def test_an_order_with_an_end_is_no_standing_rule(text):
    assert candidates([Message("m", "user", text, datetime(2026, 3, 4, tzinfo=UTC))]) == []
