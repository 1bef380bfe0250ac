"""Embeddings and reranking from a server, and how the settings choose the models."""

import subprocess
import sys

import pytest
from scripted import by_shared_words, failure, ranks, vectors

import knarr
from knarr import settings
from knarr.models import configured
from knarr.models.endpoint import Endpoint
from knarr.models.failures import UnusableReply
from knarr.models.remote_embedder import RemoteEmbedder
from knarr.models.rerankers import OnnxReranker, RemoteReranker

TOO_LARGE = failure(500, "input is too large to process. increase the physical batch size")
NOTE = "viking://resources/note.md"


@pytest.fixture
def remote(server):
    return RemoteEmbedder(Endpoint(server.url), "small")


@pytest.fixture
def reranker(server):
    return RemoteReranker(Endpoint(f"{server.url}/reranks"), "small")


@pytest.fixture
def configure(monkeypatch):
    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"KNARR_{name.upper()}", value)

    return set_variables


def test_texts_go_in_tens_and_vectors_come_back_in_order(server, remote):
    server.always(lambda request: vectors([[float(text)] for text in request.body["input"]]))
    assert [vector[0] for vector in remote.embed([str(number) for number in range(23)])] == list(range(23))
    assert [len(body["input"]) for body in server.bodies] == [10, 10, 3]
    assert remote.endpoint.usage.input_tokens == 23


def test_no_empty_text_and_no_dimensions_are_sent(server, remote):
    remote.embed([""])
    assert server.bodies == [{"model": "small", "encoding_format": "float", "input": [" "]}]


def test_configured_dimensions_are_sent_checked_and_part_of_the_name(server, remote):
    shortened = RemoteEmbedder(Endpoint(server.url), "small", 8)
    assert len(shortened.embed(["a"])[0]) == 8
    assert shortened.name != remote.name
    server.script(vectors([[1, 2, 3]]))
    with pytest.raises(UnusableReply, match="3 dimensions, not 8"):
        shortened.embed(["a"])


@pytest.mark.parametrize(("rows", "reason"), [([[1]], "each of the 2"), ([[1], [1, 2]], "2 dim"), ([[], []], "0 dim")])
def test_missing_or_uneven_vectors_are_refused(server, remote, rows, reason):
    server.script(vectors(rows))
    with pytest.raises(UnusableReply, match=reason):
        remote.embed(["a", "b"])


def test_too_large_a_text_is_split_and_averaged_with_nothing_cut(server, remote):
    def up_to_100_characters(request):
        texts = request.body["input"]
        rows = [[float("a" in text), float("b" in text)] for text in texts]
        return TOO_LARGE if max(map(len, texts)) > 100 else vectors(rows)

    server.always(up_to_100_characters)
    short, long = remote.embed(["b", "a" * 300 + "b" * 100])
    assert (list(short), list(long)) == ([0, 1], [0.75, 0.25])


def test_splitting_ends_when_nothing_is_small_enough(server, remote):
    server.always(TOO_LARGE)
    with pytest.raises(knarr.Invalid, match="too large"):
        remote.embed(["word " * 1000])


def test_scores_come_in_the_order_of_the_texts_on_the_servers_own_scale(server, reranker):
    server.script(ranks([-7.5, 3.25]))
    assert reranker.scores("q", ["a", "b"]) == [-7.5, 3.25]
    assert reranker.scores("q", []) == []
    assert [request.path for request in server.requests] == ["/v1/reranks"]
    assert server.bodies == [{"model": "small", "query": "q", "documents": ["a", "b"], "top_n": 2}]


def test_missing_scores_are_refused(server, reranker):
    server.script(ranks([1]))
    with pytest.raises(UnusableReply, match="each of the 2"):
        reranker.scores("q", ["a", "b"])


def test_reranking_shortens_texts_that_are_too_large(server, reranker):
    server.always(lambda request: TOO_LARGE if len(request.body["documents"][0]) > 600 else by_shared_words(request))
    assert reranker.scores("cat", ["cat " * 2000, "dog"]) == [1, 0]


def test_reranking_is_not_retried(server, reranker):
    server.script(failure(503))
    with pytest.raises(knarr.Unavailable):
        reranker.scores("q", ["a"])


def test_a_local_reranker_without_its_files_is_unavailable(tmp_path):
    with pytest.raises(knarr.Unavailable, match=r"has no .*model\.onnx"):
        OnnxReranker(str(tmp_path)).scores("q", ["a"])


def test_an_embedding_model_is_not_taken_for_a_reranker():
    with pytest.raises(knarr.Invalid, match="not a reranker"):
        OnnxReranker(settings.DEFAULT_EMBEDDER).scores("q", ["word " * 2000])


def test_a_store_embeds_through_the_configured_server(server, configure, open_store):
    configure(embedder="small", embedder_url=server.url, embedder_key="sk-embed", embedder_dimensions="16")
    db = open_store()
    db.write(NOTE, "Deploys go out on Thursdays.")
    db.wait()
    assert db.find("deploys")[0].uri == NOTE
    assert any("Thursdays" in text for body in server.bodies for text in body["input"])
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer sk-embed"}


def test_search_goes_on_by_words_when_the_key_is_wrong(server, configure, open_store):
    server.always(failure(401, "wrong key"))
    configure(embedder="small", embedder_url=server.url)
    db = open_store()
    db.write(NOTE, "Deploys go out on Thursdays.")
    assert db.find("deploys")[0].uri == NOTE


def test_each_server_gets_only_its_own_key(server, configure):
    configure(llm_url=server.url, llm_model="small", llm_key="sk-chat", llm_extra_body='{"seed": 1}')
    configure(reranker="small", reranker_url=f"{server.url}/rerank")
    server.script("Hi.")
    assert configured.chat(settings.load()).text("", "Hello?", max_tokens=5) == "Hi."
    assert configured.reranker(settings.load()).scores("a", ["a"]) == [1]
    assert [request.headers.get("authorization") for request in server.requests] == ["Bearer sk-chat", None]
    assert server.bodies[0]["seed"] == 1


def test_by_default_no_http_client_is_even_loaded(store):
    program = "import sys, knarr; knarr.open(sys.argv[1]).close(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program, store], text=True).split()
    assert {"httpx2", "knarr.models.endpoint"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"llm_model": "small"}, "both llm_url and llm_model"),
        ({"llm_url": "localhost", "llm_model": "small"}, "Cannot use llm_url"),
        ({"embedder_url": "http://localhost"}, "set embedder to"),
        ({"reranker_url": "http://localhost"}, "set reranker to"),
        ({"llm_timeout": "0"}, "seconds"),
        ({"llm_extra_body": "[1]"}, "JSON object"),
        ({"embedder_dimensions": "many"}, "whole number"),
    ],
)
def test_incomplete_settings_say_what_to_set(configure, open_store, values, advice):
    configure(**values)
    with pytest.raises(knarr.Invalid, match=advice):
        open_store()


def test_settings_do_not_show_credentials(configure, tmp_path):
    configure(llm_key="hunter2", embedder_url="http://ada:hunter2@localhost", llm_extra_body='{"token": "hunter2"}')
    assert "hunter2" not in repr(settings.load())

    (tmp_path / "config.toml").write_text('reranker_key = ["hunter2"]')
    configure(config=str(tmp_path / "config.toml"))
    with pytest.raises(knarr.Invalid, match="reranker_key") as raised:
        settings.load()
    assert "hunter2" not in str(raised.value)


def test_sentence_transformers_names_its_extra(open_store, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(knarr.Invalid, match=r"install knarr\[sentence-transformers\]"):
        open_store(embedder="sentence-transformers:all-mpnet-base-v2")
