"""Unpacks zip and tar archives. Only regular files are written, and only inside the folder."""

import lzma
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from errno import EEXIST, EINVAL, EISDIR, ENAMETOOLONG, ENOSPC, ENOTDIR
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from knarr.errors import Unavailable
from knarr.ingest import limits
from knarr.results import Skipped
from knarr.uri import MAX_DEPTH

_SUFFIX = re.compile(r"(?<=.)\.(zip|tar|tgz|tbz2?|txz|tar\.(gz|bz2|xz))\Z", re.IGNORECASE)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


class Unopened(Exception):
    """Why an archive stays a file."""


@dataclass(slots=True)
class Budget:
    """What may still be unpacked. An archive draws on its own budget, and on those around it."""

    bytes: int
    entries: int
    outer: "Budget | None" = None

    @classmethod
    def of_source(cls) -> "Budget":
        return cls(limits.MAX_SOURCE_BYTES, limits.MAX_FILES)

    def for_archive(self, size: int) -> "Budget":
        return Budget(limits.EXPANSION_ALLOWANCE + limits.MAX_EXPANSION * size, limits.MAX_FILES, self)

    def spend(self, size: int, entries: int) -> None:
        if size > self.bytes:
            raise Unopened("the archive unpacks to more than the limit")
        if entries > self.entries:
            raise Unopened(f"the archive has more entries than the limit of {limits.MAX_FILES:,}")
        if self.outer:
            self.outer.spend(size, entries)
        self.bytes -= size
        self.entries -= entries


class _Entry(NamedTuple):
    name: str
    open: Callable[[], IO[bytes] | None] | None  # None for a link or a device


def is_archive(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def stem(name: str) -> str:
    bare = _SUFFIX.sub("", name)
    return bare if bare.strip(".") else name


def unpack(archive: Path, folder: Path, budget: Budget, check: Callable[[], None]) -> list[Skipped]:
    """Fill `folder`, and return the entries that were left out."""
    folder.mkdir(parents=True, exist_ok=True)
    skipped = []
    try:
        # Content decides, since downloads are often misnamed. A tar that ends with a zip would pass for that zip.
        entries = _tar_entries if tarfile.is_tarfile(archive) else _zip_entries
        for entry in entries(archive, budget):
            check()
            if reason := _write(entry, folder):
                skipped.append(Skipped(entry.name, reason))
    except (Unopened, NotImplementedError, *_DAMAGE) as error:
        shutil.rmtree(folder)
        if isinstance(error, OSError) and error.errno == ENOSPC:
            raise Unavailable(f"There is no room to unpack {archive.name}. Set TMPDIR to a larger disk.") from None
        if isinstance(error, Unopened):
            raise
        raise Unopened(f"the archive is damaged or of an unknown kind ({error})") from None
    return skipped


def _write(entry: _Entry, folder: Path) -> str | None:
    """Gives the reason when the entry is left out."""
    parts = [part for part in entry.name.split("/") if part not in ("", ".")]
    path = folder.joinpath(*parts)
    if ".." in parts or "\0" in entry.name or not path.is_relative_to(folder):
        return "its name leads out of the archive"
    if len(parts) > MAX_DEPTH:
        return f"it is more than {MAX_DEPTH} folders deep"
    content = entry.open() if entry.open else None
    if content is None:
        return "it is a link or a device"
    with content:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = path.open("wb")
        except OSError as error:
            if error.errno not in (EEXIST, EINVAL, EISDIR, ENAMETOOLONG, ENOTDIR):
                raise
            return f"its name cannot be used: {error.strerror}"
        with file:
            shutil.copyfileobj(content, file)
    return None


def _zip_entries(path: Path, budget: Budget) -> Iterator[_Entry]:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise Unopened("the archive is encrypted")
        budget.spend(sum(member.file_size for member in members), len(members))  # zipfile reads no more than this
        spelled = [each.filename.encode("utf-8" if each.flag_bits & _UTF8_NAME else "cp437") for each in members]
        for member, name in zip(members, _decoded(spelled), strict=True):
            name = name.replace("\\", "/")
            if not name.endswith("/"):
                yield _Entry(name, None if stat.S_ISLNK(member.external_attr >> 16) else partial(archive.open, member))


def _tar_entries(path: Path, budget: Budget) -> Iterator[_Entry]:
    with tarfile.open(path, encoding="utf-8") as archive:
        for member in archive:  # each is charged before it is decompressed on the way to the next
            budget.spend(max(member.size, 0), 1)
        archive.fileobj.read(2**20)  # a checksum is verified only at the end of its stream
        members = [member for member in archive if not member.isdir()]
        for member, name in zip(members, _decoded([os.fsencode(each.name) for each in members]), strict=True):
            yield _Entry(name, partial(archive.extractfile, member) if member.isreg() else None)


def _decoded(names: Sequence[bytes]) -> list[str]:
    """An old archive does not say how its names are encoded. All of them together are the best evidence."""
    legacy = {name for name in names if name.decode(errors="ignore").encode() != name}
    encoding = "cp437"
    if legacy:
        import chardet

        encoding = chardet.detect(b"\n".join(sorted(legacy)), prefer_superset=True)["encoding"] or encoding
    return [_in_encoding(name, encoding) if name in legacy else name.decode() for name in names]


def _in_encoding(name: bytes, encoding: str) -> str:
    with suppress(UnicodeError, LookupError):
        if "/.".encode(encoding) == b"/.":
            return name.decode(encoding)
    return name.decode("cp437")  # the zip format's own default, in which any bytes are a name
