"""Changing the tree."""

from typing import Literal

from knarr.facade.base import Facade
from knarr.results import Written
from knarr.tree import directories


class Changing(Facade):
    def write(
        self,
        uri: str,
        content: str | bytes,
        mode: Literal["replace", "append", "create"] = "replace",
        *,
        if_version: int | None = None,
    ) -> Written:
        """Write a file and make its parents. With `if_version`, only if it still has that version."""
        from knarr.tree import files

        return files.write(self._store, self._who, self._uri(uri), content, mode, if_version)

    def mkdir(self, uri: str) -> None:
        """Make a directory and its parents, unless it exists."""
        directories.mkdir(self._store, self._who, self._uri(uri))

    def mv(self, old: str, new: str, *, overwrite: bool = False) -> None:
        """Give a file or a directory the address `new`."""
        from knarr.tree import moving

        moving.mv(self._store, self._who, self._uri(old), self._uri(new), overwrite)

    def cp(self, old: str, new: str, *, recursive: bool = False, overwrite: bool = False) -> None:
        from knarr.tree import moving

        moving.cp(self._store, self._who, self._uri(old), self._uri(new), recursive, overwrite)

    def rm(self, uri: str, *, recursive: bool = False) -> None:
        """Remove a file or a directory. Its versions stay in the history."""
        from knarr.tree import moving

        moving.rm(self._store, self._who, self._uri(uri), recursive)
