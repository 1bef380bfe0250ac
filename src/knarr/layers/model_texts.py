"""What models wrote, kept by the content that they read, and the jobs that ask them for more."""

from collections.abc import Collection
from typing import NamedTuple

from knarr.layers import modes
from knarr.layers.summary import MAX_OVERVIEW, Summary
from knarr.store import Store, Transaction, blobs, jobs
from knarr.store.access import NOBODY
from knarr.store.nodes import Node

# A file this short is quicker to read than a summary of it.
TINY_CHARACTERS = 1000
IMAGES = ("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "avif")
RECORDINGS = ("mp3", "wav", "flac", "ogg", "oga", "m4a", "mpga", "mp4", "mpeg", "webm", "mov", "mkv")
_MEDIA_JOBS = dict.fromkeys((*IMAGES, "pdf"), "caption") | dict.fromkeys(RECORDINGS, "transcribe")


class ModelText(NamedTuple):
    model: str
    text: str

    @property
    def summary(self) -> Summary:
        """A summary is kept as one text, whose first line is the abstract."""
        abstract, _, overview = self.text.partition("\n")
        return Summary(abstract, overview)


def suffix(name: str) -> str:
    _, dot, ending = name.rpartition(".")
    return ending.lower() if dot else ""


def media_job(name: str) -> str | None:
    """The kind of job that finds words for a file of this name, if it may need one."""
    return _MEDIA_JOBS.get(suffix(name))


def media_key(content: str | None) -> str:
    return f"media {content}"


def file_key(node: Node) -> str:
    return f"file {node.text}"


def get(tx: Transaction, key: str) -> ModelText | None:
    row = tx.row("layers.model_text", key=key)
    return ModelText._make(row) if row else None


def put(tx: Transaction, key: str, written: ModelText) -> None:
    tx.run("layers.put_model_text", key=key, **written._asdict())


def adopt(store: Store, kinds: Collection[str], monthly_tokens: int) -> None:
    """Record that the store has these models, so that writers without them still queue their jobs."""
    facts = {f"model to {kind}": "set" for kind in kinds} | {"monthly tokens": str(monthly_tokens)}
    with store.read(NOBODY) as tx:
        if all(tx.value("log.fact", name=name) == value for name, value in facts.items()):
            return
    with store.update(NOBODY) as tx:
        for name, value in facts.items():
            tx.run("log.set_fact", name=name, value=value)
        tx.run("jobs.release_held")  # there may be a new limit


def is_adopted(tx: Transaction, kind: str) -> bool:
    return bool(tx.value("log.fact", name=f"model to {kind}"))


def may_describe(tx: Transaction, node: Node, kind: str) -> bool:
    """Memories and skills are left in their own words."""
    return is_adopted(tx, kind) and node.address.kind == "resource" and not modes.is_vectors_only(tx, node)


def request(tx: Transaction, node: Node, kind: str) -> None:
    priority = jobs.READ_MEDIA if kind != "describe" else jobs.DESCRIBE - node.depth
    # At the cost of a whole batch each runs alone, so that one bad reply fails one job.
    jobs.queue(tx, kind, node.id, node.owner, priority=priority, cost=jobs.BATCH_COST)


def deserves_summary(name: str, characters: int) -> bool:
    return characters > TINY_CHARACTERS and suffix(name) not in IMAGES


def for_file(tx: Transaction, node: Node, by_rules: Summary, characters: int) -> tuple[Summary, str]:
    """The best summary there is of a file, and the model that wrote it or "". Asks models for what is missing."""
    writer = ""
    if (kind := media_job(node.name)) and is_adopted(tx, kind):
        words = get(tx, media_key(node.content))
        if words and node.text == blobs.hash_of(words.text.encode()):
            writer = words.model
        elif (words is None or words.text) and may_describe(tx, node, kind):
            request(tx, node, kind)
    if deserves_summary(node.name, characters) and is_adopted(tx, "describe") and node.address.kind == "resource":
        if written := get(tx, file_key(node)):
            return _with_outline(written.summary, by_rules.overview), written.model
        if not modes.is_vectors_only(tx, node):
            request(tx, node, "describe")
    return by_rules, writer


def _with_outline(summary: Summary, outline: str) -> Summary:
    """The outline stays, because it says which lines to read. A moved file's overview has both parts already."""
    opening = f"{summary.overview}\n\n"
    overview = opening + outline.removeprefix(opening)
    if len(overview) > MAX_OVERVIEW:
        overview = overview[: overview.rfind("\n", 0, MAX_OVERVIEW - 1) + 1] + "…"
    return Summary(summary.abstract, overview)
