"""Adding from outside the store."""

import os

from knarr.facade.base import Facade, Progress
from knarr.results import Added


class Sources(Facade):
    def add(
        self,
        source: str | os.PathLike[str],
        to: str | None = None,
        *,
        replace: bool = False,
        progress: Progress | None = None,
    ) -> Added:
        """Add a file or a folder, by default under `viking://resources`. Adding it again syncs.

        What was written there by other means stays, unless `replace` is set. `progress` gets (done, total).
        """
        from knarr.ingest import sync

        return sync.add(self._store, self._who, source, to, replace, progress or (lambda done, total: None))
