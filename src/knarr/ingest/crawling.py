"""Collects the pages of one site, by its sitemap or by following links."""

import gzip
import html
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.robotparser import RobotFileParser

from knarr.errors import Error, Invalid, Unavailable
from knarr.ingest import limits, naming
from knarr.ingest.folder import Unreadable
from knarr.ingest.locations import WEB_SCHEMES, masked
from knarr.ingest.web import USER_AGENT, Page, Web
from knarr.parse.decoding import decode
from knarr.results import Skipped

_LARGEST_SITEMAP = 50 * 2**20  # the protocol's own limit
_SITEMAP = re.compile(r"<(urlset|sitemapindex)[\s>]")
_LOC = re.compile(r"<loc>\s*+(?:<!\[CDATA\[)?([^<>]*?)(?:\]\]>\s*+)?</loc>")
_NOT_DOCUMENTS = re.compile(
    r"\.(png|jpe?g|gif|webp|svg|ico|css|js|woff2?|mp[34]|webm|exe|dmg|iso|zip|tar|t?gz|bz2|xz)\Z", re.IGNORECASE
)


class Crawl:
    """Fills a folder. `is_complete` is false when the limit on pages cut it short."""

    def __init__(self, web: Web, folder: Path, max_pages: int, is_excluded: Callable[[str], bool]) -> None:
        self._web, self._folder, self._max_pages, self._is_excluded = web, folder, max_pages, is_excluded
        self._queue: deque[str] = deque()
        self._seen: set[str] = set()
        self._site, self._scope = "", "/"
        self._robots = RobotFileParser()
        self.skipped: list[Skipped] = []
        self.is_complete = True

    def run(self, url: str) -> None:
        first = self._web.get(url)
        self._site = urlsplit(first.url).netloc
        self._seen |= {url, first.url}
        self._robots.parse(self._robots_lines(first.url))
        if sitemap := _sitemap(first):
            self._enqueue(self._listed(sitemap))
        else:
            self._scope = _folder_of(first.url)
            self._enqueue(_links(first))
            self._keep(first)

        for _ in range(self._max_pages - (not sitemap)):
            if self._queue:
                self._visit(self._queue.popleft(), follow=not sitemap)
        if self._queue:
            self.is_complete = False
            reason = f"the crawl stopped at max_pages={self._max_pages:,} (--max-pages)"
            self.skipped += [Skipped(naming.path_for(each, ""), reason) for each in self._queue]

    def _visit(self, url: str, follow: bool) -> None:
        try:
            page = self._web.get(url)
        except Error as error:
            # Its last copy supplies its links, or the pages behind it would seem to be gone.
            last = self._web.last_copy(url)
            name = last.name if last else naming.path_for(url, "text/html")
            self.skipped.append(Unreadable(name, str(error).rstrip(".")))
            self._enqueue(_links(last) if last and follow else ())
            return
        if urlsplit(page.url).netloc != self._site:
            self.skipped.append(Unreadable(naming.path_for(url, "text/html"), "it redirects to another site"))
            return
        self._seen.add(page.url)
        self._enqueue(_links(page) if follow else ())
        self._keep(page)

    def _keep(self, page: Page) -> None:
        path = self._folder / page.name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            page.file.replace(path)
        except OSError as error:
            self.skipped.append(Skipped(page.name, f"its name cannot be used: {error.strerror}"))

    def _enqueue(self, urls: Iterable[str]) -> None:
        for url in urls:
            if url in self._seen or len(self._seen) > 10 * limits.MAX_PAGES or not self._is_wanted(url):
                continue
            self._seen.add(url)
            if self._robots.can_fetch(USER_AGENT, url):
                self._queue.append(url)
            else:
                self.skipped.append(Skipped(naming.path_for(url, ""), "robots.txt forbids it"))

    def _is_wanted(self, url: str) -> bool:
        if not self._is_on_site(url):
            return False
        path = urlsplit(url).path or "/"
        return path.startswith(self._scope) and not _NOT_DOCUMENTS.search(path) and not self._is_excluded(path[1:])

    def _is_on_site(self, url: str) -> bool:
        try:
            parts = urlsplit(url)
        except ValueError:
            return False
        return parts.scheme in WEB_SCHEMES and parts.netloc == self._site

    def _listed(self, sitemap: str) -> Iterator[str]:
        """A part of an index that fails stops the crawl, because its pages would seem to be gone."""
        if "<sitemapindex" not in sitemap:
            yield from _locations(sitemap)
            return
        parts = list(filter(self._is_on_site, _locations(sitemap)))
        for url in parts[: limits.MAX_SITEMAPS]:
            if len(self._queue) > self._max_pages:
                return
            if not (part := _sitemap(self._web.get(url))):
                raise Unavailable(f"{masked(url)} is listed as a sitemap, but is none.")
            yield from _locations(part)
        if len(parts) > limits.MAX_SITEMAPS:
            raise Invalid(f"The index lists more than {limits.MAX_SITEMAPS} sitemaps. Add them one by one.")

    def _robots_lines(self, url: str) -> list[str]:
        try:
            return self._web.get(urljoin(url, "/robots.txt")).file.read_text("utf-8-sig", "replace").splitlines()
        except Error:
            return []


def _folder_of(url: str) -> str:
    """A crawl from /docs/ or /docs/intro stays in /docs/."""
    return urlsplit(url).path.rpartition("/")[0] + "/"


def _sitemap(page: Page) -> str | None:
    opener = gzip.open if page.name.endswith(".gz") else open
    try:
        with opener(page.file, "rb") as file:
            text = decode(file.read(_LARGEST_SITEMAP)) or ""
    except (OSError, EOFError, zlib.error):
        return None
    return text if _SITEMAP.search(text, 0, 2000) else None


def _locations(sitemap: str) -> list[str]:
    return [html.unescape(url.strip()) for url in _LOC.findall(sitemap)]


def _links(page: Page) -> list[str]:
    parser = _Links(page.url)
    if page.name.lower().endswith((".html", ".htm", ".xhtml")):
        with suppress(AssertionError):  # how html.parser refuses a malformed declaration
            parser.feed(decode(page.file.read_bytes()) or "")
    return parser.found


class _Links(HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self._base = base
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "base") and (href := dict(attrs).get("href")):
            with suppress(ValueError):
                url = urldefrag(urljoin(self._base, href.strip())).url
                if tag == "base":
                    self._base = url
                else:
                    self.found.append(url)
