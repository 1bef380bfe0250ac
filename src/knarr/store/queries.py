"""Loads the named statements of the .sql files.

They are portable SQL with two shorthands: `VISIBLE(table)` is the access rule, and `IN (:name)` takes a list.
"""

import re
from functools import cache
from pathlib import Path

from knarr.store.access import VISIBLE, VISIBLE_WITH_GRANTS

_FOLDER = Path(__file__).parent


def statement(name: str, with_grants: bool = False) -> str:
    """The statement `nodes.children` is the one named `children` in `sql/nodes.sql`."""
    file, _, short_name = name.partition(".")
    return _statements(file, VISIBLE_WITH_GRANTS if with_grants else VISIBLE)[short_name]


def migrations() -> list[Path]:
    """The steps from an empty database to the current format. A format's version is its number of steps."""
    return sorted((_FOLDER / "migrations").glob("*.sql"))


@cache
def _statements(file: str, visible: str) -> dict[str, str]:
    text = (_FOLDER / "sql" / f"{file}.sql").read_text("utf-8")
    text = re.sub(r"VISIBLE\((\w+)\)", lambda found: visible.format(found[1]), text)
    _, *named = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(named[::2], named[1::2], strict=True))
