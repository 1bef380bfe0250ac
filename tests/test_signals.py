"""Each signal puts one passage above another, and with its weight at zero the order turns round.

The passage that should win is always the older one, so that a tie goes against it.
"""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import pytest
from helpers import RESOURCES

import knarr
from knarr.search import ranking, signals

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)
TABLES = (signals.FOR_ALL, signals.FOR_FILES, signals.FOR_MESSAGES)


def write(db: knarr.Database, files: dict[str, str]) -> list[str]:
    return [db.write(f"{RESOURCES}/{name}", text).uri for name, text in files.items()]


def say(db: knarr.Database, session: str, *texts: str, role="user", speaker=None, days_ago=1.0) -> list[str]:
    at = NOW - timedelta(days=days_ago)
    ids = [f"{session}-{number}" for number in range(len(texts))]
    for id, text in zip(ids, texts, strict=True):
        db.session(session).add(role, text, id=id, speaker=speaker, at=at)
    return ids


def ranks_above(db: knarr.Database, query: str, winner: str, loser: str) -> bool:
    order = [hit.message_id or hit.uri for hit in db.find(query, limit=50, now=NOW)]
    return winner in order and (loser not in order or order.index(winner) < order.index(loser))


@pytest.fixture
def decides(monkeypatch: pytest.MonkeyPatch) -> Callable[..., bool]:
    """Whether the order needs this signal. Those in `apart_from` would cause it too, and are off throughout."""

    monkeypatch.setattr(ranking, "LATEST_MARGIN", 0)

    def switch_off(name: str) -> None:
        signal = getattr(signals, name)
        monkeypatch.setitem(next(table for table in TABLES if signal in table), signal, 0)

    def check(name: str, db: knarr.Database, query: str, winner: str, loser: str, apart_from=()) -> bool:
        db.wait()
        assert ranks_above(db, query, winner, loser)
        for other in apart_from:
            switch_off(other)
        assert ranks_above(db, query, winner, loser)
        switch_off(name)
        return not ranks_above(db, query, winner, loser)

    return check


def test_meaning_finds_other_words_for_the_same_thing(db, decides):
    pair = write(db, {"a.md": "The physician prescribed antibiotics.", "b.md": "The ferry leaves at noon."})
    assert decides("meaning", db, "doctor gave medicine", *pair, apart_from=["commonness", "whole_file"])


def test_commonness_holds_back_text_that_is_like_everything_else(scripted_db):
    write(scripted_db, {f"{n}.md": f"weekly status report nothing new {n}" for n in range(40)})
    (unusual,) = write(scripted_db, {"unusual.md": "report on kelp harvests"})
    scripted_db.wait()
    shares = {hit.uri: hit.shares.get("commonness", 0) for hit in scripted_db.search("report", limit=50).trace.hits}
    assert shares.pop(unusual) > max(shares.values())


def test_words_count_for_more_when_they_are_repeated(words_db, decides):
    pair = write(words_db, {"a.md": "kelp kelp kelp rope", "b.md": "kelp sail mast rope"})
    assert decides("words", words_db, "kelp", *pair, apart_from=["meaning", "whole_file"])


def test_coverage_prefers_more_of_the_words(words_db, decides):
    pair = write(words_db, {"a.md": "kelp sail mast deck keel rope", "b.md": "kelp sail mast deck keel hull"})
    assert decides("coverage", words_db, "rope kelp anchor", *pair, apart_from=["meaning", "words", "file_coverage"])


def test_only_match_prefers_the_one_passage_with_every_word(words_db, decides):
    pair = write(words_db, {"a.md": "kelp sail mast deck keel rope", "b.md": "kelp sail mast deck keel hull"})
    others = ["meaning", "words", "coverage", "file_coverage"]
    assert decides("only_match", words_db, "rope kelp", *pair, apart_from=others)


def test_phrase_prefers_words_that_stand_together(words_db, decides):
    pair = write(words_db, {"a.md": "red herring sail mast deck keel", "b.md": "red sail mast deck keel herring"})
    assert decides("phrase", words_db, "red herring", *pair)


def test_recency_breaks_a_tie(words_db, decides):
    (old,), (new,) = say(words_db, "a", "Port is 8080", days_ago=9), say(words_db, "b", "Port is 9090")
    assert decides("recency", words_db, "port", new, old)


def test_form_puts_a_person_before_a_tool(words_db, decides):
    (said,), (printed,) = say(words_db, "a", "Disk full", days_ago=2), say(words_db, "b", "Disk full", role="tool")
    assert decides("form", words_db, "disk", said, printed)


def test_file_name_prefers_the_file_that_is_named_for_it(words_db, decides):
    pair = write(words_db, {"kelp.md": "kelp grows fast", "misc.md": "kelp kelp grows"})
    assert decides("file_name", words_db, "kelp", *pair)


def test_folder_name_prefers_the_folder_that_the_question_names(words_db, decides):
    pair = write(words_db, {"ferry/a.md": "Deploy on Monday.", "barge/a.md": "Deploy on Friday."})
    assert decides("folder_name", words_db, "deploy ferry", *pair)


def test_definition_comes_before_its_uses(words_db, decides):
    files = {"a.py": "def load_cargo(ship):\n    return ship.hold\n", "b.py": "load_cargo(a)\nload_cargo(b)\n"}
    assert decides("definition", words_db, "load_cargo", *write(words_db, files))


def sections(*topics: str) -> str:
    return "".join(f"# Part\n\n{topic} {'sail mast deck keel hull oar. ' * 20}\n\n" for topic in topics)


def test_whole_file_prefers_a_file_that_is_about_it_throughout(words_db, decides):
    pair = write(words_db, {"a.md": sections("kelp", "kelp", "kelp"), "b.md": sections("kelp", "tide", "wind")})
    assert decides("whole_file", words_db, "kelp", *pair)


def test_file_coverage_counts_words_elsewhere_in_the_file(words_db, decides):
    files = {"a.md": sections("kelp", "rope"), "b.md": sections("kelp", "kelp"), "c.md": sections("rope", "rope")}
    assert decides("file_coverage", words_db, "kelp rope", *write(words_db, files)[:2], apart_from=["whole_file"])


@pytest.mark.parametrize("side", ["test_a.py", "examples/a.py", "a_pb2.py"])
def test_side_file_comes_after_the_code_itself(words_db, decides, side):
    pair = write(words_db, {"b.py": "cargo = weigh(ship)\n", side: "cargo = weigh(cargo)\n"})
    assert decides("side_file", words_db, "cargo", *pair)


def test_session_lends_the_words_of_the_whole_conversation(words_db, decides):
    trip = say(words_db, "a", "Booked the hotel", "Hm", "Hm", "Hm", "Lisbon is sunny", days_ago=2)
    (other,) = say(words_db, "b", "Booked the hotel")
    assert decides("session", words_db, "hotel Lisbon", trip[0], other)


def test_neighbours_lend_their_words(words_db, decides):
    ids = say(words_db, "a", "Hm", "Lisbon is sunny", "Hm", "Booked a hotel", "Hm", "Hm", "Hm")
    words_db.session("a").add("user", "Booked a hotel", id="far", at=NOW)
    assert decides("neighbours", words_db, "hotel Lisbon", ids[3], "far")


def test_answer_follows_the_message_that_asks(words_db, decides):
    asked = say(words_db, "a", "Your favourite cheese?", "Brie mostly", days_ago=2)
    told = say(words_db, "b", "Your favourite cheese.", "Brie mostly")
    assert decides("answer", words_db, "favourite cheese", asked[1], told[1])


def test_speaker_prefers_whoever_is_named(words_db, decides):
    (ana,) = say(words_db, "a", "Adopted a dog", speaker="Ana", days_ago=2)
    (ben,) = say(words_db, "b", "Adopted a dog", speaker="Ben")
    assert decides("speaker", words_db, "Ana dog", ana, ben)


@pytest.mark.parametrize(
    ("query", "roles"),
    [("which hotel did you recommend", ("assistant", "user")), ("which hotel is my choice", ("user", "assistant"))],
)
def test_role_prefers_the_party_that_is_asked_about(words_db, decides, query, roles):
    (meant,) = say(words_db, "a", "Hotel Aurora", role=roles[0], days_ago=2)
    (other,) = say(words_db, "b", "Hotel Aurora", role=roles[1])
    assert decides("role", words_db, query, meant, other)


@pytest.mark.parametrize("query", ["sushi last month", "sushi on 20 May 2025", "上个月 sushi"])
def test_date_prefers_what_was_said_then(words_db, decides, query):
    (then,), (later,) = say(words_db, "a", "Ate sushi", days_ago=29), say(words_db, "b", "Ate sushi")
    assert decides("date", words_db, query, then, later)


@pytest.mark.parametrize(("query", "word"), [("when were goats bought", "yesterday"), ("how many goats", "seven")])
def test_kind_of_answer_prefers_a_time_or_a_number(words_db, decides, query, word):
    (telling,), (vague,) = say(words_db, "a", f"Goats: {word}", days_ago=2), say(words_db, "b", "Goats: brown")
    assert decides("kind_of_answer", words_db, query, telling, vague, apart_from=["substance"])


def test_substance_prefers_telling_to_asking(words_db, decides):
    (tells,), (asks,) = say(words_db, "a", "I keep goats.", days_ago=2), say(words_db, "b", "You keep goats?")
    assert decides("substance", words_db, "goats", tells, asks)


def test_opening_prefers_the_first_message(words_db, decides):
    first = say(words_db, "a", "Goats escaped", "Hm", "Hm", "Hm")[0]
    words_db.session("a").add("user", "Goats escaped", id="later", at=NOW)
    assert decides("opening", words_db, "goats", first, "later")


def test_diversity_reaches_another_session_when_the_answer_lies_in_several(words_db, monkeypatch):
    other = say(words_db, "a", "Hm", "Saw a concert", days_ago=2)[1]
    repeat = say(words_db, "b", *["Hm", "Saw a concert", "Hm", "Hm"] * 3)[1::4]

    def beats_a_repeat(query: str) -> bool:
        return any(ranks_above(words_db, query, other, each) for each in repeat)

    assert beats_a_repeat("list concerts") and not beats_a_repeat("concerts")
    monkeypatch.setattr(ranking, "REPEAT_COST", 0)
    assert not beats_a_repeat("list concerts")


def test_the_latest_word_on_a_fact_comes_first_unless_the_past_is_asked_about(words_db, monkeypatch):
    (old,) = say(words_db, "a", "Our staging region is north", days_ago=9)
    new = say(words_db, "b", "Our region for staging is west")[0]
    assert ranks_above(words_db, "what is the staging region", new, old)
    assert ranks_above(words_db, "what was the staging region originally", old, new)
    monkeypatch.setattr(ranking, "LATEST_MARGIN", 0)
    assert ranks_above(words_db, "what is the staging region", old, new)


def test_every_signal_has_a_test_here():
    tests = [name for name in globals() if name.startswith("test_")]
    names = [signal.__name__ for table in TABLES for signal in table]
    assert [name for name in names if not any(test.startswith(f"test_{name}_") for test in tests)] == []
