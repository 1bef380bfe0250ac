"""A score means the same for every query, so that one threshold keeps a prompt clean."""

from pathlib import Path

import pytest
from helpers import RESOURCES

import knarr
from knarr.search import relevance
from knarr.search.query import RELEVANT

EXAMPLES = Path(__file__).parent.parent / "examples"
UNRELATED = ["who painted the Sistine Chapel ceiling", "a recipe for mushroom risotto", "熊猫吃什么竹子"]
SMALL_TALK = ["hi", "Thanks, that worked!", "ok sounds good", "How are you today?", "你好", "好的，谢谢", "👍"]


@pytest.fixture(scope="module", params=["tiny", "mixed", "mixed, words alone"])
def stocked(request, tmp_path_factory):
    options = {"embedder": None} if "words" in request.param else {}
    with knarr.open(tmp_path_factory.mktemp("scores"), **options) as db:
        db.remember("Deploys go out on Thursdays.")
        if request.param != "tiny":
            db.add(EXAMPLES / "billing")
            db.add(EXAMPLES / "skills", to="viking://agent/skills")
            for text in ["Hi, how are you today?", "The invoice total is wrong.", "Thanks, that worked!", "你好，谢谢"]:
                db.session("chat").add("user", text)
        db.wait()
        yield db


@pytest.mark.parametrize("verb", ["find", "search"])
@pytest.mark.parametrize("query", ["when do deploys go out", "invoice deploys last week", "the deploys?!"])
def test_scores_lie_between_0_and_1_and_never_rise(stocked, verb, query):
    scores = [hit.score for hit in getattr(stocked, verb)(query, limit=50)]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] <= scores[0] <= 1


def test_what_the_store_knows_is_relevant(stocked):
    best = stocked.find("when do deploys go out")[0]
    assert "Thursdays" in best.text and best.score >= RELEVANT


@pytest.mark.parametrize("query", UNRELATED + SMALL_TALK)
def test_small_talk_and_other_subjects_get_an_empty_context(stocked, query):
    context = stocked.context(query)
    assert (context.rendered, context.entries, context.stats.used_tokens) == ("", (), 0)


def test_an_irrelevant_file_does_not_ride_on_a_relevant_message(words_db, monkeypatch):
    monkeypatch.setattr(relevance, "chances", lambda evidence: evidence.is_message * 1.0)
    words_db.write(f"{RESOURCES}/kelp.md", "Kelp.")
    words_db.session("chat").add("tool", "Kelp is ready for the harvest.")
    assert [entry.category for entry in words_db.context("kelp").entries] == ["messages"]


def test_a_rare_token_wins_among_notes_that_are_otherwise_alike(db):
    for number in range(30):
        db.write(f"{RESOURCES}/{number}.md", f"The nightly export failed with error code QX{7100 + number}.")
    db.wait()
    for query in ("QX7113", "why did the export fail with QX7113"):
        best = db.find(query)[0]
        assert best.uri == f"{RESOURCES}/13.md" and best.score >= RELEVANT
