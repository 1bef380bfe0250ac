"""What the client uploads for a local source: one zip, with a list of contents and the files under their numbers.

The client has left out what a local `add` would, so the server only stores. No name becomes a path on its disk.
"""

from msgspec import Struct

from knarr.ingest.folder import Unreadable
from knarr.results import Skipped

CONTENTS = "contents.json"


class File(Struct):
    name: str
    problem: str = ""  # why an archive is still a file


class LeftOut(Struct):
    path: str
    reason: str
    is_unreadable: bool

    @classmethod
    def of(cls, skipped: Skipped) -> "LeftOut":
        path = skipped.path.encode(errors="backslashreplace").decode()
        return cls(path, skipped.reason, isinstance(skipped, Unreadable))

    def skipped(self) -> Skipped:
        return (Unreadable if self.is_unreadable else Skipped)(self.path, self.reason)


class Part(Struct):
    """A folder, a lone file, or one skill. Files are numbered through all the parts, from 0."""

    name: str
    origin: str | None  # a digest, which tells this source from others and says nothing of where it is
    files: list[File]
    left_out: list[LeftOut]
    is_folder: bool = True
    manifest: bytes = b""  # a skill's SKILL.md
    path: str = ""  # a skill's place within its source
