"""The first `add` of a repository, against the time that the embedder alone needs for its passages."""

import time
from concurrent.futures import ThreadPoolExecutor

import knarr
from benchmarks.speed import corpus
from benchmarks.speed.report import Row
from knarr import settings
from knarr.models.onnx import OnnxEmbedder
from knarr.store.passages import embedded_text

PASSAGES = 2000
ROUNDS = 3


def measure() -> list[Row]:
    configured = settings.load()
    embedder = OnnxEmbedder(configured.embedder)
    embedder.embed(["Both sides start with the model loaded."])
    bare, words, embedded = [], [], []
    for _ in range(ROUNDS):  # in turns, so that a change in the machine's speed touches both
        bare.append(_embed_alone(embedder, configured.workers))
        until_words, until_embedded = _add()
        words.append(until_words / bare[-1])
        embedded.append(until_embedded / bare[-1])
    return [
        Row(f"the bare embedder on a repository's {len(_texts()):,} passages", bare, "s"),
        Row("its first `add`, until words are searchable", words, "× bare", 0.1),
        Row("its first `add`, until fully embedded", embedded, "× bare", 1.15),
    ]


def _texts() -> list[str]:
    """A store embeds a repeated passage once, so the bare embedder does too."""
    passages = (passage for document in corpus.sources(PASSAGES).values() for passage in document.passages)
    return list(dict.fromkeys(embedded_text(passage.heading, passage.text) for passage in passages))


def _embed_alone(embedder: OnnxEmbedder, threads: int) -> float:
    texts = _texts()
    batches = [texts[start : start + 16] for start in range(0, len(texts), 16)]
    began = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(embedder.embed, batches))
    return time.perf_counter() - began


def _add() -> tuple[float, float]:
    """Seconds until a search has answered, and until all background work is done."""
    with corpus.scratch() as folder, knarr.open(folder / "store") as db:
        repository = corpus.copy_sources(PASSAGES, folder / "library")
        began = time.perf_counter()
        db.add(repository)
        hits = db.find("raise an error if the file does not exist")
        until_words = time.perf_counter() - began
        corpus.wait_until_embedded(db, PASSAGES)
        until_embedded = time.perf_counter() - began
    if not hits:
        raise SystemExit("Nothing was found after the repository was added.")
    return until_words, until_embedded
