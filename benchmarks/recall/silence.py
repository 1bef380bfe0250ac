"""How often `context` keeps quiet when it should, and speaks when it should. The questions are model-labelled."""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import knarr

_HERE = Path(__file__).parent
SMALL_STORE = 5


def unrelated() -> list[tuple[str, bool]]:
    """Small talk, and subjects that no set is about. Every second one is held out."""
    lines = (_HERE / "unrelated.txt").read_text("utf-8").splitlines()
    return [(line, number % 2 == 1) for number, line in enumerate(lines)]


def small_stores(embedder: knarr.Embedder) -> Iterator[tuple[knarr.Database, list[tuple[str, str, bool]]]]:
    """Stores of five memories, each with a question about it in other words."""
    lines = (_HERE / "notes.tsv").read_text("utf-8").splitlines()
    notes = [(*line.split("\t"), number % 2 == 1) for number, line in enumerate(lines)]
    random.Random(0).shuffle(notes)
    for start in range(0, len(notes), SMALL_STORE):
        with tempfile.TemporaryDirectory() as folder, knarr.open(folder, embedder=embedder) as db:
            for note, _, _ in notes[start : start + SMALL_STORE]:
                db.remember(note)
            db.wait()
            yield db, notes[start : start + SMALL_STORE]
