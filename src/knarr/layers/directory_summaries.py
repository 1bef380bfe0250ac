"""Say what a directory is about, and which child to open for what."""

import re
from collections import Counter
from collections.abc import Sequence

from knarr.layers.summary import MAX_ABSTRACT, MAX_OVERVIEW, Child, Summary, as_sentence, listing
from knarr.parse.leads import shorten

_INTRODUCTIONS = ("skill", "readme", "index", "__init__", "doc", "mod", "lib")  # best first
# How a file's abstract begins when it has no words of its own.
_MECHANICAL = re.compile(r"(?:Defines|Imports|Covers|Sets) |Empty |(?:from|import|export) |\w+ = |[#/<{\[]")
_APPENDED_LIST = re.compile(r" (?:Defines|Also defines|Imports|Covers|Contains|Topics:) .*")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}(?![a-z])")
_COMMON_WORDS = """
    about after all also and any are based been before being both but bytes can class contains could covers default
    defines does each empty file files following for from function get had has have here how imports includes init
    into its just like make may more most must need new not now one only other our out over provides return returns
    see self set sets should some such test tests than that the their them then there these they this those through
    topics two use used user uses using very want was way were what when where which while who will with without
    would you your
"""
_STOP_WORDS = frozenset(_COMMON_WORDS.split())
_MAX_TOPICS = 6
_ABSTRACT_WIDTHS = (MAX_ABSTRACT, 200, 160, 130, 100, 80, 60, 40, 0)
_NOTICE_ROOM = 60


def summarise_directory(name: str, children: Sequence[Child], total: int) -> Summary:
    """Summarise a directory of `total` entries from `children`, which may be a sample and in any order."""
    if not children:
        description = "No entries are shown." if total else "Empty folder."
        return Summary(description, description)

    ordered = sorted(children, key=lambda child: (not child.is_dir, child.name))
    about = _introduction(ordered) or _topics(name, ordered)
    abstract = _abstract(about, ordered)
    opening = f"{about}\n\n" if about else ""
    lines = _lines(ordered, MAX_OVERVIEW - len(opening) - _NOTICE_ROOM)
    if total > len(lines):
        lines.append(f"({total - len(lines)} more of {total} entries are not shown.)")
    return Summary(abstract, opening + "\n".join(lines))


def _abstract(about: str, children: list[Child]) -> str:
    by_weight = sorted(
        children, key=lambda child: (child.name.startswith("."), not child.is_dir, -child.size.bit_length())
    )
    names = [shorten(_label(child), 60) for child in by_weight]
    if len(children) == 1 and not about:
        return shorten(f"{names[0]}: {children[0].abstract}".removesuffix(": "), MAX_ABSTRACT)
    return listing(f"{as_sentence(about)} Contains".lstrip(), names) or about


def _introduction(children: list[Child]) -> str:
    """Borrow the abstract of the file that speaks for the directory, if there is one."""
    for stem in _INTRODUCTIONS:
        for child in children:
            if child.is_dir or child.name.lower().partition(".")[0] != stem:
                continue
            if child.abstract and not _MECHANICAL.match(child.abstract):
                return shorten(
                    child.abstract if stem == "skill" else _APPENDED_LIST.sub("", child.abstract), MAX_ABSTRACT
                )
    return ""


def _topics(name: str, children: list[Child]) -> str:
    """Name the words that several children share, apart from the directory's own name."""
    counts: Counter[str] = Counter()
    for child in children:
        words = _WORD.findall(f"{child.name.rpartition('.')[0] or child.name} {child.abstract}")
        counts.update({word.lower() for word in words if 3 <= len(word) <= 24} - _STOP_WORDS - {name.lower()})
    shared = sorted((word for word in counts if counts[word] > 1), key=lambda word: (-counts[word], word))
    distinct = [word for word in shared if not (word.endswith("s") and counts[word[:-1]] > 1)]
    # In alphabetical order, so that a small change in the counts leaves the text as it was.
    return listing("Topics:", sorted(distinct[:_MAX_TOPICS])) if len(distinct) > 1 else ""


def _label(child: Child) -> str:
    name = child.name.replace("\n", "\\n")
    return f"{name}/" if child.is_dir else name


def _lines(children: list[Child], room: int) -> list[str]:
    """Give each child a line, shortening all the abstracts alike before leaving any child out."""
    for width in _ABSTRACT_WIDTHS:
        if width * len(children) > 4 * room and width not in (MAX_ABSTRACT, 0):
            continue
        lines = [_line(child, width) for child in children]
        if sum(len(line) + 1 for line in lines) <= room:
            return lines

    shown = []
    for child in children:
        line = _line(child, 60)
        room -= len(line) + 1
        if room < 0:
            break
        shown.append(line)
    return shown


def _line(child: Child, width: int) -> str:
    if width and child.abstract:
        return f"- {_label(child)}: {shorten(child.abstract, width)}"
    return f"- {_label(child)}"
