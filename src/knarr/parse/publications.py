"""Read the formats that wrap HTML: EPUB books, and RSS and Atom feeds."""

import re
from html import escape
from xml.etree.ElementTree import Element, tostring

from knarr.parse import markdown
from knarr.parse.decoding import decode
from knarr.parse.limits import ENCRYPTED, Unreadable
from knarr.parse.package import Package, attribute, read_xml, resolve
from knarr.parse.pages import fragment_to_markdown

_FEED = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:rss\b|feed\b[^>]*Atom|rdf:RDF[^>]*/rss/)", re.S)
# XHTML may close any element at once. To an HTML parser <title/> opens one that swallows the page.
_SELF_CLOSED = re.compile(r"<(title|script|style|a|textarea|iframe)\b([^<>]*)/>")
_ENCRYPTION = "META-INF/encryption.xml"


def book_to_markdown(data: bytes) -> str:
    package = Package(data)
    index = attribute(package.xml("META-INF/container.xml"), ".//rootfile", "full-path")
    book = package.xml(index)
    files = {item.get("id"): resolve(index, item.attrib["href"]) for item in book.iterfind("manifest/item")}
    chapters = [files[entry.get("idref")] for entry in book.iterfind("spine/itemref")]
    if _ENCRYPTION in package.names:  # it may list only fonts
        locked = {resolve("", entry.get("URI", "")) for entry in package.xml(_ENCRYPTION).iter("CipherReference")}
        if locked.intersection(chapters):
            raise Unreadable(ENCRYPTED)

    authors = ", ".join(creator.text or "" for creator in book.iter("creator"))
    blocks = [
        markdown.heading(1, book.findtext(".//title", "")),
        fragment_to_markdown(book.findtext(".//description", "")),
        f"By {markdown.one_line(authors)}" if authors else "",
    ]
    for chapter in chapters:
        html = _SELF_CLOSED.sub(r"<\1\2></\1>", decode(package.read(chapter)) or "")
        blocks.append(fragment_to_markdown(html, demoted=1))
    return markdown.joined(blocks)


def feed_to_markdown(text: str) -> str | None:
    """Give None for XML that is not a feed."""
    if not _FEED.match(text[:4000]):
        return None
    root = read_xml(text.lstrip())
    channel = next(root.iter("channel"), root)
    blocks = [markdown.heading(1, _field(channel, "title")), _field(channel, "description", "subtitle")]
    for entry in [*root.iter("item"), *root.iter("entry")]:
        details = (
            _field(entry, "pubDate", "published", "updated", "date"),
            _field(entry, "creator", "author/name", "author"),
            entry.findtext("link") or attribute(entry, "link", "href"),
        )
        blocks += [
            markdown.heading(2, _field(entry, "title") or "Untitled"),
            _field(entry, "encoded", "content", "description", "summary", "group/description"),
            markdown.one_line(" · ".join(filter(None, details))),
        ]
    return markdown.joined(blocks)


def _field(parent: Element, *paths: str) -> str:
    """The first of these children that says anything, as Markdown."""
    for element in (element for path in paths for element in parent.iterfind(path)):
        html = element.text or ""
        if element.get("type", "text" if element.tag == "title" else "html") == "text":
            html = escape(html)
        html += "".join(tostring(child, encoding="unicode", method="html") for child in element)
        if words := fragment_to_markdown(html, demoted=2):
            return words
    return ""
