"""Work for models that has not begun: what a source would cost, and catching up on what is stored."""

import os
from collections import Counter
from pathlib import PurePosixPath

from knarr.describing import prompts
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.ingest import fetching, folder
from knarr.ingest.locations import locate
from knarr.ingest.options import Options
from knarr.layers import model_texts
from knarr.layers.sampling import MOST_CHILDREN_IN_PROMPT
from knarr.models import ledger
from knarr.models.ledger import Cost, Preview, Spend
from knarr.store import Identity, blobs, jobs, nodes
from knarr.tree import directories, files
from knarr.uri import Uri

# Fewer than in prose, so that the estimate errs on the high side.
_BYTES_PER_TOKEN = 3


def spend(engine: Engine, who: Identity) -> Spend:
    with engine.store.read(who) as tx:
        left, held = tx.row("jobs.left_for_models", kinds=jobs.MODEL_KINDS)
        return ledger.spend(tx, engine.settings.monthly_tokens, jobs_left=left, jobs_held=held)


def catch_up(engine: Engine, who: Identity, under: Uri) -> int:
    if not engine.describers:
        raise Invalid("No model is set. Set llm_url and llm_model, vision_model or transcription_model.")
    with engine.store.read(who) as tx:
        root, head = nodes.get(tx, under), tx.row("log.head")[0]
        ids = [node.id for node in [root, *nodes.below(tx, root)] if node.address.kind == "resource"]
    for start in range(0, len(ids), jobs.BATCH_JOBS):  # short transactions let other writers in
        with engine.store.update(who, cause=head) as tx:
            for node in filter(None, (nodes.by_id(tx, id) for id in ids[start : start + jobs.BATCH_JOBS])):
                if node.is_dir:
                    directories.mark_stale(tx, node, changes=0)
                else:
                    files.renew_summary(tx, node)
    return len(ids)


def preview(engine: Engine, who: Identity, source: str | os.PathLike[str], asked: Options) -> Preview:
    with fetching.fetcher(locate(source, is_git=asked.ref is not None), asked, engine.settings) as fetcher:
        fetched = fetcher.fetch()
        if fetched.path.is_dir():
            found = fetcher.walk(fetched)
        else:
            found = [folder.single(fetched.name, fetched.path, fetched.name, fetched.problem)]
        return _estimate(engine, who, [each for each in found if isinstance(each, folder.SourceFile)])


def _estimate(engine: Engine, who: Identity, found: list[folder.SourceFile]) -> Preview:
    """From sizes and names. What the caller can see a model's text for already is free."""
    with engine.store.read(who) as tx:
        described = set(tx.column("layers.described_content"))
        tokens_left = ledger.spend(tx, engine.settings.monthly_tokens).tokens_left

    cost = Cost()
    for file in found if engine.describers else ():
        try:
            data = file.path.read_bytes()
        except OSError:
            continue  # `add` skips it too
        if (content := blobs.hash_of(data)) not in described:
            described.add(content)
            cost += _file_cost(engine, file.name, data)

    paths = [PurePosixPath(file.name) for file in found]
    entries = {entry for path in paths for entry in (path, *path.parents[:-1])}
    sizes = Counter(entry.parent for entry in entries)
    for children in sizes.values():
        if engine.chat and children > 1:
            shown = min(children, MOST_CHILDREN_IN_PROMPT)
            cost += prompts.summary_cost(shown * (prompts.NAME_TOKENS + prompts.ABSTRACT_TOKENS))
    return Preview(len(found), len(sizes), cost, tokens_left)


def _file_cost(engine: Engine, name: str, data: bytes) -> Cost:
    cost, kind = Cost(), model_texts.media_job(name)
    is_pdf = model_texts.suffix(name) == "pdf"
    if kind == "transcribe":
        if not engine.transcriber:
            return cost
        cost = prompts.recording_cost(len(data))
    elif engine.vision and is_pdf:
        from knarr.parse.pdf import scanned_pages

        cost = sum((prompts.PAGE_COST for _ in scanned_pages(data)), cost)
    elif engine.vision and kind:
        cost = prompts.IMAGE_COST
    if engine.chat and model_texts.deserves_summary(name, len(data)):
        cost += prompts.summary_cost(min(len(data) // _BYTES_PER_TOKEN, prompts.MOST_TEXT_TOKENS))
    return cost
