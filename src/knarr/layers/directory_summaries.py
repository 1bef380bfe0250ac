"""Say what a directory is about, and which child to open for what."""

from collections.abc import Sequence

from knarr.layers.subjects import subject
from knarr.layers.summary import MAX_ABSTRACT, MAX_OVERVIEW, Child, Summary, as_sentence, listing
from knarr.parse.leads import shorten

_ABSTRACT_WIDTHS = (MAX_ABSTRACT, 200, 160, 130, 100, 80, 60, 40, 0)
_NOTICE_ROOM = 60


def summarise_directory(name: str, children: Sequence[Child], total: int, purpose: str | None = None) -> Summary:
    """Summarise a directory of `total` entries from `children`, which may be a sample and in any order.

    A fixed directory has a `purpose`, which says more than its children can.
    """
    if not children:
        description = "No entries are shown." if total else "Empty folder."
        return Summary(description, f"{purpose}\n\n{description}" if purpose else description)

    ordered = sorted(children, key=lambda child: (not child.is_dir, child.name))
    by_weight = sorted(ordered, key=_weight)
    about = purpose or subject(name, by_weight)
    abstract = _abstract(about, by_weight)
    opening = f"{about}\n\n" if about else ""
    lines = _lines(ordered, MAX_OVERVIEW - len(opening) - _NOTICE_ROOM)
    if total > len(lines):
        lines.append(f"({total - len(lines)} more of {total} entries are not shown.)")
    return Summary(abstract, opening + "\n".join(lines))


def _abstract(about: str, children: list[Child]) -> str:
    names = [shorten(_label(child), 60) for child in children]
    if len(children) == 1 and not about:
        return shorten(f"{names[0]}: {children[0].abstract}".removesuffix(": "), MAX_ABSTRACT)
    return listing(f"{as_sentence(about)} Contains".lstrip(), names) or about


def _weight(child: Child) -> tuple[bool, bool, int]:
    """Sizes count by their order of magnitude, so that a small edit leaves the order as it was."""
    is_incidental = child.name.startswith(".") or child.name.endswith((".lock", "-lock.json"))
    return is_incidental, not child.is_dir, -child.size.bit_length()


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
