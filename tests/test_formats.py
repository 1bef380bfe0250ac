import io
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, PngImagePlugin
from sample_files import docx, epub, paragraph, pdf, pptx, xlsx

from knarr.parse import parse
from knarr.parse.pdf import scanned_pages

ROWS = [["item", "port", "count"], ["amber", "Birka", 3], ["salt, fine", "Tønsberg", 12]]
TABLE = "| item | port | count |\n| --- | --- | --- |\n| amber | Birka | 3 |\n| salt, fine | Tønsberg | 12 |\n"
CSV = 'item,port,count\namber,Birka,3\n"salt, fine",Tønsberg,12\n'
SEMICOLONS = "item;port;count\namber;Birka;3\nsalt, fine;Tønsberg;12\n"
PDF_PAGE = [
    (72, 700, "The crew mends the sail in the harbour before the"),
    (72, 688, "tide turns."),
    *((72, 650, "item"), (200, 650, "port"), (300, 650, "count")),
    *((72, 635, "amber"), (300, 635, "3")),
]
WORD_TABLE = "".join(f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in row)}</w:tr>" for row in ROWS)
NOTEBOOK = [
    {"cell_type": "markdown", "source": ["# Tides\n", "By month."]},
    {"cell_type": "code", "source": "# sum\nprint(42)", "outputs": [{"text": ["42\n"]}, {"data": {"image/png": "AA"}}]},
]

SAMPLES = {
    "log.PDF": (
        pdf([PDF_PAGE, [], [(72, 700, "# of oars")]]),
        "## Page 1\n\nThe crew mends the sail in the harbour before the tide turns.\n\n"
        "| item | port | count |\n| --- | --- | --- |\n| amber |  | 3 |\n\n## Page 3\n\n\\# of oars\n",
    ),
    "plan.Docx": (
        docx(paragraph("Plan", "H") + paragraph("Row", "L") + paragraph("Rest", "L") + f"<w:tbl>{WORD_TABLE}</w:tbl>"),
        f"# Plan\n\n1. Row\n2. Rest\n\n{TABLE}",
    ),
    "talk.pptx": (pptx([("Route", "Go north.", "Smile.")]), "## Slide 1: Route\n\nGo north.\n\nNotes: Smile.\n"),
    "cargo.xlsx": (xlsx([["Spring"], [], *ROWS]), f"## Cargo\n\nSpring\n\n{TABLE}"),
    "export.xls": (SEMICOLONS.encode(), TABLE),
    "log.epub": (epub(["<h1>One</h1><p>We <i>sail</i>.</p>"]), "# Log\n\n## One\n\nWe sail.\n"),
    "page.html": (
        b"<title>Tides</title><nav>Home</nav><div><p>High <a href=x>water</a><ul><li>noon<ol><li>sharp</ol></ul>"
        b"<pre>{{ a }}\n  b</pre></div><script>track()</script><footer>Imprint</footer>",
        "# Tides\n\nHigh water\n\n- noon\n    1. sharp\n\n```\n{{ a }}\n  b\n```\n",
    ),
    "spans.html": (
        b"<table><tr><th>port<th>item<tr><td rowspan=2>Birka<td>a|b<tr><td>salt</table>",
        "| port | item |\n| --- | --- |\n| Birka | a\\|b |\n|  | salt |\n",
    ),
    "news.xml": (
        b'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><title>Ice</title>'
        b'<content type="html">&lt;p>It melts.</content><link href="https://example.org/1"/></entry></feed>',
        "# News\n\n## Ice\n\nIt melts.\n\nhttps://example.org/1\n",
    ),
    "tides.ipynb": (
        json.dumps({"cells": NOTEBOOK}).encode(),
        "# Tides\nBy month.\n\n```\n# sum\nprint(42)\n```\n\n```output\n42\n```\n",
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_reads_as_markdown(name):
    data, expected = SAMPLES[name]
    document = parse(name, data)
    assert (document.text, document.problem) == (expected, "")


@pytest.mark.parametrize("name", ["a.csv", "a.html", "a.pdf", "a.ipynb", "a.xml"])
def test_a_string_stays_as_it_is(name):
    text = "<rss>a;b</rss>\r\n1;2"
    assert parse(name, text).text == text


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode("utf-16"),
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n\r\n").encode(),
        SEMICOLONS.encode(),
        SEMICOLONS.replace("\n", ";\n;;;\n").encode(),
        f"sep=;\n{SEMICOLONS}".encode(),
        SEMICOLONS.replace(";", "\t").encode(),
        SEMICOLONS.replace(";", "|").encode(),
    ],
)
def test_a_table_is_the_same_however_it_was_saved(data):
    assert parse("cargo.CSV", data).text == TABLE


def test_a_title_row_is_not_the_header():
    assert parse("a.csv", f"Cargo, spring\n\n{SEMICOLONS}".encode()).text == f"Cargo, spring\n\n{TABLE}"


LONG_CSV = CSV + "".join(f"wool,Ribe,{count}\n" for count in range(300))
LONG_TABLE = "# Cargo\n\n" + TABLE + "| wool | Ribe | 7 |\n" * 300 + "\n" + "We sail at dawn. " * 100


@pytest.mark.parametrize(("name", "content"), [("a.csv", LONG_CSV.encode()), ("a.csv", LONG_CSV), ("a.md", LONG_TABLE)])
def test_a_tables_passages_repeat_its_header(name, content):
    document = parse(name, content)
    lines = document.text.split("\n")
    of_table = [passage for passage in document.passages if "wool" in passage.text]
    assert len(of_table) > 3
    for passage in of_table[1:]:
        assert passage.heading.replace(" ", "").endswith("item,port,count")
        assert passage.text in "\n".join(lines[passage.first_line - 1 : passage.last_line])
    assert not any("port" in passage.heading for passage in document.passages if "wool" not in passage.text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", json.dumps({"ship": {"crew": {f"oar{n}": n for n in range(300)}}}, indent=2)),
        ("a.yaml", "ship:\n  crew:\n" + "    - an oarsman\n" * 300),
        ("a.xml", "<ship>\n  <crew>\n" + "    <oar>ash</oar>\n" * 300 + "  </crew>\n</ship>"),
    ],
    ids=["json", "yaml", "xml"],
)
def test_data_stays_as_written_and_its_passages_name_their_keys(name, text):
    document = parse(name, text.encode())
    assert (document.text, document.passages[2].heading) == (text, "ship > crew")


@pytest.mark.parametrize(
    "source",
    [
        '{% extends "base.html" %}<nav>{{ user }}</nav><p>Hello</p>',
        "<p>Hello <%= name %></p>",
        '<div id="root"></div><script src="app.js"></script>',
    ],
)
def test_a_template_keeps_its_source(source):
    assert parse("page.html", source.encode()).text == source


def test_escaped_json_is_searched_as_its_characters():
    text = json.dumps({"name": "佐藤 José 🚢", "path": "C:\\u4f50\n"})
    document = parse("a.json", text.encode())
    assert document.text == text
    assert document.passages[0].text == json.dumps(json.loads(text), ensure_ascii=False)


def test_deep_nesting_keeps_its_words():
    assert "amber" in parse("a.html", b"<div><b>" * 2000 + b"amber").text


LOCKED = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
UNREADABLE = {
    "locked.pdf": (pdf([PDF_PAGE], LOCKED), "it is encrypted"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "it is encrypted"),
    "locked.epub": (epub(["x"], encryption='<e><CipherReference URI="book/c%200.xhtml"/></e>'), "it is encrypted"),
    "cut.pdf": (b"%PDF-1.4\n1 0 obj", "it is damaged"),
    "cut.xlsx": (xlsx(ROWS)[:300], "it is damaged"),
    "cut.png": (b"\x89PNG\r\n\x1a\n\0\0", "it is damaged"),
    "scan.pdf": (pdf([None]), "page 1 has no text"),
    "blank.docx": (docx(""), "it has no text"),
    "bomb.docx": (docx(" " * 20_000_000), "it unpacks to more than"),
    "entities.docx": (docx(paragraph("&a;"), '<!DOCTYPE d [<!ENTITY a "aaaa">]>'), "XML entities"),
    "corners.xlsx": (xlsx(ROWS, '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), ""),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_gives_its_cause(name):
    data, cause = UNREADABLE[name]
    document = parse(name, data)
    assert document.form == "binary"
    assert document.problem and cause in document.problem


@pytest.mark.parametrize("name", ["plan.Docx", "talk.pptx", "log.epub", "page.html", "news.xml", "tides.ipynb"])
def test_damage_gives_text_or_a_cause(name):
    rng = random.Random(name)
    for _ in range(40):
        data = bytearray(SAMPLES[name][0])
        data[rng.randrange(len(data))] = rng.randrange(256)
        document = parse(name, bytes(data))
        assert document.text or document.problem


def test_scanned_pages_are_named_and_pictured_from_any_thread():
    data = pdf([PDF_PAGE, None, [], None])
    document = parse("a.pdf", data)
    assert "mends the sail" in document.text
    assert document.problem.startswith("pages 2, 4 have no text")
    with ThreadPoolExecutor(4) as pool:
        for pages in pool.map(lambda _: dict(scanned_pages(data)), range(4)):
            assert list(pages) == [2, 4]
            assert Image.open(io.BytesIO(pages[2])).convert("L").getextrema() == (0, 255)


def picture(kind, **options):
    file = io.BytesIO()
    Image.new("RGB", (40, 30)).save(file, kind, **options)
    return file.getvalue()


def test_an_image_is_found_by_its_metadata_but_not_its_place(words_db):
    exif = Image.Exif()
    exif[270] = "Longship at dawn"
    exif[34853] = {1: "N", 2: (59.0, 54.0, 17.0), 28: b"Bygdoy"}
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Title", "Keel diagram")
    words_db.write("viking://resources/a.JPG", picture("JPEG", exif=exif))
    words_db.write("viking://resources/b.png", picture("PNG", pnginfo=notes))
    words_db.write("viking://resources/c.webp", picture("WEBP", xmp=b"<x><subject><li>walrus</li></subject></x>"))
    for query, name in {"longship": "a.JPG", "keel": "b.png", "walrus": "c.webp"}.items():
        assert words_db.find(query)[0].uri == f"viking://resources/{name}"
    assert words_db.find("longship")[0].text == "JPEG image, 40 × 30 pixels\nDescription: Longship at dawn"


def test_a_document_is_read_as_markdown_and_downloaded_as_it_was(words_db):
    data, text = SAMPLES["plan.Docx"]
    uri = words_db.write("viking://resources/plan.docx", data).uri
    assert (words_db.read(uri), words_db.download(uri), words_db.find("Birka")[0].uri) == (text, data, uri)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.png"])
def test_a_document_of_no_bytes_is_reported(name):
    assert parse(name, b"").problem == "it is empty"
