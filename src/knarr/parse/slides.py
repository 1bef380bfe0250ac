"""Read a PowerPoint presentation: each slide's text, tables, charts, diagrams and notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from knarr.parse import markdown
from knarr.parse.package import Link, Package, attribute, of_kind

_TITLES = ("title", "ctrTitle")
_FURNITURE = ("sldNum", "dt", "ftr", "hdr", "sldImg")


def slides_to_markdown(data: bytes) -> str:
    package = Package(data)
    main = package.main_part()
    links = package.links(main)
    slides = [links[entry.attrib[":id"]].target for entry in package.xml(main).iterfind("sldIdLst/sldId")]
    return markdown.joined(_slide(package, part, number) for number, part in enumerate(slides, 1))


def _slide(package: Package, part: str, number: int) -> str:
    slide, links = package.xml(part), package.links(part)
    title = " ".join(_words(shape) for shape in slide.iter("sp") if _role(shape) in _TITLES).strip()
    blocks = list(_blocks(slide, package, links))
    for name in of_kind(links.values(), "notesSlide"):
        if notes := markdown.joined(_blocks(package.xml(name), package, {})):
            blocks.append(f"Notes: {notes}")
    if not title and not any(blocks):
        return ""
    return markdown.joined([markdown.heading(2, f"Slide {number}: {title}" if title else f"Slide {number}"), *blocks])


def _blocks(parent: Element, package: Package, links: dict[str, Link]) -> Iterator[str]:
    for child in parent:
        if child.tag == "sp":
            if _role(child) not in _TITLES + _FURNITURE:
                yield from _paragraphs(child)
        elif child.tag == "tbl":
            yield markdown.table([_words(cell) for cell in row.iter("tc")] for row in child.iter("tr"))
        elif child.tag == "pic":
            if description := markdown.one_line(attribute(child, ".//cNvPr", "descr")):
                yield f"(Image: {description})"
        elif child.tag == "chart" and (link := links.get(child.get(":id", ""))):
            yield from _chart(package.xml(link.target))
        elif child.tag == "relIds" and (link := links.get(child.get(":dm", ""))):  # SmartArt
            yield from (markdown.list_item(_words(point)) for point in package.xml(link.target).iter("pt"))
        elif child.tag != "Fallback":
            yield from _blocks(child, package, links)


def _role(shape: Element) -> str:
    placeholder = shape.find("nvSpPr/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "content")


def _paragraphs(shape: Element) -> Iterator[str]:
    has_bullets = _role(shape) == "content"
    for paragraph in shape.iter("p"):
        depth = int(attribute(paragraph, "pPr", "lvl") or 0)
        settings = {setting.tag for setting in paragraph.iterfind("pPr/*")}
        if "buNone" not in settings and (has_bullets or depth or settings & {"buChar", "buAutoNum"}):
            yield markdown.list_item(_words(paragraph), depth)
        else:
            yield markdown.literal(_words(paragraph))


def _chart(chart: Element) -> Iterator[str]:
    title = chart.find("chart/title")
    yield f"Chart: {'' if title is None else _words(title)}".rstrip(": ")
    all_series = list(chart.iter("ser"))
    rows: dict[str | None, list[str]] = {}
    for column, series in enumerate(all_series, 1):
        for index, paths in ((0, ("cat", "xVal")), (column, ("val", "yVal"))):
            for point in (point for path in paths for point in series.iterfind(f"{path}//pt")):
                rows.setdefault(point.get("idx"), [""] * (len(all_series) + 1))[index] = point.findtext("v", "")
    names = [series.findtext("tx//v", "Value") for series in all_series]
    yield markdown.table([["Category", *names], *rows.values()]) if rows else ""


def _words(element: Element) -> str:
    pieces = ((node.text or "") if node.tag == "t" else " " for node in element.iter() if node.tag in ("t", "p", "br"))
    return markdown.one_line("".join(pieces))
