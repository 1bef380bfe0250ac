"""Read HTML: a page's article without its menus, or all of a fragment."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from knarr.parse import markdown

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_UNSEEN = {"script", "style", "noscript", "template", "svg", "iframe", "head", "select", "button", "rp", "annotation"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "ol", "p", "pre"),
    *("section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul", *_HEADINGS),
}
_FURNITURE = (
    "nav, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=dialog], [role=menu], "
    ".nav, .navbar, .menu, .breadcrumb, .breadcrumbs, .cookie-banner, .skip-link, .sr-only, .noprint, #nav, #menu, "
    ".headerlink, .hash-link, .navbox, .catlinks, .mw-editsection, .mw-portlet, .mw-jump-link, sup.reference"
)
_SURROUNDINGS = "body > header, body > div > header, footer, aside, .sidebar, .footer, #sidebar, #header, #footer"
_TEMPLATE_SYNTAX = re.compile(r"\{[{%#]|(?:<|&lt;)[%#]|\?php|\s(?:\*ng\w+|v-(?:if|for|model)|th:\w+|asp-\w+)=")
_CHARACTERS_PER_TEMPLATE_TAG = 4000  # an article may mention such syntax, but not this often
_SPACES = re.compile(r"\s+")
_MAX_DEPTH = 150
_MAX_SPAN = 50


def page_to_markdown(html: str) -> str | None:
    """Give None for a template or an application's shell, whose content is its source."""
    from selectolax.lexbor import LexborHTMLParser

    if _is_template(html):
        return None
    page = LexborHTMLParser(html)
    if page.body is None:
        return None
    title = "".join(node.text() for node in page.css("head > title")[:1])
    _remove(page.body, _FURNITURE)
    article = _article(page.body)
    if article is None:
        _remove(page.body, _SURROUNDINGS)
    blocks = list(filter(None, _blocks(article or page.body, 0)))
    if not blocks:
        return None
    has_title = any(block.startswith("# ") for block in blocks)
    return markdown.joined(blocks if has_title else [markdown.heading(1, title), *blocks])


def fragment_to_markdown(html: str, *, demoted: int = 0) -> str:
    """Convert all of it, with its headings `demoted` levels lower."""
    from selectolax.lexbor import LexborHTMLParser

    body = LexborHTMLParser(html).body
    blocks = _blocks(body, 0) if body else ()
    return markdown.joined(re.sub(r"^#+(?= )", lambda marks: (marks[0] + "#" * demoted)[:6], block) for block in blocks)


def _is_template(html: str) -> bool:
    from selectolax.lexbor import LexborHTMLParser

    if not _TEMPLATE_SYNTAX.search(html):
        return False
    page = LexborHTMLParser(html)
    page.strip_tags(["script", "style", "pre", "code"])
    markup = page.html or ""
    return len(_TEMPLATE_SYNTAX.findall(markup)) * _CHARACTERS_PER_TEMPLATE_TAG > len(markup)


def _remove(body: LexborNode, selector: str) -> None:
    """A match that holds the article is a wrapper with a misleading name, and stays."""
    for node in reversed(body.css(selector)):
        if node.tag != "body" and node.css_first("main, article, h1, [role=main]") is None:
            node.decompose()


def _article(body: LexborNode) -> LexborNode | None:
    main = body.css_first("main, [role=main]")
    if main is not None and not main.text(strip=True):
        main = None
    scope = main or body
    articles = scope.css("article")
    if len(articles) == 1 and len(articles[0].text(strip=True)) * 2 > len(scope.text(strip=True)):
        return articles[0]
    return main


def _blocks(parent: LexborNode, depth: int) -> Iterator[str]:
    line: list[str] = []
    for node in parent.iter(include_text=True):
        if node.tag in _UNSEEN:
            continue
        if depth < _MAX_DEPTH and (node.tag in _BLOCKS or _wraps_blocks(node)):
            yield _paragraph(line)
            line = []
            yield from _block(node, depth + 1)
        else:
            line.append(_inline(node, depth))
    yield _paragraph(line)


def _wraps_blocks(node: LexborNode) -> bool:
    return node.is_element_node and node.css_first("p, div, pre, table, li, h1, h2, h3, h4") is not None


def _paragraph(pieces: list[str]) -> str:
    return markdown.literal("\n".join(map(markdown.one_line, "".join(pieces).split("\n"))))


def _block(node: LexborNode, depth: int) -> Iterator[str]:
    if node.tag in _HEADINGS:
        yield markdown.heading(_HEADINGS[node.tag], _inline(node, depth))
    elif node.tag == "pre":
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        yield markdown.fenced(node.text())
    elif node.tag in ("ul", "ol"):
        yield from _items(node, depth)
    elif node.tag == "blockquote":
        yield "\n".join(f"> {line}".rstrip() for line in markdown.joined(_blocks(node, depth)).splitlines())
    elif node.tag == "table" and node.css_first("td table, td h1, td h2, td pre") is None:  # or it is for layout
        yield from (_paragraph([_inline(caption, depth)]) for caption in node.css("caption"))
        yield markdown.table(_rows(node, depth))
    else:
        yield from _blocks(node, depth)


def _items(listing: LexborNode, depth: int) -> Iterator[str]:
    start = listing.attributes.get("start") or ""
    number = int(start[:9]) if start.isdecimal() else 1
    for item in listing.iter():
        if item.tag not in _UNSEEN and (content := markdown.joined(_blocks(item, depth + 1))):
            marker = f"{number}." if listing.tag == "ol" else "-"
            yield f"{marker} " + re.sub(r"\n(?=.)", "\n    ", re.sub(r"\n\n(?=- |1\. )", "\n", content))
            number += 1


def _rows(table: LexborNode, depth: int) -> Iterator[list[str]]:
    spanning: dict[int, int] = {}  # for each column, the last row that a cell above covers
    for number, row in enumerate(table.css("tr")):
        cells: list[str] = []
        for cell in row.iter():
            if cell.tag not in ("td", "th"):
                continue
            while spanning.get(len(cells), -1) >= number:
                cells.append("")
            for words in [_inline(cell, depth), *[""] * (_span(cell, "colspan") - 1)]:
                spanning[len(cells)] = number + _span(cell, "rowspan") - 1
                cells.append(words)
        yield cells


def _span(cell: LexborNode, name: str) -> int:
    value = cell.attributes.get(name) or ""
    return min(int(value[:9]), _MAX_SPAN) if value.isdecimal() else 1


def _inline(node: LexborNode, depth: int) -> str:
    """Links and emphasis keep only their words, so that a sentence reads and matches as it was written."""
    if node.is_text_node:
        return _SPACES.sub(" ", node.text_content or "")
    if not node.is_element_node or node.tag in _UNSEEN:
        return ""
    if node.tag == "br":
        return "\n"
    if node.tag == "img":
        description = markdown.one_line(node.attributes.get("alt") or "")
        return f" (Image: {description}) " if description else ""
    if depth >= _MAX_DEPTH:
        return node.text(separator=" ")
    words = "".join([_inline(child, depth + 1) for child in node.iter(include_text=True)])
    if node.tag == "code" and words.strip() and "`" not in words:
        return f"`{words}`"
    return f" {words} " if node.tag in _BLOCKS else words
