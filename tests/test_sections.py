"""A long document stays one file, and its sections are ranges of it."""

from itertools import pairwise

import pytest
from helpers import RESOURCES
from hypothesis import given, settings
from hypothesis import strategies as st

import knarr
from knarr.parse import parse
from knarr.parse.sections import LARGEST, SMALLEST, sections

MANUAL = f"{RESOURCES}/manual.md"
PARAGRAPH = "The crew keeps the deck clean and the ropes dry on every day of the long voyage north. " * 3 + "\n\n"


def part(heading, paragraphs):
    return f"{heading}\n\n{PARAGRAPH * paragraphs}"


@pytest.fixture
def manual(words_db):
    tar = "Seams are sealed with pine tar.\n\n"
    parts = [
        part("# Oars", 1),
        part("# Sails", 12),
        part("# Hull", 1),
        part("## Planks", 12),
        part("## Seams", 12),
        tar,
    ]
    words_db.write(MANUAL, "".join(parts))
    return words_db


def test_a_short_document_is_one_section(words_db):
    words_db.write(MANUAL, part("# Oars", 2) + part("# Sails", 2))
    (only,) = words_db.sections(MANUAL)
    assert words_db.read(only.uri) == words_db.read(MANUAL)


def test_small_sections_join_a_neighbour_and_large_ones_divide(manual):
    outline = [(section.depth, section.title) for section in manual.sections(MANUAL)]
    assert outline == [(1, "Oars; Sails"), (1, "Hull"), (2, "Hull"), (2, "Seams")]


def test_the_overview_is_the_outline_of_the_sections(manual):
    for section in manual.sections(MANUAL):
        assert f"{section.title} (L{section.lines[0]}-L{section.lines[1]})" in manual.overview(MANUAL)


def test_search_drills_down_to_the_section(manual):
    _, hull, _, seams = manual.sections(MANUAL)
    visited = [visit.uri for visit in manual.search("pine tar").trace.descents[0].visits]
    assert visited[-2:] == [hull.uri, seams.uri]


def test_a_directory_has_no_sections(words_db):
    with pytest.raises(knarr.Invalid, match="directory"):
        words_db.sections(RESOURCES)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 25)), min_size=1, max_size=8))
def test_sections_cover_the_document_and_keep_to_their_sizes(shape):
    text = "".join(part("#" * depth + " Title", paragraphs) for depth, paragraphs in shape)
    divided = sections(parse("any.md", text))
    top = [section for section in divided if section.depth == 1]
    assert (top[0].first_line, top[-1].last_line) == (1, text.count("\n"))
    assert all(before.last_line + 1 == after.first_line for before, after in pairwise(top))
    for section, following in zip(divided, [*divided[1:], None], strict=True):
        has_subsections = following is not None and following.depth > section.depth
        assert has_subsections == (section.tokens > LARGEST)
        assert len(divided) == 1 or section.tokens > SMALLEST / 2


def test_a_search_can_be_held_to_one_section(manual):
    oars, _, _, seams = manual.sections(MANUAL)
    assert not manual.find("pine tar", under=oars.uri)
    assert (len(manual.grep("tar", under=seams.uri)), len(manual.grep("tar", under=oars.uri))) == (1, 0)
    for ask in (manual.find, manual.search):
        (hit,) = ask("the crew and the deck", under=seams.uri)
        assert seams.lines[0] <= hit.lines[0] <= seams.lines[1]


def test_the_command_lists_ranges_that_can_be_read(manual, cli):
    listed = cli.json("sections", MANUAL)
    assert manual.read(listed[-1]["uri"]).startswith("## Seams")
    assert cli("sections", MANUAL).splitlines()[-1].startswith("  #L{}-L{} Seams".format(*listed[-1]["lines"]))


def test_a_section_of_a_table_is_named_by_its_words():
    rows = "".join(f"| crate {number} | amber from the harbour |\n" for number in range(300))
    assert sections(parse("any.md", f"| item | what |\n| --- | --- |\n{rows}"))[-1].title.startswith("crate")
