"""Measure the CPU time and peak memory of parsing each format, at a usual size and at ten times that."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import sample_files

WORDS = "sail rope harbour wind the crew mends a cargo north tide before amber keel oar fjord trade of and".split()  # noqa: SIM905
NOISE = 1.3  # how far beyond the input's growth a figure may go before the run fails

# A fresh process for each figure. Parsing may start a child, whose time is added and whose peak is too.
MEASURE = """
import pathlib, resource, sys
from knarr.parse import parse
file = pathlib.Path(sys.argv[1])
document = parse(file.name, file.read_bytes())
assert document.passages and not document.problem, document.problem
usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(sum(u.ru_utime + u.ru_stime for u in usage), sum(u.ru_maxrss for u in usage))
"""
# A process inherits its parent's peak, so a small one stands between the generator and the measurement.
LAUNCH = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"

rng = random.Random(1)


def words(count):
    return " ".join(rng.choices(WORDS, k=count))


def rows(count):
    body = [
        [index, words(2), words(1), rng.randrange(900), rng.randrange(9999) / 100, words(5)] for index in range(count)
    ]
    return [["id", "item", "port", "count", "price", "remark"], *body]


def pdf_page():
    prose = [(72, 740 - 12 * line, words(16)) for line in range(40)]
    table = [(72 + 110 * column, 230 - 16 * row, words(1)) for row in range(8) for column in range(4)]
    return prose + table


def docx(count):
    paragraphs = (
        sample_files.paragraph(words(60)) if index % 9 else sample_files.paragraph(words(3), "H")
        for index in range(count)
    )
    return sample_files.docx("".join(paragraphs))


def section():
    return f"<h2>{words(3)}</h2><p>{words(40)} <a href='/x'>{words(2)}</a> {words(40)}</p><ul><li>{words(8)}</li></ul>"


def feed(count):
    items = (
        f"<item><title>{words(4)}</title><description><![CDATA[{section()}]]></description></item>"
        for _ in range(count)
    )
    return f"<rss><channel><title>News</title>{''.join(items)}</channel></rss>"


def notebook(count):
    cells = [{"cell_type": "code", "source": words(30), "outputs": [{"text": words(20)}]} for _ in range(count)]
    return json.dumps({"cells": cells})


def repeated(count, template):
    return "".join(template.format(index, words(20)) for index in range(count))


# For each suffix: the usual size, its unit, and how to make a file of a size.
FORMATS = {
    "pdf": (100, "pages", lambda count: sample_files.pdf([pdf_page() for _ in range(count)])),
    "docx": (1000, "paragraphs", docx),
    "pptx": (100, "slides", lambda count: sample_files.pptx([(words(4), words(40), words(40)) for _ in range(count)])),
    "xlsx": (20_000, "rows", lambda count: sample_files.xlsx(rows(count))),
    "csv": (20_000, "rows", lambda count: "\n".join(",".join(map(str, row)) for row in rows(count))),
    "html": (1000, "sections", lambda count: "".join(section() for _ in range(count))),
    "epub": (
        30,
        "chapters",
        lambda count: sample_files.epub(["".join(section() for _ in range(30)) for _ in range(count)]),
    ),
    "rss": (500, "entries", feed),
    "ipynb": (500, "cells", notebook),
    "json": (5000, "records", lambda count: json.dumps({f"k{n}": {"note": words(20)} for n in range(count)}, indent=2)),
    "yaml": (5000, "records", lambda count: repeated(count, "k{}:\n  note: {}\n")),
    "xml": (5000, "records", lambda count: f"<all>\n{repeated(count, XML_RECORD)}</all>"),
    "md": (5000, "sections", lambda count: repeated(count, "## Part {}\n\n{}\n\n")),
}
XML_RECORD = ' <item id="{}">\n  <note>{}</note>\n </item>\n'


def measure(suffix, content):
    """Give the megabytes of the file, the CPU seconds and the peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"sample.{suffix}")
        size = file.write_bytes(content.encode() if isinstance(content, str) else content)
        command = [sys.executable, "-c", LAUNCH, sys.executable, "-c", MEASURE, file]
        seconds, peak = map(float, subprocess.check_output(command).split())
    return size / 1e6, seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.formats", description=__doc__)
    parser.add_argument("suffixes", nargs="*", metavar="FORMAT", help=f"any of {', '.join(FORMATS)} (default: all)")
    suffixes = parser.parse_args().suffixes or list(FORMATS)
    if unknown := set(suffixes) - set(FORMATS):
        parser.error(f"there is no format {unknown.pop()!r}")

    print("| format | size | file, MB | CPU, s | peak, MB |\n|---|---|---|---|---|")
    too_steep = []
    for suffix in suffixes:
        usual, unit, make = FORMATS[suffix]
        pairs = list(zip(measure(suffix, make(usual)), measure(suffix, make(10 * usual)), strict=True))
        figures = (f"{a:.{digits}f} → {b:.{digits}f}" for (a, b), digits in zip(pairs, (1, 2, 0), strict=True))
        print(f"| {suffix} | {usual:,} → {10 * usual:,} {unit} | {' | '.join(figures)} |", flush=True)
        if any(large > 10 * NOISE * small for small, large in pairs[1:]):
            too_steep.append(suffix)
    if too_steep:
        sys.exit(f"These grew faster than their input: {', '.join(too_steep)}")


if __name__ == "__main__":
    main()
