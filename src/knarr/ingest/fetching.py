"""Turns any source into a file or a folder on the local disk."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from knarr.errors import Forbidden, Invalid, NotFound, Unavailable
from knarr.ingest import archives, folder, naming, options
from knarr.ingest.locations import Location, locate
from knarr.ingest.options import Options
from knarr.results import Skipped
from knarr.settings import Settings
from knarr.store.downloads import Downloads

if TYPE_CHECKING:
    from knarr.ingest.git import Repository


@dataclass(frozen=True, slots=True)
class Fetched:
    path: Path
    place: str  # where it goes under viking://resources, unless the caller says
    origin: str  # tells its files from those of other sources in the same directory
    skipped: Sequence[Skipped] = ()
    problem: str = ""  # why an archive is still a file
    is_complete: bool = True  # if not, what is missing may still exist

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]


@contextmanager
def as_folder(
    source: str | os.PathLike[str],
    *,
    ref: str | None = None,
    remote_caller: bool = False,
    settings: Settings | None = None,
) -> Iterator[Path]:
    """A folder, an archive, a repository, or a file or URL alone in a folder, for as long as the block lasts.

    A local folder is given as it is, so only read it.
    """
    asked = replace(options.checked(None, None, ref, False, None), remote_caller=remote_caller)
    with fetcher(locate(source, is_git=ref is not None), asked, settings) as fetching:
        fetched = fetching.fetch()
        if fetched.problem:
            raise Invalid(f"Cannot unpack {fetched.name}: {fetched.problem}.")
        if fetched.path.is_dir():
            yield fetched.path
        else:
            holder = fetching.new_folder(Path(fetched.name).stem)
            holder.mkdir()
            shutil.copyfile(fetched.path, holder / fetched.name)
            yield holder


@contextmanager
def fetcher(
    location: Location, asked: Options, settings: Settings | None, check: Callable[[], None] = lambda: None
) -> Iterator["Fetcher"]:
    """`check` is called often, and can raise to stop the work."""
    if asked.remote_caller and not location.is_http:
        raise Forbidden("A server fetches only http:// and https:// URLs. Upload a local file or folder instead.")
    if asked.crawl and location.kind != "web":
        raise Invalid(f"Only a site can be crawled, and {location} is none.")
    public_only = asked.remote_caller and not (settings and settings.private_addresses == "allow")
    with TemporaryDirectory(prefix="knarr-") as scratch:
        yield Fetcher(location, asked, Path(scratch).resolve(), public_only, check)


class Fetcher:
    def __init__(
        self, location: Location, asked: Options, scratch: Path, public_only: bool, check: Callable[[], None]
    ) -> None:
        self._location, self._asked, self._scratch, self._public_only = location, asked, scratch, public_only
        self._budget = archives.Budget.of_source()
        self._folders = 0
        self.check = check

    def fetch(self, earlier: Downloads | None = None) -> Fetched:
        if self._location.kind == "git":
            return self._check_out()
        fetched = self._download(earlier) if self._location.kind == "web" else self._find_on_disk()
        return self._unpacked(fetched) if archives.is_archive(fetched.name) and fetched.path.is_file() else fetched

    def revision(self) -> str:
        """Of a repository. Any other source has to be read to know whether it changed."""
        return self._repository().revision(self._asked.ref) if self._location.kind == "git" else ""

    def walk(self, fetched: Fetched) -> list[folder.SourceFile | Skipped]:
        # What a repository tracks was put there on purpose, whatever its .gitignore says.
        walk = folder.Walk(self._asked, self._unpack_inner, heeds_gitignore=self._location.kind != "git")
        return [*fetched.skipped, *walk.run(fetched.path, is_copy=fetched.path.is_relative_to(self._scratch))]

    def new_folder(self, name: str) -> Path:
        self._folders += 1
        parent = self._scratch / str(self._folders)
        parent.mkdir()
        return parent / naming.safe_name(name)

    def _unpack_inner(self, archive: Path, outer: archives.Budget | None) -> folder.Unpacked:
        into = self.new_folder("archive")
        budget = (outer or self._budget).for_archive(archive.stat().st_size)
        return folder.Unpacked(into, budget, archives.unpack(archive, into, budget, self.check))

    def _unpacked(self, archive: Fetched) -> Fetched:
        stem = archives.stem(archive.name)
        into = self.new_folder(stem)
        self._budget = self._budget.for_archive(archive.path.stat().st_size)
        try:
            skipped = archives.unpack(archive.path, into, self._budget, self.check)
        except archives.Unopened as why:
            return replace(archive, problem=str(why))
        # Zipping the folder "docs" gives docs.zip with docs/ inside, which should not become docs/docs.
        if {path.name for path in into.iterdir()} - folder.CACHES == {stem} and (into / stem).is_dir():
            into /= stem
            skipped = [Skipped(each.path.removeprefix(f"{stem}/"), each.reason) for each in skipped]
        return Fetched(into, archive.place.removesuffix(archive.name) + stem, archive.origin, skipped)

    def _find_on_disk(self) -> Fetched:
        given = Path(self._location.address)
        try:
            path = given.resolve(strict=True)
            if path.is_dir():
                os.scandir(path).close()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise NotFound(f"There is no file or folder at {folder.printable(str(given))}.") from None
        except (OSError, RuntimeError) as error:
            raise Unavailable(f"Cannot read {given}: {error}") from None
        return Fetched(path, folder.printable(given.name) or "root", folder.printable(str(path)))

    def _download(self, earlier: Downloads | None) -> Fetched:
        from knarr.ingest.crawling import Crawl
        from knarr.ingest.web import Web

        url, origin = self._location.address, str(self._location)
        site = naming.safe_name(urlsplit(url).hostname or "")
        with closing(Web(self._location, self._scratch, self._public_only, self.check, earlier)) as web:
            if not self._asked.crawl:
                page = web.get(url)
                return Fetched(page.file, f"{site}/{page.name}", origin)
            into = self.new_folder(site)
            into.mkdir()
            crawl = Crawl(web, into, self._asked.max_pages, folder.spec_of(self._asked.exclude).match_file)
            crawl.run(url)
        return Fetched(into, site, origin, crawl.skipped, is_complete=crawl.is_complete)

    def _check_out(self) -> Fetched:
        last_step = re.split(r"[/:]", self._location.address.removesuffix(".git").rstrip("/"))[-1]
        into = self.new_folder(unquote(last_step))
        skipped = self._repository().check_out(self._asked.ref, into)
        return Fetched(into, into.name, str(self._location).removesuffix(".git"), skipped)

    def _repository(self) -> "Repository":
        from knarr.ingest.git import Repository

        return Repository(self._location, self._scratch, self._asked.remote_caller, self._public_only, self.check)
