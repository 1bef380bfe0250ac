"""Say what a directory is about, from the names and abstracts of its children."""

import re
from collections import Counter

from knarr.layers.summary import MAX_ABSTRACT, Child, listing
from knarr.parse.leads import shorten

_MAX_SUBJECT = 150  # leaves room in an abstract for some of the children's names
_MAX_TOPICS = 6
_INTRODUCTIONS = ("skill", "readme", "index", "__init__", "doc", "mod", "lib")  # best first
# How an abstract begins when it has no words about the file as a whole.
_MECHANICAL = re.compile(
    r"(?:Defines|Imports|Covers|Sets|Empty) |Tests (?!for |of )|"
    r"(?:from|import|export) |\w+ = |[#/<{\[]|\w+ (?:image|template)\b"
)
_APPENDED_LIST = re.compile(r" (?:Defines|Also defines|Imports|Covers|Contains) .*")
_MAIN_DEFINITION = re.compile(r"^(\w+): .* Also defines |(?:^| )Defines (\w+)")
_TEST_FILE = re.compile(r"test_(\w+)\.\w+|(\w+)(?:_test|_spec|\.test|\.spec|Tests?)\.\w+")
_LANGUAGES = {
    "py": "Python", "js": "JavaScript", "jsx": "JavaScript", "ts": "TypeScript", "tsx": "TypeScript", "go": "Go",
    "rs": "Rust", "java": "Java", "c": "C", "cc": "C++", "cpp": "C++", "cs": "C#", "rb": "Ruby", "php": "PHP",
}  # fmt: skip
_PROSE = ("md", "markdown", "rst", "txt")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}(?![a-z])")
_COMMON_WORDS = """
    about after all also and any are based been before being both but can could covers does each empty file files
    following for from get had has have here how includes into its just like make may more most must need new not
    now one only other our out over provides see set should some such than that the their them then there these they
    this those through two use used user uses using very want was way were what when where which while who will with
    without would you your
"""
_STOP_WORDS = frozenset(_COMMON_WORDS.split())


def subject(name: str, children: list[Child]) -> str:
    """Give one sentence or a few, or "" when the children have nothing in common. They come weightiest first."""
    files = [child for child in children if not child.is_dir]
    return _introduction(files) or _tests(files) or _code(files) or _topics(name, files)


def _introduction(files: list[Child]) -> str:
    """Borrow the abstract of the file that speaks for the directory, if there is one."""
    for stem in _INTRODUCTIONS:
        for file in files:
            if file.name.lower().partition(".")[0] == stem and _speaks_for_itself(file):
                return shorten(
                    file.abstract if stem == "skill" else _APPENDED_LIST.sub("", file.abstract), MAX_ABSTRACT
                )
    return ""


def _speaks_for_itself(file: Child) -> bool:
    describes_one_definition = _suffix(file) in _LANGUAGES and re.match(r"\w+: ", file.abstract)
    return bool(file.abstract) and not _MECHANICAL.match(file.abstract) and not describes_one_definition


def _tests(files: list[Child]) -> str:
    matches = [match for file in files if (match := _TEST_FILE.fullmatch(file.name))]
    if len(matches) * 2 < len(files):
        return ""
    return listing("Tests of", [(match[1] or match[2]).replace("_", " ") for match in matches], _MAX_SUBJECT)


def _code(files: list[Child]) -> str:
    """Name the language, and the main definition of each of the largest sources."""
    sources = [file for file in files if _suffix(file) in _LANGUAGES]
    if not sources or len(sources) * 2 < len(files):
        return ""
    language = Counter(_LANGUAGES[_suffix(file)] for file in sources).most_common(1)[0][0]
    matches = filter(None, (_MAIN_DEFINITION.search(file.abstract) for file in sources))
    names = dict.fromkeys(match[1] or match[2] for match in matches)
    return listing(f"{language} code with", list(names), _MAX_SUBJECT) or f"{language} code."


def _topics(name: str, files: list[Child]) -> str:
    """Name the words that several documents share, apart from the directory's own name."""
    counts: Counter[str] = Counter()
    for file in files:
        if _suffix(file) in _PROSE:
            words = _WORD.findall(f"{file.name.rpartition('.')[0]} {file.abstract}")
            counts.update({word.lower() for word in words if 3 <= len(word) <= 24} - _STOP_WORDS - {name.lower()})
    shared = sorted((word for word in counts if counts[word] > 1), key=lambda word: (-counts[word], word))
    distinct = [word for word in shared if not (word.endswith("s") and counts[word[:-1]] > 1)]
    # In alphabetical order, so that a small change in the counts leaves the text as it was.
    return listing("Documents that mention", sorted(distinct[:_MAX_TOPICS])) if len(distinct) > 1 else ""


def _suffix(file: Child) -> str:
    return file.name.rpartition(".")[2].lower()
