"""Addresses in the `viking://` tree, and what a place in the tree means."""

import re
from dataclasses import dataclass

from knarr import checks
from knarr.errors import Invalid, InvalidUri
from knarr.results import Kind

SCHEME = "viking://"
SCOPES = ("resources", "agent", "user")
HOME_FOLDERS = ("memories", "resources", "skills", "peers", "sessions")
MAX_DEPTH = 128
MAX_LENGTH = 2048
MAX_NAME = 255

# An address may exceed the limits by a range of lines, so that every file's lines can be read.
_ROOM_FOR_LINES = 32
_LINES = re.compile(r"(.+)#L(\d{1,12})(?:-L?(\d{1,12}))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Uri:
    """A parsed address. Names are kept exactly as given: nothing is escaped, folded or normalised."""

    parts: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, user: str) -> "Uri":
        """Read an address as `user` means it: `viking://~` is their home, `viking://session/ID` their session."""
        checks.text("The URI", text, longest=MAX_LENGTH + _ROOM_FOR_LINES)
        if not text.startswith(SCHEME):
            raise InvalidUri(f"{text!r} is not a viking:// URI. Addresses look like viking://resources/notes/plan.md.")
        path = text.removeprefix(SCHEME).removesuffix("/")
        what = f"A name in {text!r}"
        parts = [check_name(what, part, MAX_NAME + _ROOM_FOR_LINES) for part in path.split("/")] if path else []
        if parts[:1] == ["~"]:
            parts[:1] = ["user", user]
        elif parts[:1] == ["session"] and len(parts) > 1:
            parts[:1] = ["user", user, "sessions"]
        if parts and parts[0] not in SCOPES:
            raise InvalidUri(f"{text!r} is outside the tree. Use viking://resources, viking://agent or viking://~.")
        return cls(tuple(parts))

    @classmethod
    def stored(cls, text: str) -> "Uri":
        """An address that came from the store, and so needs no checks."""
        return cls(tuple(text.removeprefix(SCHEME).split("/")) if text != SCHEME else ())

    def __str__(self) -> str:
        return SCHEME + "/".join(self.parts)

    def __truediv__(self, path: str) -> "Uri":
        return Uri((*self.parts, *path.split("/")))

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else ""

    @property
    def parent(self) -> "Uri":
        return Uri(self.parts[:-1])

    @property
    def prefix(self) -> str:
        """What the address of everything below starts with."""
        return f"{self}/" if self.parts else SCHEME

    def contains(self, other: "Uri") -> bool:
        return other.parts[: len(self.parts)] == self.parts

    @property
    def owner(self) -> str:
        """The user whose home this is in, or "" for what the account shares."""
        return self.parts[1] if self.parts[:1] == ("user",) and len(self.parts) > 1 else ""

    @property
    def in_home(self) -> tuple[str, ...]:
        return self.parts[2:] if self.owner else ()

    @property
    def peer(self) -> str:
        return self.in_home[1] if self.in_home[:1] == ("peers",) and len(self.in_home) > 1 else ""

    @property
    def session(self) -> str:
        return self.in_home[1] if self.in_home[:1] == ("sessions",) and len(self.in_home) > 1 else ""

    @property
    def session_uri(self) -> "Uri":
        """Of the session that this is in."""
        return Uri(self.parts[:4])

    @property
    def kind(self) -> Kind:
        if self.parts[:2] == ("agent", "skills"):
            return "skill"
        match self.in_home[2:] if self.peer else self.in_home:
            case ("skills", *_):
                return "skill"
            case ("memories" | "sessions", *_):
                return "memory"
        return "resource"


ROOT = Uri(())


def home(user: str) -> Uri:
    return Uri(("user", user))


def check_name(what: str, name: str, longest: int = MAX_NAME) -> str:
    """A name that can be one step of an address."""
    checks.text(what, name, longest=longest, blank=True)
    if name in ("", ".", "..") or "/" in name or "\0" in name:
        raise Invalid(f'{what} is {name!r}. A name cannot be empty, "." or "..", nor hold "/" or NUL.')
    return name


def split_lines(uri: Uri) -> tuple[Uri, tuple[int, int] | None]:
    """Part `retry.py#L10-L40` into the file and its lines."""
    found = _LINES.fullmatch(uri.name)
    if not found:
        return uri, None
    name, first, last = found.groups()
    return uri.parent / name, (int(first), int(last or first))


def with_lines(uri: str, lines: tuple[int, int] | None) -> str:
    if lines is None:
        return uri
    first, last = lines
    return f"{uri}#L{first}" if first == last else f"{uri}#L{first}-L{last}"
