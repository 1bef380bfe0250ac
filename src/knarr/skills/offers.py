"""The skills that a source offers, each with its files."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, NoReturn

from knarr.errors import Forbidden, Invalid, NotFound, Unavailable
from knarr.ingest import archives, fetching, folder
from knarr.ingest.folder import SourceFile
from knarr.ingest.locations import Location, locate
from knarr.ingest.options import Options
from knarr.parse.decoding import decode
from knarr.results import Skipped
from knarr.settings import Settings
from knarr.skills import definitions, manifest
from knarr.skills.results import Validation

Source = str | os.PathLike[str] | Mapping[str, Any]

MAX_MANIFEST_BYTES = 4 * 2**20


class Origin(NamedTuple):
    """Where to get a skill again."""

    location: str
    ref: str | None


@dataclass(frozen=True, slots=True)
class Offer:
    manifest: bytes
    path: str = ""  # of its folder, within the source
    folder: str = ""
    origin: Origin | None = None
    is_whole: bool = False  # otherwise it is only a SKILL.md, with no say about other files
    files: dict[str, Path] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def validate(self, strict: bool = False) -> Validation:
        return manifest.validate(self.manifest, path=self.path, folder=self.folder, strict=strict)


@contextmanager
def opened(
    source: Source | None,
    data: str | Mapping[str, Any] | None,
    ref: str | None,
    settings: Settings,
    remote_caller: bool,
) -> Iterator[list[Offer]]:
    """The files of the offers exist until the block ends. `data` is never taken for a path or a URL."""
    if (source is None) == (data is None):
        raise Invalid(
            "Give either a source (a folder, a file, an archive or a URL) or data (a skill's text or fields)."
        )
    if not isinstance(source, str | os.PathLike) or "\n" in os.fspath(source):
        if ref is not None:
            raise Invalid("ref names a branch, a tag or a commit, so the source must be a repository.")
        yield [Offer(_within_limit(definitions.as_text(data if source is None else source).encode()))]
        return
    location = locate(source, is_git=ref is not None)
    if location.kind == "path" and remote_caller:
        raise Forbidden("A server reads no local paths. Send the skill as data, or name an http:// or https:// URL.")
    path = Path(location.address)
    if location.kind == "path" and os.path.isfile(path) and path.suffix.lower() in (".md", ".json"):  # noqa: PTH113
        yield _in_file(path)
        return
    with fetching.as_folder(source, ref=ref, remote_caller=remote_caller, settings=settings) as root:
        name = path.name if location.kind == "path" and os.path.isdir(path) else ""  # noqa: PTH112 (it never raises)
        is_lone = location.kind == "web" and location.address.partition("?")[0].lower().endswith(".md")
        yield _in_folder(root, name, Origin(_spelled(location), ref), is_whole=not is_lone)


def _spelled(location: Location) -> str:
    """Without credentials, and so that a repository is known for one again."""
    needs_mark = location.kind == "git" and locate(location.address).kind != "git"
    return folder.printable(f"git+{location}" if needs_mark else str(location))


def _in_file(path: Path) -> list[Offer]:
    content = _read(path)
    if path.suffix.lower() == ".md":
        return [Offer(content)]
    try:
        data = json.loads(decode(content) or "")
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not JSON: {error}") from None
    tools = data.get("tools", data) if isinstance(data, dict) else data  # an MCP server lists its own this way
    if not tools:
        raise NotFound(f"{path} defines no skill or tool.")
    return [Offer(definitions.as_text(each).encode()) for each in (tools if isinstance(tools, list) else [tools])]


def _in_folder(root: Path, name: str, origin: Origin, is_whole: bool) -> list[Offer]:
    """A SKILL.md below another is one of that skill's files, such as a template."""
    walked = folder.Walk(Options(), _leave_packed, heeds_gitignore=True).run(root, is_copy=False)
    found = [(PurePosixPath(each.name if isinstance(each, SourceFile) else each.path), each) for each in walked]
    offers: dict[PurePosixPath, Offer] = {}
    for path, each in sorted(found, key=lambda pair: len(pair[0].parts)):
        home = next((parent for parent in path.parents if parent in offers), None)
        if isinstance(each, SourceFile) and path.name.lower() == manifest.FILE_NAME.lower() and home is None:
            offers[path.parent] = Offer(_read(each.path), str(path.parent), path.parent.name or name, origin, is_whole)
    if not offers:
        raise NotFound(f"There is no {manifest.FILE_NAME} in {origin.location}, and so no skill.")

    for path, each in found:
        if (home := next((parent for parent in path.parents if parent in offers), None)) is None:
            continue
        if isinstance(each, Skipped):
            offers[home].skipped.append(each)
        elif (inside := str(path.relative_to(home))).lower() != manifest.FILE_NAME.lower():
            offers[home].files[inside] = each.path
    return list(offers.values())


def _leave_packed(archive: Path, budget: object) -> NoReturn:
    raise archives.Unopened("a skill's scripts expect it as it is")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _within_limit(file.read(MAX_MANIFEST_BYTES + 1), str(path))
    except OSError as error:
        raise Unavailable(f"Cannot read {path}: {error.strerror}") from None


def _within_limit(content: bytes, what: str = "The skill") -> bytes:
    if len(content) > MAX_MANIFEST_BYTES:
        raise Invalid(f"{what} is over {MAX_MANIFEST_BYTES // 2**20} MB, the limit for a skill's definition.")
    return content
