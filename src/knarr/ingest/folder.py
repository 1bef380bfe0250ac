"""Walks a folder on disk, leaving out what must not or need not be stored."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from knarr.errors import Invalid, Unavailable
from knarr.ingest import archives, limits
from knarr.ingest.options import Options, is_pattern
from knarr.parse.decoding import decode
from knarr.results import Skipped
from knarr.store.sqlite import DATABASE_FILE
from knarr.tree.files import MAX_FILE_BYTES
from knarr.uri import MAX_DEPTH

VERSION_CONTROL = {".git", ".hg", ".svn"}
CACHES = {"__pycache__", "node_modules", ".DS_Store", "__MACOSX", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
SECRETS = GitIgnoreSpec.from_lines(
    """
    .env  .env.*  *.env  .envrc  !.env.example  !.env.sample  !.env.template
    *.pem  *.key  *.p12  *.pfx  *.jks  *.keystore  *.ppk  *.p8  *.kdbx  id_rsa*  id_dsa*  id_ecdsa*  id_ed25519*
    .netrc  _netrc  .npmrc  .pypirc  .pgpass  .htpasswd  .git-credentials  .ssh  .gnupg  .aws  .kube  *.tfstate
    """.split()  # noqa: SIM905
)
SECRET = "it may hold a secret"
_PRIVATE_KEY = re.compile(rb'(?:\A\s*|"private_key":\s*")-----BEGIN [A-Z ]*PRIVATE KEY')
# File times are coarse, so a file this fresh could change again and keep its stamp.
_SETTLED_SECONDS = 2.5


@dataclass(frozen=True, slots=True)
class SourceFile:
    name: str  # its path inside the source, with "/"
    path: Path
    stamp: str | None
    problem: str = ""  # why an archive is still a file


@dataclass(frozen=True, slots=True)
class Unreadable(Skipped):
    """Left out by accident rather than by rule, so an earlier copy of it stays."""


Rules = tuple[tuple[Path, GitIgnoreSpec], ...]


class Unpacked(NamedTuple):
    folder: Path
    budget: archives.Budget
    skipped: list[Skipped]


class _Tree(NamedTuple):
    """The source's own folder, or that of an archive in it."""

    root: Path
    is_copy: bool
    nesting: int = 0
    budget: archives.Budget | None = None


class Walk:
    """An archive on the way is walked as a folder of the same name."""

    def __init__(
        self, asked: Options, unpack: Callable[[Path, archives.Budget | None], Unpacked], heeds_gitignore: bool
    ) -> None:
        self._include = spec_of(asked.include) if asked.include else None
        self._exclude = spec_of(asked.exclude) if asked.exclude else None
        self._unpack, self._heeds_gitignore = unpack, heeds_gitignore

    def run(self, root: Path, is_copy: bool) -> list[SourceFile | Skipped]:
        found: list[SourceFile | Skipped] = []
        files = 0
        try:
            if (root / DATABASE_FILE).exists():
                raise Invalid(f"{root} is a knarr store, which cannot be added to one.")
            for each in self._folder(_Tree(root, is_copy), root, "", () if is_copy else _inherited_rules(root)):
                found.append(each)
                files += isinstance(each, SourceFile)
                if files > limits.MAX_FILES:
                    raise Invalid(f"{root.name} has more than {limits.MAX_FILES:,} files. Add a part, or use exclude.")
        except OSError as error:
            raise Unavailable(f"Cannot read {root}: {error}") from None
        return found

    def _folder(self, tree: _Tree, folder: Path, prefix: str, rules: Rules) -> Iterator[SourceFile | Skipped]:
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            if self._heeds_gitignore:
                rules += _rules_in(folder, folder / ".gitignore")
        except OSError as error:
            if not prefix:
                raise  # or it would look like a folder that has been emptied
            yield Unreadable(prefix.rstrip("/"), f"it cannot be read: {error.strerror}")
            return
        for entry in entries:
            name, path = prefix + printable(entry.name), folder / entry.name
            if reason := _reason_to_leave_out(tree.root, entry, path, rules):
                yield Skipped(name, reason)
            elif self._exclude and self._exclude.match_file(f"{name}/" if entry.is_dir() else name):
                yield Skipped(name, "exclude matches it")
            elif printable(entry.name) != entry.name and os.path.lexists(folder / printable(entry.name)):
                yield Skipped(name, "its name is not UTF-8, and another file has its escaped name")
            elif entry.is_file() and archives.is_archive(entry.name):
                yield from self._archive(tree, path, name)
            elif not entry.is_dir():
                yield self._included(tree, path, name)
            elif name.count("/") >= MAX_DEPTH:
                yield Skipped(name, f"it is more than {MAX_DEPTH} folders deep")
            else:
                yield from self._folder(tree, path, f"{name}/", rules)

    def _archive(self, tree: _Tree, path: Path, name: str) -> Iterator[SourceFile | Skipped]:
        try:
            if tree.nesting >= limits.MAX_NESTING:
                raise archives.Unopened(f"archives are nested more than {limits.MAX_NESTING} deep")
            inner = self._unpack(path, tree.budget)
        except (archives.Unopened, OSError) as why:
            yield self._included(tree, path, name, problem=str(why))
            return
        yield from (Skipped(f"{name}/{each.path}", each.reason) for each in inner.skipped)
        yield from self._folder(_Tree(inner.folder, True, tree.nesting + 1, inner.budget), inner.folder, f"{name}/", ())

    def _included(self, tree: _Tree, path: Path, name: str, problem: str = "") -> SourceFile | Skipped:
        if self._include and not self._include.match_file(name):
            return Unreadable(name, problem) if problem else Skipped(name, "include does not match it")
        return _file(name, path, tree.is_copy, problem)


def spec_of(patterns: Iterable[str]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def single(name: str, path: Path, link_name: str, problem: str) -> SourceFile | Skipped:
    is_secret = _has_secret_name(path.name) or _has_secret_name(link_name)
    return Skipped(name, SECRET) if is_secret else _file(name, path, False, problem)


def holds_private_key(content: bytes) -> bool:
    return _PRIVATE_KEY.search(content, 0, 4096) is not None


def _reason_to_leave_out(root: Path, entry: os.DirEntry[str], path: Path, rules: Rules) -> str | None:
    is_dir = entry.is_dir(follow_symlinks=False)
    if entry.name in VERSION_CONTROL:
        return "it is version control's own"
    if _has_secret_name(entry.name):
        return SECRET
    if _is_ignored(path, is_dir, rules):
        return "a .gitignore lists it"
    if entry.name in CACHES or (is_dir and os.path.exists(path / "pyvenv.cfg")):  # noqa: PTH110 (it never raises)
        return "it is a cache or installed packages"
    if is_dir and os.path.exists(path / DATABASE_FILE):  # noqa: PTH110
        return "it is a knarr store"
    if entry.is_symlink():
        # What a link inside the folder leads to is added under its own name, or was left out for a reason.
        inside = Path(os.path.realpath(path)).is_relative_to(root)
        return "it is a link to another place in the folder" if inside else "it is a link out of the folder"
    return None


def _file(name: str, path: Path, is_copy: bool, problem: str) -> SourceFile | Skipped:
    try:
        status = path.stat()
    except OSError as error:
        return Unreadable(name, f"it cannot be read: {error.strerror}")
    if not stat.S_ISREG(status.st_mode):
        return Skipped(name, "it is not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        return Unreadable(name, problem or f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
    settled = time.time() - max(status.st_mtime, status.st_ctime) > _SETTLED_SECONDS
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}" if settled and not is_copy else None
    return SourceFile(name, path, stamp, problem)


def _has_secret_name(name: str) -> bool:
    return SECRETS.match_file(name.lower())


def _is_ignored(path: Path, is_dir: bool, rules: Rules) -> bool:
    for base, spec in reversed(rules):  # the nearest file with an opinion decides, as in git
        verdict = spec.check_file(str(path)[len(str(base)) :].lstrip(os.sep) + ("/" if is_dir else "")).include
        if verdict is not None:
            return verdict
    return False


def _inherited_rules(root: Path) -> Rules:
    """The rules of the repository that `root` is in, apart from those that ignore `root` itself: it was asked for."""
    folders = [root, *root.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top is None:
        return ()
    rules = _rules_in(top, top / ".git" / "info" / "exclude")
    for folder in reversed(folders[1 : folders.index(top) + 1]):
        rules += _rules_in(folder, folder / ".gitignore")
    return tuple(rule for rule in rules if root == top or not _is_ignored(root, True, (rule,)))


def _rules_in(base: Path, file: Path) -> Rules:
    if not file.is_file():
        return ()
    lines = (decode(file.read_bytes()) or "").split("\n")
    return ((base, spec_of(filter(is_pattern, lines))),)  # git too passes over a line that it cannot read


def printable(name: str) -> str:
    r"""A name that is not UTF-8 keeps its odd bytes as \xNN."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
