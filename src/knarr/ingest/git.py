"""Gets the files of one commit with the `git` program."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import httpx2

from knarr.errors import Invalid, Unavailable
from knarr.ingest import limits, network
from knarr.ingest.locations import GIT_SCHEMES, Location
from knarr.ingest.web import Web
from knarr.results import Skipped

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_NOT_FILES = {b"120000": "it is a link", b"160000": "it is a submodule, which can be added by its own URL"}
_FIRST_TO_PIN_ADDRESSES = (2, 37)
_LONGEST_OUTPUT = 256 * 2**20
# Inherited from a git hook, these would turn every command on the repository that the hook runs in.
_OTHER_REPOSITORY = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+)")
_FOR_REMOTE_CALLERS = ("PATH", "SYSTEMROOT", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_EXEC_PATH")


class Repository:
    def __init__(
        self, location: Location, scratch: Path, remote_caller: bool, public_only: bool, check: Callable[[], None]
    ) -> None:
        self._location, self._scratch, self._check = location, scratch, check
        self._url, self._login = location.address, location.authorization
        self._environment = _environment(scratch, remote_caller)
        # Settings go by the environment, since anyone on the machine can read a command's arguments.
        self._config = {
            "core.hooksPath": os.devnull,
            "core.symlinks": "false",
            "core.autocrlf": "false",
            "credential.interactive": "false",
            "gc.auto": "0",
            "maintenance.auto": "false",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": str(limits.SILENCE_SECONDS),
        }
        if location.is_http and (public_only or self._login):
            self._settle_address(public_only)
        self._git("init", "--quiet", "--bare", "--template=")

    def revision(self, ref: str | None) -> str:
        """Changes whenever `ref` does, and costs no download."""
        return self._git("ls-remote", "--", self._url, ref or "HEAD").decode(errors="replace") or ref or ""

    def check_out(self, ref: str | None, folder: Path) -> list[Skipped]:
        commit = self._fetch(ref)
        listing = self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]
        entries = [(details.split(), name) for details, _, name in (line.partition(b"\t") for line in listing)]
        size = sum(int(details[3]) for details, _ in entries if details[3].isdigit())
        if len(entries) > limits.MAX_FILES or size > limits.MAX_SOURCE_BYTES:
            raise self._too_large()

        folder.mkdir()
        self._git(f"--work-tree={folder}", "read-tree", "--reset", "-u", commit)
        skipped = []
        for (mode, *_), name in entries:
            if reason := _NOT_FILES.get(mode):
                path = folder / os.fsdecode(name)
                path.rmdir() if path.is_dir() else path.unlink(missing_ok=True)
                skipped.append(Skipped(name.decode(errors="backslashreplace"), reason))
        return skipped

    def _fetch(self, ref: str | None) -> str:
        fetch = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules")
        try:
            self._git(*fetch, "--depth=1", "--", self._url, ref or "HEAD")
        except Unavailable:
            if not ref or not _COMMIT.fullmatch(ref):
                raise
            # A server gives nothing by an abbreviated name, so the commit has to be found in the whole history.
            self._git(*fetch, "--", self._url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            return ref
        return "FETCH_HEAD"

    def _settle_address(self, public_only: bool) -> None:
        """Follow the redirects here, where each is checked and the login stays with its site. Git follows none."""
        service = "/info/refs?service=git-upload-pack"
        web = Web(self._location, self._scratch, public_only, self._check, None)
        with closing(web), web.respond(self._url + service) as response:
            self._url = str(response.url).removesuffix(service)
        self._config["http.followRedirects"] = "false"
        if login := web.login_for(self._url):
            self._config["http.extraHeader"] = f"Authorization: {login}"
        if public_only:
            version = tuple(map(int, re.findall(rb"\d+", self._git("version"))[:2]))
            if version < _FIRST_TO_PIN_ADDRESSES:
                raise Unavailable("This server needs git 2.37 or later to fetch repositories for its callers.")
            url = httpx2.URL(self._url)
            port = url.port or (443 if url.scheme == "https" else 80)
            addresses = ",".join(f"[{each}]" if ":" in each else each for each in network.public_addresses(url))
            host = url.raw_host.decode()
            if not re.fullmatch(r"[\w.:-]+", host):  # git could read another name in it than was checked
                raise Invalid(f"{host!r} is not the name of a host.")
            if ":" not in host:
                self._config["http.curloptResolve"] = f"{host}:{port}:{addresses}"

    def _git(self, *arguments: str) -> bytes:
        environment = self._environment | {"GIT_CONFIG_COUNT": str(len(self._config))}
        for number, (key, value) in enumerate(self._config.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        output, errors = self._scratch / "output", self._scratch / "errors"
        with output.open("wb") as stdout, errors.open("wb") as stderr:
            try:
                # In a session of its own it has no terminal, so not even ssh can prompt.
                process = subprocess.Popen(
                    ["git", *arguments],
                    cwd=self._scratch,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise Unavailable("Adding a repository needs the `git` program. Install it, and try again.") from None
        if self._supervise(process, output) != 0:
            cause = " ".join(errors.read_text("utf-8", "replace").split())[:500].rstrip(".")
            raise Unavailable(f"Cannot fetch {self._location}. Git says: {cause}.")
        return output.read_bytes()

    def _supervise(self, process: subprocess.Popen[bytes], output: Path) -> int:
        deadline = time.monotonic() + limits.TRANSFER_SECONDS
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    return process.wait(0.2)
                self._check()
                if time.monotonic() > deadline:
                    raise Unavailable(f"{self._location} took more than {limits.TRANSFER_SECONDS // 60} minutes.")
                with suppress(FileNotFoundError):  # git renames a pack when it is whole
                    received = sum(pack.stat().st_size for pack in self._scratch.glob("git/objects/pack/*"))
                    if received > limits.MAX_SOURCE_BYTES or output.stat().st_size > _LONGEST_OUTPUT:
                        raise self._too_large()
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
                process.wait()

    def _too_large(self) -> Invalid:
        most = f"{limits.MAX_FILES:,} files and {limits.MAX_SOURCE_BYTES // 2**30} GB"
        return Invalid(f"{self._location} is past the limit of {most}. Clone it, and add a part.")


def _environment(scratch: Path, remote_caller: bool) -> dict[str, str]:
    """A local caller's own keys and credential helpers apply. A server's caller gets none of the server's."""
    if remote_caller:
        inherited = {name: os.environ[name] for name in _FOR_REMOTE_CALLERS if name in os.environ}
        inherited |= {"HOME": str(scratch), "GIT_CONFIG_NOSYSTEM": "1"}
    else:
        inherited = {name: value for name, value in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(name)}
    return inherited | {
        "GIT_DIR": str(scratch / "git"),
        "GIT_ALLOW_PROTOCOL": "http:https" if remote_caller else ":".join(GIT_SCHEMES),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GIT_LFS_SKIP_SMUDGE": "1",
    }
