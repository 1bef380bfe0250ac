"""Real prose that every machine has: the standard library's docstrings, as one Markdown page for each module."""

import ast
import random

from benchmarks.speed.corpus import LIBRARY

_PAGE_CHARACTERS = 6000


def pages(count: int) -> dict[str, str]:
    made = {}
    for path in sorted(LIBRARY.glob("[a-z]*.py")):
        kinds = ast.FunctionDef | ast.ClassDef
        definitions = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kinds)]
        sections = [f"## {node.name}\n\n{text}\n\n" for node in definitions if (text := ast.get_docstring(node))]
        if len(sections) >= 3:
            made[f"{path.stem}.md"] = f"# {path.stem}\n\n{''.join(sections)}"[:_PAGE_CHARACTERS]
        if len(made) == count:
            break
    return made


def phrases(of_pages: dict[str, str]) -> list[str]:
    """Every distinct run of eight words, shuffled, so that no query repeats and no cache can answer."""
    words = [word for page in of_pages.values() for word in page.split() if word.isalpha()]
    runs = sorted({" ".join(words[at : at + 8]) for at in range(len(words) - 8)})
    random.Random(0).shuffle(runs)
    return runs
