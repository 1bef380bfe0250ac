"""What everyone who uses one open store shares: its database, its model, its indexes and its workers."""

import logging
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from knarr.errors import Error
from knarr.index import embedding
from knarr.layers import model_texts
from knarr.models.embedder import Model
from knarr.settings import Settings
from knarr.store import Store, blobs, messages, watches
from knarr.store.access import NOBODY
from knarr.store.jobs import Claim
from knarr.store.sqlite import Sqlite
from knarr.workers import Handler, Workers

if TYPE_CHECKING:
    from knarr.index.embedded import EmbeddedIndex
    from knarr.models.chat import Chat
    from knarr.models.rerankers import Reranker
    from knarr.models.transcriber import Transcriber

log = logging.getLogger("knarr")


class Engine:
    def __init__(
        self,
        folder: Path,
        model: Model | None,
        *,
        settings: Settings,
        chat: "Chat | None" = None,
        reranker: "Reranker | None" = None,
        vision: "Chat | None" = None,
        transcriber: "Transcriber | None" = None,
    ) -> None:
        self.store = Store(Sqlite(folder))
        self.settings = settings
        self.model = model
        self.chat = chat
        self.reranker = reranker
        self.vision = vision
        self.transcriber = transcriber
        by_kind = {"describe": chat, "caption": vision, "transcribe": transcriber}
        self.describers: dict[str, Chat | Transcriber] = {kind: each for kind, each in by_kind.items() if each}
        if self.describers:
            model_texts.adopt(self.store, self.describers, settings.monthly_tokens)
        self._indexes: dict[str, EmbeddedIndex] = {}
        self._indexes_lock = threading.Lock()
        self._touched_accounts: set[str] = set()
        self.replaced_model = embedding.adopt(self.store, model) if model else None
        if self.replaced_model:
            log.warning(self.model_change_note)

        handlers: dict[str, Handler] = {"summarise": self._summarise, "consolidate": self._consolidate}
        handlers["refresh"] = self._refresh
        if model:
            handlers["embed"] = partial(self._embed, model)
        handlers |= dict.fromkeys(self.describers, self._describe)
        self._kinds = tuple(handlers)
        self.workers = Workers(
            self.store,
            handlers,
            runnable=self.runnable,
            when_idle=self._update_indexes,
            when_polling=self._queue_due,
            count=settings.workers,
            apart=["consolidate"] if chat else [],
        )
        self.store.on_change = self.workers.note_write
        try:
            self.commit_idle_sessions()
        except Error as error:  # a store on a full disk can still be read
            log.warning("Idle sessions have to wait for their commit: %s", error)

    def index(self, account: str) -> "EmbeddedIndex":
        # numpy and tantivy load here and not at the top, so that a command that only browses starts quickly.
        from knarr.index.embedded import EmbeddedIndex

        with self._indexes_lock:
            if account not in self._indexes:
                self._indexes[account] = EmbeddedIndex(self.store, account, self.model.key if self.model else 0)
            return self._indexes[account]

    def uploads_folder(self, *owner: str) -> Path:
        """Of an account, or of a user in it. Names are hashed, since a disk may fold their case, or refuse some."""
        return self.store.driver.folder.joinpath("uploads", *(blobs.hash_of(name.encode()) for name in owner))

    def runnable(self) -> list[str]:
        """The kinds of job that this process can run at the moment."""
        down = [kind for kind, describer in self.describers.items() if describer.endpoint.outage]
        return [kind for kind in self._kinds if kind not in down and (kind != "embed" or not self.why_no_embedding())]

    def why_no_embedding(self) -> str:
        if self.model is None:
            return "No embedder is set, so search runs on words alone."
        if self.model.outage:
            return f"The embedding model is unavailable, so search runs on words alone: {self.model.outage}."
        with self.store.read(NOBODY) as tx:
            recorded = embedding.recorded_model(tx)
        if recorded != self.model.name:
            return f"Another process has switched the store to the model {recorded}. Open it again to get new vectors."
        return ""

    @property
    def model_change_note(self) -> str:
        assert self.model is not None
        return (
            f"The embedding model changed from {self.replaced_model} to {self.model.name}. "
            "Passages are being embedded again, and are found by their words until then."
        )

    def commit_idle_sessions(self) -> None:
        with self.store.read(NOBODY) as tx:
            if not messages.idle_sessions(tx, self.settings.commit_idle_seconds):
                return
        from knarr.sessions.archiving import archive_idle

        archive_idle(self.store, self.settings.commit_idle_seconds)

    def close(self) -> None:
        self.workers.stop()
        self._indexes.clear()
        self.store.driver.close()

    def _queue_due(self) -> None:
        watches.queue_due(self.store)
        self.commit_idle_sessions()

    def _summarise(self, batch: Sequence[Claim]) -> None:
        from knarr.tree.refreshing import refresh_summaries

        refresh_summaries(self.store, batch)

    def _consolidate(self, batch: Sequence[Claim]) -> None:
        from knarr.sessions.consolidation import consolidate

        for job in batch:
            consolidate(self, job)

    def _refresh(self, batch: Sequence[Claim]) -> None:
        from knarr.ingest.watching import refresh

        for job in batch:
            refresh(self, job)

    def _describe(self, batch: Sequence[Claim]) -> None:
        for job in batch:
            if job.kind == "describe":
                from knarr.describing.summaries import describe

                describe(self, job)
            else:
                from knarr.describing.media import find_words

                find_words(self, job)
        self._touched_accounts.add(batch[0].account)

    def _embed(self, model: Model, batch: Sequence[Claim]) -> None:
        embedding.embed_passages(self.store, model, batch)
        self._touched_accounts.add(batch[0].account)

    def _update_indexes(self) -> None:
        """So that the next search does not have to."""
        for account in list(self._touched_accounts):
            self._touched_accounts.discard(account)
            self.index(account).view()
