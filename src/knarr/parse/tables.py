"""Read CSV, TSV and workbooks as Markdown tables."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from knarr.parse import markdown
from knarr.parse.limits import ENCRYPTED, MAX_CELLS, Unreadable
from knarr.parse.package import Package, is_package

_DELIMITERS = "\t;,|"  # in a tie the first wins: a comma is the likeliest to be part of a value
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's hint
_SAMPLE_CHARACTERS = 50_000
_SAMPLE_ROWS = 50


def delimited_to_markdown(text: str) -> str:
    if declared := _DECLARED_DELIMITER.match(text):
        return _titled_table(_rows(text[declared.end() :], declared[1]))
    sample = text[:_SAMPLE_CHARACTERS]
    return _titled_table(_rows(text, max(_DELIMITERS, key=lambda delimiter: _regularity(sample, delimiter))))


def workbook_to_markdown(data: bytes) -> str:
    from python_calamine import CalamineWorkbook, PasswordError

    if is_package(data):
        Package(data)  # refuses a bomb before the library unpacks it
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable(ENCRYPTED) from None
    blocks = []
    cells = 0
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name)
        cells += sheet.height * sheet.width
        if cells > MAX_CELLS:
            raise Unreadable(f"its sheets span more than {MAX_CELLS:,} cells")
        if sheet.height and (table := _titled_table([_shown(cell) for cell in row] for row in sheet.iter_rows())):
            blocks += [markdown.heading(2, name), table]
    return markdown.joined(blocks)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _regularity(sample: str, delimiter: str) -> tuple[int, bool]:
    """How many rows the delimiter divides into the same number of cells, and whether it leaves the quotes paired."""
    rows = list(islice(filter(any, _rows(sample, delimiter)), _SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0), not any(cell.count('"') % 2 for row in rows for cell in row)


def _titled_table(rows: Iterable[Sequence[str]]) -> str:
    """Rows above the header that fill much less of the width are a title or notes, and become paragraphs."""
    remaining = (row for row in rows if any(map(str.strip, row)))
    opening = list(islice(remaining, _SAMPLE_ROWS))
    if not opening:
        return ""
    filled = [sum(1 for cell in row if cell.strip()) for row in opening]
    usual = sorted(filled)[len(filled) * 2 // 3]
    header = next(index for index, count in enumerate(filled) if count * 2 > usual)
    notes = [markdown.literal(markdown.one_line(" ".join(row))) for row in opening[:header]]
    return markdown.joined([*notes, markdown.table(chain(opening[header:], remaining))])


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # a spreadsheet's precision: 3 is not 3.0, and 0.1 + 0.2 is 0.3
    return str(value).upper() if isinstance(value, bool) else str(value)
