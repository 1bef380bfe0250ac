"""Tells what kind of source a caller named, and keeps its credentials apart from what can be shown."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from knarr import checks
from knarr.errors import Invalid

WEB_SCHEMES = ("http", "https")
GIT_SCHEMES = (*WEB_SCHEMES, "ssh", "git", "file")
# On these, /owner/name is a repository, and people copy it from the browser without its ".git".
FORGES = ("github.com", "gitlab.com", "codeberg.org", "bitbucket.org")
LONGEST_URL = 8192

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_SCP_STYLE = re.compile(r"\w[\w.-]*@\w[\w.-]*:[^\s:-]\S*")
_SECRET_PARAMETER = re.compile(
    r"([?&](?:[\w.-]*(?:token|secret|password|signature|credential|api_?key)|key|sig|auth|jwt)=)[^&\s\"']*",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Location:
    kind: Literal["path", "web", "git"]
    address: str = field(repr=False)  # without a login
    authorization: str = field(default="", repr=False)  # the login, as an HTTP header's value

    def __str__(self) -> str:
        return self.address if self.kind == "path" else masked(self.address)

    @property
    def has_credentials(self) -> bool:
        return bool(self.authorization) or str(self) != self.address

    @property
    def is_http(self) -> bool:
        return self.address.startswith(("http://", "https://"))


def locate(source: object, *, is_git: bool = False) -> Location:
    """Looks only at the spelling, and so reveals nothing about the disk."""
    if not isinstance(source, str | os.PathLike) or not os.fspath(source):
        raise Invalid(f"The source must be a path or a URL, not {source!r}.")
    if isinstance(source, str) and _URL.match(source.strip()):
        return _from_url(checks.text("The URL", source.strip(), longest=LONGEST_URL), is_git)
    if isinstance(source, str) and _SCP_STYLE.fullmatch(source):
        return Location("git", source)
    path = os.path.abspath(os.path.expanduser(os.fsdecode(source)))  # noqa: PTH100, PTH111 (these keep links)
    return Location("git", Path(path).as_uri()) if is_git else Location("path", path)


def masked(text: str) -> str:
    """Without the values of query parameters that grant access."""
    return _SECRET_PARAMETER.sub(r"\1***", text)


def _from_url(url: str, is_git: bool) -> Location:
    # No message here repeats the URL: in a malformed one, there is no telling which part is the password.
    try:
        parts = urlsplit(url)
        is_usable = parts.port != 0 and (parts.hostname or parts.scheme.endswith("file"))
    except ValueError:
        is_usable = False
    if not is_usable or not url.isprintable() or (parts.hostname or "").startswith("-"):
        raise Invalid("That is not a usable URL. Check its host and port, and percent-encode any password.")
    scheme = parts.scheme.removeprefix("git+")
    if scheme not in GIT_SCHEMES:
        raise Invalid(f"knarr cannot fetch {scheme}:// URLs. Use one of {', '.join(GIT_SCHEMES)}.")

    path = parts.path.rstrip("/")
    is_on_forge = parts.hostname in FORGES and path.count("/") == 2
    is_git = is_git or is_on_forge or path.endswith(".git") or parts.scheme not in (*WEB_SCHEMES, "file")
    if scheme == "file" and not is_git:
        return Location("path", url2pathname(parts.path))

    login, _, host = parts.netloc.rpartition("@")
    user, _, password = login.partition(":")
    authorization = ""
    if login and scheme in WEB_SCHEMES:
        authorization = "Basic " + b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()
    elif login:
        host = f"{user}@{host}"
    if is_git:
        return Location("git", f"{scheme}://{host}{path}", authorization)
    query = f"?{parts.query}" if parts.query else ""
    return Location("web", f"{scheme}://{host}{parts.path or '/'}{query}", authorization)
