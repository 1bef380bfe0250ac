"""The client's side of a source that only this machine can read."""

import hashlib
import os
import zipfile
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any

import msgspec

from knarr import settings
from knarr.errors import Invalid, Unavailable, Unsupported
from knarr.ingest import fetching, folder, options
from knarr.ingest.folder import SourceFile, Unreadable
from knarr.ingest.locations import Location, locate
from knarr.remote import parcel
from knarr.remote.connection import Connection
from knarr.remote.methods import UPLOAD, Method
from knarr.results import Skipped

_USED_HERE = ("include", "exclude", "ref")


def with_upload(connection: Connection, method: Method, given: dict[str, Any]) -> dict[str, Any]:
    """The arguments, with a local source replaced by its upload. The server fetches an http(s) URL itself."""
    source, takes_skills = given.get("source"), "data" in method.parameters
    if takes_skills and (not isinstance(source, str | os.PathLike) or "\n" in os.fspath(source)):
        return given
    location = locate(source, is_git=given.get("ref") is not None)
    if location.is_http:
        return given
    if not method.takes_upload:
        raise Unsupported(
            f"A server cannot watch {location}, which only this machine can read. "
            "Add it again when it changes, or watch an http:// or https:// URL."
        )
    try:
        with TemporaryFile() as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                packer = _Packer(archive)
                parts = packer.skills(given) if takes_skills else [packer.source(location, given, method)]
                archive.writestr(parcel.CONTENTS, msgspec.json.encode(parts))
            file.seek(0)
            upload = connection.upload("source.zip", file)
    except OSError as error:
        raise Unavailable(f"Cannot pack {location}: {error.strerror}. Set TMPDIR to a larger disk.") from None
    rest = {name: value for name, value in given.items() if name not in _USED_HERE}
    return rest | {"source": UPLOAD + upload}


class _Packer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._count = 0

    def source(self, location: Location, given: dict[str, Any], method: Method) -> parcel.Part:
        include, exclude, ref = map(given.get, _USED_HERE)
        asked = options.checked(include, exclude, ref, given.get("crawl", False), given.get("max_pages"))
        with fetching.fetcher(location, asked, None) as fetcher:
            fetched = fetcher.fetch()
            is_folder = fetched.path.is_dir()
            name = fetched.name
            found = fetcher.walk(fetched) if is_folder else [folder.single(name, fetched.path, name, fetched.problem)]
            files, left_out = self._pack(found)
        if left_out and not is_folder and "to" in method.parameters:
            raise Invalid(f"{fetched.origin} was not added: {left_out[0].reason}.")
        return parcel.Part(name, _digest(fetched.origin), files, left_out, is_folder)

    def skills(self, given: dict[str, Any]) -> list[parcel.Part]:
        from knarr.skills import offers

        parts = []
        with offers.opened(given["source"], given.get("data"), given.get("ref"), settings.load(), False) as offered:
            for offer in offered:
                found = (SourceFile(name, path, None) for name, path in offer.files.items())
                files, unsent = self._pack(found)
                for each in unsent:
                    each.path = f"{offer.path}/{each.path}".removeprefix("./")
                left_out = [*map(parcel.LeftOut.of, offer.skipped), *unsent]
                origin = _digest(offer.origin.location) if offer.origin else None
                name = folder.printable(offer.folder)
                parts.append(parcel.Part(name, origin, files, left_out, offer.is_whole, offer.manifest, offer.path))
        return parts

    def _pack(self, found: Iterable[SourceFile | Skipped]) -> tuple[list[parcel.File], list[parcel.LeftOut]]:
        files, by_rule, by_content = [], [], []
        for each in found:
            if isinstance(each, Skipped):
                by_rule.append(each)
            elif skipped := self._write(each):
                by_content.append(skipped)
            else:
                files.append(parcel.File(each.name, each.problem))
        return files, [parcel.LeftOut.of(each) for each in by_rule + by_content]

    def _write(self, file: SourceFile) -> Skipped | None:
        try:
            content = file.path.read_bytes()
        except OSError as error:
            return Unreadable(file.name, f"it cannot be read: {error.strerror}")
        if folder.holds_private_key(content):
            return Skipped(file.name, folder.SECRET)
        self._archive.writestr(str(self._count), content)
        self._count += 1
        return None


def _digest(origin: str) -> str:
    return hashlib.sha256(origin.encode()).hexdigest()[:16]
