"""Sources for tests to fetch: a web site on loopback, repositories and archives."""

import io
import subprocess
import threading
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from helpers import make_folder
from scripted import SILENCE, Reply, Request


class Site:
    """`pages` maps a path to HTML or a `Reply`. With `repositories`, paths ending in .git are served by git."""

    def __init__(self) -> None:
        self.pages: dict[str, str | Reply] = {}
        self.requests: list[Request] = []
        self.statuses: list[int] = []
        self.repositories: Path | None = None
        self.closed = threading.Event()
        self.port = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def reply_to(self, request: Request, body: bytes) -> Reply:
        self.requests.append(request)
        page = self.pages.get(request.path, Reply(b"", 404))
        if self.repositories and request.path not in self.pages:
            return self._from_git(request, body)
        if isinstance(page, Reply):
            return page
        etag = f'"{zlib.crc32(page.encode())}"'
        if request.headers.get("if-none-match") == etag:
            return Reply(b"", 304)
        return Reply(page.encode(), 200, {"Content-Type": "text/html; charset=utf-8", "ETag": etag})

    def _from_git(self, request: Request, body: bytes) -> Reply:
        repository = str(self.repositories) + request.path.partition(".git")[0]
        command = ["git", "upload-pack", "--stateless-rpc", *([] if body else ["--advertise-refs"]), repository]
        output = subprocess.run(command, input=body, capture_output=True).stdout
        kind, opening = ("result", b"") if body else ("advertisement", b"001e# service=git-upload-pack\n0000")
        return Reply(opening + output, 200, {"Content-Type": f"application/x-git-upload-pack-{kind}"})


@contextmanager
def serving() -> Iterator[Site]:
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            reply = site.reply_to(Request(self.path, headers, {}), body)
            if reply is SILENCE:
                site.closed.wait()
                return
            site.statuses.append(reply.status)
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in reply.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body)

        do_POST = do_GET

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.port = server.server_port
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield site
        finally:
            site.closed.set()
            server.shutdown()


def redirect(to: str) -> Reply:
    return Reply(b"", 302, {"Location": to})


def git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(repository: Path, files: Mapping[str, str]) -> str:
    git(make_folder(repository, files), "init", "--initial-branch=main")
    git(repository, "add", "--all", "--force")
    git(repository, "commit", "--message=Change")
    return git(repository, "rev-parse", "HEAD")


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def files_in(db, uri: str) -> set[str]:
    return {entry.uri.removeprefix(f"{uri}/") for entry in db.glob("**/*", under=uri) if not entry.is_dir}
