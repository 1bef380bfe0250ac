"""Reads the public sets into one shape: corpora, each with its questions and a way to fill a store."""

import gzip
import json
import re
import tarfile
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

import knarr

ROOT = "viking://resources/corpus"
REPOSITORIES = {
    "flask": ("3.1.3", "src/flask"),
    "click": ("8.3.2", "src/click"),
    "requests": ("2.33.1", "src/requests"),
    "httpx": ("0.28.1", "httpx"),
    "starlette": ("1.0.0", "starlette"),
}
CHAT_SETS = ("locomo", "longmemeval")
SEARCH_SETS = {"scifact": ".md", "cmrc2018": ".md", "cosqa": ".py"}
NAMES = (*CHAT_SETS, *SEARCH_SETS, "repositories")


@dataclass(frozen=True)
class Question:
    text: str
    relevant: dict[str, float]  # a file's address or a message's id, and its gain
    held_out: bool
    kind: str = ""
    at: datetime | None = None
    sessions: tuple[str, ...] = ()  # that hold the evidence, oldest first

    @property
    def last_session(self) -> str:
        return self.sessions[-1]


@dataclass(frozen=True)
class Corpus:
    name: str
    fill: Callable[[knarr.Database], None]
    questions: list[Question]
    messages: dict[str, str] = field(default_factory=dict)


def load(name: str, data: Path, cache: Path) -> list[Corpus]:
    """Every second conversation, or else every second question, is held out from tuning."""
    if name in CHAT_SETS:
        return [_chat(f"{name}-{n}", line, n % 2 == 1) for n, line in enumerate(_lines(data / "chat", name))]
    if name in SEARCH_SETS:
        return [_documents(name, _lines(data / "search", name)[0], SEARCH_SETS[name])]
    return [_repository(package, data, cache) for package in REPOSITORIES]


def _lines(folder: Path, name: str) -> list[dict]:
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _chat(name: str, line: dict, held_out: bool) -> Corpus:
    def fill(db: knarr.Database) -> None:
        for session in line["sessions"]:
            chat = db.session(session["id"])
            for said in session["messages"]:
                chat.add(said["role"], said["text"], speaker=said["speaker"], at=_time(said["at"]), id=said["id"])
            chat.commit()

    def in_order(ids: list[str]) -> tuple[str, ...]:
        began = {session["id"]: session["messages"][0]["at"] for session in line["sessions"] if session["messages"]}
        return tuple(sorted(ids, key=began.__getitem__))

    questions = [
        Question(
            q["text"], dict.fromkeys(q["evidence"], 1), held_out, q["kind"], _time(q["at"]), in_order(q["sessions"])
        )
        for q in line["questions"]
    ]
    messages = {said["id"]: said["text"] for session in line["sessions"] for said in session["messages"]}
    return Corpus(name, fill, questions, messages)


def _documents(name: str, line: dict, suffix: str) -> Corpus:
    def fill(db: knarr.Database) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for document in line["documents"]:
                title = f"# {document['title']}\n\n" if document["title"] else ""
                Path(folder, document["id"] + suffix).write_text(title + document["text"], "utf-8")
            db.add(folder, to=ROOT)

    questions = [
        Question(q["text"], {f"{ROOT}/{id}{suffix}": gain for id, gain in q["relevant"].items()}, n % 2 == 1)
        for n, q in enumerate(line["questions"])
    ]
    return Corpus(name, fill, questions)


def _repository(package: str, data: Path, cache: Path) -> Corpus:
    version, folder = REPOSITORIES[package]
    questions = [
        Question(
            q["text"], {ROOT + path.removeprefix(folder): gain for path, gain in q["relevant"].items()}, n % 2 == 1
        )
        for n, q in enumerate(json.loads((data / "code" / f"{package}.json").read_text("utf-8")))
    ]
    return Corpus(package, partial(_add_package, package, version, folder, cache / "sources"), questions)


def _add_package(package: str, version: str, folder: str, sources: Path, db: knarr.Database) -> None:
    unpacked = sources / f"{package}-{version}"
    if not unpacked.exists():
        index = f"https://pypi.org/simple/{package}/"
        with urlopen(index) as page:
            link = re.search(rf'href="([^"#]*/{package}-{re.escape(version)}\.tar\.gz)', page.read().decode())[1]
        with urlopen(urljoin(index, link)) as download, tarfile.open(fileobj=download, mode="r|gz") as archive:
            archive.extractall(sources, filter="data")
    db.add(unpacked / folder, to=ROOT)
