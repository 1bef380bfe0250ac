"""Files that callers send before they add them. They wait in the store's folder, where every worker process looks."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, Unpack
from uuid import uuid4

from knarr.engine import Engine
from knarr.errors import Error, Exhausted, Forbidden, Invalid, Unavailable
from knarr.facade.sources import AddOptions, understood
from knarr.results import Added, Skipped
from knarr.store import Identity
from knarr.uri import check_name

KEPT_SECONDS = 3600
MAX_WAITING_BYTES = 8 * 2**30  # for each user

_ID = re.compile(r"upload_[0-9a-f]{32}(\.\w{1,16})?", re.ASCII)


def save(engine: Engine, who: Identity, name: str, content: BinaryIO) -> str:
    """Returns the upload's id. The clients send a folder as a zip, so the id keeps the name's ending."""
    bare = f"upload_{uuid4().hex}"
    with_ending = bare + Path(name).suffix
    id = with_ending if _ID.fullmatch(with_ending) else bare
    folder = engine.uploads_folder(who.account, who.user)
    if _sweep(engine, folder) >= MAX_WAITING_BYTES:
        raise Exhausted(f"Your uploads of the last hour take over {MAX_WAITING_BYTES // 2**30} GB. Try again later.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / id).open("wb") as file:
            shutil.copyfileobj(content, file)
    except OSError as error:
        (folder / id).unlink(missing_ok=True)
        raise Unavailable(f"The upload cannot be stored: {error.strerror}.") from None
    return id


@contextmanager
def opened(engine: Engine, who: Identity, temp_file_id: str, source_name: str | None) -> Iterator[Path]:
    """A copy of the upload, called `source_name`. A zip whose `source_name` is no archive's is that folder."""
    with _copied(engine, who, temp_file_id, source_name) as (path, _):
        yield path


def add_upload(
    engine: Engine,
    who: Identity,
    temp_file_id: str,
    source_name: str | None,
    to: str | None,
    **add_options: Unpack[AddOptions],
) -> Added:
    """As `db.add`. One user's uploads of one name to one place are one source, so the second syncs."""
    from knarr.ingest import adding

    if add_options.get("ref") or add_options.get("crawl"):
        raise Invalid("ref and crawl are for URLs, not for an upload.")
    with _copied(engine, who, temp_file_id, source_name) as (path, left_out):
        location, asked, manner = understood(path, add_options | {"remote_caller": False})
        added = adding.add(engine, who, location, to, asked, manner, origin=f"{who.user}'s upload {path.name}")
    return replace(added, skipped=(*left_out, *added.skipped))


@contextmanager
def _copied(engine: Engine, who: Identity, id: str, name: str | None) -> Iterator[tuple[Path, list[Skipped]]]:
    from knarr.ingest import archives

    upload = _find(engine, who, id)
    name = check_name("source_name", name or id)
    with TemporaryDirectory(prefix="knarr-") as scratch:
        copy = Path(scratch).resolve() / name
        left_out = []
        try:
            if upload.suffix == ".zip" and not archives.is_archive(name):
                budget = archives.Budget.of_source().for_archive(upload.stat().st_size)
                left_out = archives.unpack(upload, copy, budget, check=lambda: None)
            else:
                shutil.copyfile(upload, copy)
        except archives.Unopened as why:
            raise Invalid(f"Cannot unpack {name}: {why}.") from None
        except OSError as error:
            raise Invalid(f"Cannot use the upload as {name!r}: {error.strerror}.") from None
        try:
            yield copy, left_out
        except Error as error:  # where the copy was is no business of the caller's
            error.args = (str(error).replace(f"{copy.parent}/", ""),)
            raise


def _find(engine: Engine, who: Identity, id: str) -> Path:
    path = engine.uploads_folder(who.account, who.user) / id
    with suppress(FileNotFoundError):
        if _ID.fullmatch(id) and path.stat().st_mtime > time.time() - KEPT_SECONDS:
            return path
    raise Forbidden("You have no upload with that temp_file_id. Uploads are kept for an hour: send it again.")


def _sweep(engine: Engine, mine: Path) -> int:
    """Remove what has expired, whoever's it is, and return the bytes that stay in the folder `mine`."""
    staying = 0
    for path in engine.uploads_folder().glob("*/*/upload_*"):
        with suppress(FileNotFoundError):  # another process sweeps too
            status = path.stat()
            if status.st_mtime <= time.time() - KEPT_SECONDS:
                path.unlink()
            elif path.parent == mine:
                staying += status.st_size
    return staying
