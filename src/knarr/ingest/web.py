"""Downloads over HTTP, asking only for what has changed."""

import codecs
import hashlib
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from knarr import __version__
from knarr.errors import Invalid, NotFound, Unavailable
from knarr.ingest import archives, limits, naming, network
from knarr.ingest.locations import WEB_SCHEMES, Location, masked
from knarr.parse.decoding import decode
from knarr.store.downloads import Download, Downloads
from knarr.tree.files import MAX_FILE_BYTES

USER_AGENT = f"knarr/{__version__}"


@dataclass(frozen=True, slots=True)
class Page:
    url: str  # after redirects
    name: str
    file: Path


class Web:
    """A client for one source, whose login goes to that source's site and to no other."""

    def __init__(
        self, location: Location, scratch: Path, public_only: bool, check: Callable[[], None], earlier: Downloads | None
    ) -> None:
        logging.getLogger("httpx2").addFilter(_mask_record)
        self._location, self._scratch, self._check, self._earlier = location, scratch, check, earlier
        self._count = self._received = 0
        self._client = httpx2.Client(
            transport=network.PublicTransport() if public_only else None,
            trust_env=not public_only,
            timeout=limits.SILENCE_SECONDS,
            headers={"User-Agent": USER_AGENT},
        )

    def close(self) -> None:
        self._client.close()

    def get(self, url: str) -> Page:
        known = self._earlier.find(url) if self._earlier else None
        with self.respond(url, known) as response:
            if response.status_code == 304 and known:
                return self._restore(known, str(response.url))
            if response.status_code != 200:
                kind = NotFound if response.status_code in (404, 410) else Unavailable
                status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}"
                raise kind(f"{masked(url)} answered {status.strip()}.")
            page = self._save(response)
        if self._earlier:
            with page.file.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
            etag, modified = (response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
            self._earlier.record(url, Download(masked(page.url), page.name, content, etag, modified))
        return page

    def last_copy(self, url: str) -> Page | None:
        known = self._earlier.find(url) if self._earlier else None
        return self._restore(known, known.url) if known else None

    @contextmanager
    def respond(self, url: str, known: Download | None = None) -> Iterator[httpx2.Response]:
        """The response at the end of the redirects, with its body still to be read."""
        target = url
        try:
            for _ in range(limits.MAX_REDIRECTS + 1):
                self._check()
                request = self._client.build_request("GET", target, headers=self._headers(target, known))
                with closing(self._client.send(request, stream=True)) as response:
                    if response.next_request is None:
                        yield response
                        return
                if response.next_request.url.scheme not in WEB_SCHEMES:
                    raise Invalid(f"{masked(url)} redirects to something that is not on the web.")
                target = str(response.next_request.url.copy_with(userinfo=b"", fragment=None))
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise Unavailable(masked(f"Cannot fetch {url} ({str(error) or type(error).__name__}).")) from None
        raise Unavailable(f"{masked(url)} redirects more than {limits.MAX_REDIRECTS} times.")

    def login_for(self, url: str) -> str:
        ours, theirs = httpx2.URL(self._location.address), httpx2.URL(url)
        is_ours = theirs.netloc == ours.netloc and theirs.scheme in (ours.scheme, "https")
        return self._location.authorization if is_ours else ""

    def _headers(self, url: str, known: Download | None) -> Mapping[bytes, bytes]:
        headers = {"Authorization": self.login_for(url)}
        if known and known.url == masked(str(httpx2.URL(url))):
            headers |= {"If-None-Match": known.etag, "If-Modified-Since": known.modified}
        return {name.encode(): value.encode() for name, value in headers.items() if value}

    def _save(self, response: httpx2.Response) -> Page:
        url = str(response.url)
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        name = naming.path_for(url, media_type, response.headers.get("Content-Disposition", ""))
        is_archive = archives.is_archive(name)
        room = min(limits.MAX_SOURCE_BYTES - self._received, limits.MAX_SOURCE_BYTES if is_archive else MAX_FILE_BYTES)
        too_large = Invalid(f"{masked(url)} is larger than the limit of {room // 2**20:,} MB.")
        announced = response.headers.get("Content-Length", "")
        if announced.isdecimal() and int(announced) > room:
            raise too_large

        page, deadline = Page(url, name, self._new_file()), time.monotonic() + limits.TRANSFER_SECONDS
        with page.file.open("wb") as file:
            for chunk in response.iter_bytes():
                self._check()
                self._received += file.write(chunk)
                if file.tell() > room:
                    raise too_large
                if time.monotonic() > deadline:
                    raise Unavailable(f"{masked(url)} took more than {limits.TRANSFER_SECONDS // 60} minutes.")
        is_text = media_type.startswith("text/") or media_type.endswith(("/xml", "+xml", "json"))
        if response.charset_encoding and is_text and not is_archive:
            _honour_charset(page.file, response.charset_encoding)
        return page

    def _restore(self, known: Download, url: str) -> Page:
        assert self._earlier is not None
        page = Page(url, known.name, self._new_file())
        page.file.write_bytes(self._earlier.content(known))
        return page

    def _new_file(self) -> Path:
        self._count += 1
        return self._scratch / f"download-{self._count}"


def _honour_charset(file: Path, charset: str) -> None:
    """The header is not stored, so bytes that would be misread without it become UTF-8 with a byte-order mark."""
    content = file.read_bytes()
    if content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return
    with suppress(LookupError, ValueError):  # a charset that is unknown or untrue says nothing
        encoding = codecs.lookup(charset).name
        if encoding in ("iso8859-1", "ascii"):  # servers say so by default, of UTF-8 too, and mean Windows-1252
            encoding = "utf-8" if content.decode(errors="ignore").encode() == content else "cp1252"
        text = content.decode(encoding)
        if decode(content) != decode(text.encode()):
            file.write_bytes(text.encode("utf-8-sig"))


def _mask_record(record: logging.LogRecord) -> bool:
    """httpx logs the URL of every request."""
    record.msg, record.args = masked(record.getMessage()), None
    return True
