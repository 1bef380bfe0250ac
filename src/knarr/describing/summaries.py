"""The job that has the LLM summarise a file or a directory.

The reply goes to the cache, and the node then takes whatever is cached for its content. So a reply about content that
has changed in the meantime is never shown.
"""

from knarr.describing import prompts
from knarr.describing.asking import ask
from knarr.engine import Engine
from knarr.layers import model_texts, sampling
from knarr.layers.summary import MAX_ABSTRACT
from knarr.parse.leads import shorten
from knarr.store import Transaction, blobs, nodes
from knarr.store.jobs import Claim
from knarr.store.nodes import Node
from knarr.tokens import count_tokens
from knarr.tree import directories, files, refreshing

# Leaves most of an overview for the outline or the list of children.
MOST_PROSE = 1000


def describe(engine: Engine, job: Claim) -> None:
    with engine.store.read(job.who) as tx:
        node = nodes.by_id(tx, job.node)
        if node is None:
            return
        is_early = node.is_dir and bool(tx.row("layers.is_unsettled", **nodes.span(node.address)))
        question = None if is_early else _question(tx, node)
    if question:
        key, system, prompt = question
        estimate = prompts.summary_cost(count_tokens(prompt))
        ask(engine, job.who, "describe", key, estimate, lambda: _summary(engine, system, prompt))

    with engine.store.update(job.who, cause=job.change) as tx:
        if (node := nodes.by_id(tx, job.node)) is None:
            return
        if is_early:
            # Summaries below are about to change. This one's turn comes after theirs, and it asks again then.
            directories.mark_stale(tx, node, changes=0)
        elif node.is_dir:
            refreshing.renew(tx, node, refreshing.layers_of(tx, node))
        elif question:
            files.renew_summary(tx, node)


def _question(tx: Transaction, node: Node) -> tuple[str, str, str] | None:
    """The key, the instructions and the prompt, unless there is nothing to ask any more."""
    if node.is_dir:
        layers = refreshing.layers_of(tx, node)
        sample = layers.unread if layers else ()
        return (sampling.key(sample), prompts.DIRECTORY, prompts.of_directory(sample)) if sample else None
    if not node.text or not model_texts.may_describe(tx, node, "describe"):
        return None
    if not model_texts.deserves_summary(node.name, files.characters_in(tx, node)):
        return None
    return model_texts.file_key(node), prompts.FILE, prompts.of_file(blobs.get(tx, node.text).decode(), node.form)


def _summary(engine: Engine, system: str, prompt: str) -> str:
    assert engine.chat is not None
    reply = engine.chat.json(system, prompt, prompts.Summary, max_tokens=prompts.SUMMARY_REPLY_TOKENS)
    abstract, overview = shorten(reply.abstract, MAX_ABSTRACT), shorten(reply.overview, MOST_PROSE)
    if not abstract or not overview:
        raise engine.chat.endpoint.unusable("its abstract or its overview is empty.")
    return f"{abstract}\n{overview}"
