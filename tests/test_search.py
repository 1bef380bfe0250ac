"""Planned search: its queries, its way down the tree, its reranker and its trace."""

from datetime import UTC, datetime, timedelta

import pytest
from helpers import RESOURCES, uris
from scripted import failure, ranks, says

import knarr
from knarr.uri import with_lines

RETRY = f"{RESOURCES}/billing/payments/retry.md"
FOLLOW_UP = "how is it tested?"


def stock(db: knarr.Database) -> knarr.Database:
    db.write(RETRY, "# Retries\n\nA duplicate charge is prevented by the idempotency key, tested with a timeout.")
    db.write(f"{RESOURCES}/billing/tax.md", "# Tax\n\nTax on a charge is rounded, and tested by country.")
    db.write(f"{RESOURCES}/garden/roses #1?.md", "# Roses\n\nPrune roses in March, free of charge.")
    db.write("viking://agent/skills/refund/SKILL.md", "---\nname: refund\ndescription: Refund a charge.\n---\nDo it.")
    db.session("chat").add("user", "The idempotency key allows a duplicate charge.")
    db.wait()
    return db


@pytest.fixture
def shop(words_db):
    return stock(words_db)


@pytest.fixture
def with_llm(open_store, server, monkeypatch):
    stock(open_store(embedder=None))  # first, so that the LLM is asked for no summaries
    monkeypatch.setenv("KNARR_LLM_URL", server.url)
    monkeypatch.setenv("KNARR_LLM_MODEL", "scripted")
    return open_store(embedder=None)


@pytest.fixture
def with_reranker(open_store, server, monkeypatch):
    monkeypatch.setenv("KNARR_RERANKER_URL", f"{server.url}/rerank")
    monkeypatch.setenv("KNARR_RERANKER", "scripted")
    return stock(open_store(embedder=None))


def test_a_question_that_stands_alone_is_the_whole_plan(shop):
    trace = shop.search("prune roses", session="chat").trace
    assert (trace.planner, [query.text for query in trace.plan]) == ("rules", ["prune roses"])


def test_small_talk_plans_nothing(shop):
    hits = shop.search("thanks!", session="chat")
    assert (list(hits), hits.trace.plan) == ([], ())


def test_the_rules_take_the_subject_from_the_session(shop):
    hits = shop.search(FOLLOW_UP, session="chat")
    asked, *planned = hits.trace.plan
    assert asked.text == FOLLOW_UP and all("idempotency" in query.text for query in planned)
    assert {query.kind for query in planned} == {"resource", "memory", "skill"}
    assert hits[0].uri == RETRY


@pytest.mark.parametrize("question", ["where were we?", "carry on with that bug", "继续"])
def test_a_resumption_gives_the_latest_work_first(shop, question):
    shop.session("chat").commit()
    shop.wait()
    hits = shop.search(question, session="new")
    assert "/sessions/chat/" in hits[0].uri and RETRY in uris(hits)


@pytest.mark.parametrize("question", ["how do I prune roses, is it hard?", "is there a tax?", "back to top links"])
def test_a_question_that_only_sounds_like_a_follow_up_stays_as_it_is(shop, question):
    assert [(query.text, query.priority) for query in shop.search(question, session="chat").trace.plan] == [
        (question, 1)
    ]


def test_uncommitted_work_is_resumed_too(shop):
    hits = shop.search("where were we?")
    assert hits[0].session_id == "chat" and RETRY in uris(hits)


def test_a_day_picks_the_work_to_resume(words_db):
    now = datetime(2025, 6, 18, 12, tzinfo=UTC)
    for days in (0, 1, 2):
        words_db.session(f"ago-{days}").add("user", "Fix the build.", at=now - timedelta(days))
    assert words_db.search("what did we do yesterday?", now=now)[0].session_id == "ago-1"
    assert words_db.search("where were we?", now=now)[0].session_id == "ago-0"


def test_the_llm_plans_up_to_five_queries_after_the_one_asked(with_llm, server):
    server.script(says({"queries": [{"text": f"roses {n}", "kind": "resource", "priority": 9 - n} for n in range(9)]}))
    hits = with_llm.search(FOLLOW_UP, session="chat")
    assert hits.trace.planner == "llm" and "idempotency" in server.requests[0].prompt
    assert [query.text for query in hits.trace.plan] == [FOLLOW_UP, "roses 8", "roses 7", "roses 6", "roses 5"]
    assert any("roses" in uri for uri in uris(hits))


@pytest.mark.parametrize("reply", ["No JSON here.", says({"queries": [{"text": 3}]}), failure(500)])
def test_an_unusable_plan_shows_in_the_trace(with_llm, server, reply):
    server.always(reply)
    hits = with_llm.search(FOLLOW_UP, session="chat")
    assert hits.trace.planner == "rules" and hits[0].uri == RETRY
    assert any("LLM gave no plan" in note for note in hits.trace.notes)


def test_a_reranker_sets_the_order_and_the_scores_still_fall(with_reranker, server):
    first = with_reranker.search("charge", rerank=False)
    assert server.requests == []
    server.always(lambda request: ranks(range(len(request.body["documents"]))))
    hits = with_reranker.search("charge")
    assert hits[0].uri == first[-1].uri and hits.trace.reranker
    assert [hit.score for hit in hits] == [hit.score for hit in first]


def test_a_failed_reranker_leaves_the_order_and_says_so(with_reranker, server):
    server.always(failure(500))
    hits = with_reranker.search("charge")
    assert uris(hits) == uris(with_reranker.search("charge", rerank=False))
    assert hits.trace.reranker is None and any("Reranking failed" in note for note in hits.trace.notes)


def test_the_trace_shows_the_way_down_and_each_share(shop):
    hits = shop.search("retries idempotency", under=RESOURCES)
    (descent,) = hits.trace.descents
    visited = [visit.uri for visit in descent.visits]
    assert visited[0] == RESOURCES and f"{RESOURCES}/billing/payments" in visited
    assert f"{RESOURCES}/garden" not in visited and descent.stopped
    assert uris(hits.trace.hits) == uris(hits) and hits.trace.hits[0].shares["directory"] > 0
    assert "directory" not in shop.search("retries idempotency", parent_share=0).trace.hits[0].shares


def test_the_descent_stops_once_the_best_are_stable(words_db):
    for number in range(30):
        words_db.write(f"{RESOURCES}/{number}/note.md", "kelp " * (number + 1))
    words_db.wait()
    (descent,) = words_db.search("kelp", limit=1).trace.descents
    assert "stable" in descent.stopped and len(descent.visits) < 30


def test_search_hides_nothing_that_find_gives(shop):
    assert set(uris(shop.search("charge"))) == set(uris(shop.find("charge")))


@pytest.mark.parametrize(("level", "name"), [(0, ".abstract.md"), (1, ".overview.md")])
def test_levels_0_and_1_give_directories(shop, level, name):
    best = shop.find("prune roses", level=level)[0]
    assert (best.uri, best.level) == (f"{RESOURCES}/garden/{name}", level)
    assert shop.read(best.uri, lines=best.lines).strip() == best.text.strip()


@pytest.mark.parametrize("kind", ["resource", "memory", "skill"])
def test_a_kind_also_binds_the_planned_queries(shop, kind):
    assert {hit.kind for hit in shop.find("charge", kind=kind)} == {kind}
    assert {hit.kind for hit in shop.search("that charge", kind=kind, session="chat")} == {kind}


def test_one_project_does_not_recall_another(words_db):
    for peer, tool in [("ferry", "make check"), ("barge", "tox")]:
        words_db.remember(f"Tests run with {tool}.", peer=peer)
        words_db.session(peer, peer=peer).add("user", f"Here the tests run with {tool}.")
        words_db.session(peer).commit()
    words_db.wait()
    question = "how do I run the tests"
    for answer in (
        words_db.find(question, peer="barge"),
        words_db.search(question, session="barge"),
        words_db.context(question, session="barge").entries,
    ):
        assert "tox" in str(answer) and "make check" not in str(answer) and "ferry" not in str(answer)
    assert "barge" not in words_db.context("where were we?", peer="ferry").rendered
    assert "make check" in str(words_db.find(question))


def test_every_address_can_be_read(shop):
    shop.session("chat").commit()
    shop.session("chat").add("user", "One more charge.")
    shop.wait()
    hits = [*shop.find("charge", level=[0, 1, 2], limit=99), *shop.search("carry on with that charge")]
    for each in [*hits, *shop.context("duplicate charge", min_score=0).entries]:
        assert shop.read(with_lines(each.uri, each.lines)).strip()


@pytest.mark.parametrize("options", [{"limit": 0}, {"parent_share": 2}, {"kind": "file"}, {"min_score": -1}])
def test_a_wrong_option_is_refused(words_db, options):
    with pytest.raises(knarr.Invalid):
        words_db.search("charge", **options)


def test_the_command_draws_the_trace_or_gives_it_as_json(shop, cli):
    cli.env["KNARR_EMBEDDER"] = "none"
    drawn = cli("search", FOLLOW_UP, "--session", "chat", "--explain")
    assert all(part in drawn for part in ("Plan, by rules", "Stopped:", RETRY, "█"))
    explained = cli.json("search", "idempotency", "--kind", "resource", "--explain")
    assert uris(explained["hits"]) == uris(explained["trace"]["hits"]) == [RETRY]
    assert uris(cli.json("search", "idempotency", "--kind", "resource")) == [RETRY]
