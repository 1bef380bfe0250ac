"""The server's side of an uploaded source."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import msgspec

from knarr import checks
from knarr.database import Database
from knarr.describing import planning
from knarr.engine import Engine
from knarr.errors import Exhausted, Invalid
from knarr.facade.sources import AddOptions, understood
from knarr.ingest import adding, limits
from knarr.ingest.fetching import Fetched
from knarr.ingest.folder import SourceFile
from knarr.models.ledger import Preview
from knarr.remote import parcel
from knarr.remote.methods import UPLOAD
from knarr.results import Added, Skipped
from knarr.skills import installing, library, offers
from knarr.skills.results import SkillsAdded, Validation
from knarr.store import Identity
from knarr.uri import Uri

MAX_CONTENTS_BYTES = 128 * 2**20


class WithUpload(Database):
    """A caller's database whose source is an unpacked parcel. These methods begin where fetching would end."""

    def __init__(self, engine: Engine, who: Identity, root: Path) -> None:
        super().__init__(engine, who)
        numbers = itertools.count()
        self._root = root
        self._parts = [
            (part, [SourceFile(_inside(f.name), root / str(next(numbers)), None, f.problem) for f in part.files])
            for part in _contents(root / parcel.CONTENTS)
        ]

    def add(self, source: Any, to: str | None = None, **options: Unpack[AddOptions]) -> Added:
        part, files = self._parts[0]
        _, _, manner = understood(self._root, options)
        manner = replace(manner, update_index=lambda: self._engine.index(self._who.account).view())
        fetched = Fetched(self._root, _inside(part.name), f"{UPLOAD}{part.origin}/{part.name}")
        target = Uri(("resources",)) / fetched.place if to is None else self._uri(to)
        if target.parts in ((), ("user",)):
            raise Invalid(f"Nothing can be added straight to {target}. Use viking://resources or viking://~/resources.")
        if part.is_folder or not files:
            found: list[SourceFile | Skipped] = [*(each.skipped() for each in part.left_out), *files]
            return adding.put_folder(self._store, self._who, fetched, found, target, manner).added
        if to is not None and adding._means_directory(self._store, self._who, to, target, fetched.name):
            target /= fetched.name
        lone = replace(fetched, path=files[0].path, problem=files[0].problem)
        return adding.put_file(self._store, self._who, lone, target, manner)

    def preview(self, source: Any, **options: Any) -> Preview:
        return planning._estimate(self._engine, self._who, self._parts[0][1])

    def add_skill(
        self, source: Any = None, *, shared: bool = False, only: Any = (), replace: bool = False, **options: Any
    ) -> SkillsAdded:
        names = [checks.text("A skill's name", name) for name in checks.one_or_many(only)]
        [shelf] = library.shelves(self._who, bool(shared))
        return installing.add(self._store, self._who, self._offers(), shelf, names, replace)

    def validate_skill(self, source: Any = None, *, strict: bool = False, **options: Any) -> list[Validation]:
        return [offer.validate(strict) for offer in self._offers()]

    def _offers(self) -> list[offers.Offer]:
        return [
            offers.Offer(
                offers._within_limit(part.manifest),
                part.path,
                part.name,
                offers.Origin(UPLOAD + part.origin, None) if part.origin else None,
                is_whole=part.is_folder,
                files={file.name: file.path for file in files},
                skipped=[each.skipped() for each in part.left_out],
            )
            for part, files in self._parts
        ]


def _contents(path: Path) -> list[parcel.Part]:
    try:
        if path.stat().st_size > MAX_CONTENTS_BYTES:
            raise Exhausted(f"The upload's list of contents is over {MAX_CONTENTS_BYTES // 2**20} MB. Add a part.")
        parts = msgspec.json.decode(path.read_bytes(), type=list[parcel.Part])
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError):
        parts = []
    if not parts:
        raise Invalid("That upload was not packed by knarr's client. Add it with POST /api/v1/resources.")
    checks.number("The number of files", sum(len(part.files) for part in parts), 0, limits.MAX_FILES)
    return parts


def _inside(name: str) -> str:
    if {"", ".", ".."} & set(name.split("/")):
        raise Invalid(f"The name {name!r} leads out of the upload.")
    return name
