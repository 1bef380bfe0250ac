"""Which files a link or an import may mean, and the keys by which a file that arrives later finds it."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from knarr.uri import SCHEME, Uri


class Style(NamedTuple):
    """How one language spells the path of a file."""

    suffixes: tuple[str, ...]  # of the files that are written in it
    endings: tuple[str, ...]  # what may complete a path, likeliest first
    roots: tuple[str, ...] = ()  # where a path that is not relative may start, in any folder above the file


_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte")
STYLES = {
    "link": Style((".md", ".markdown", ".mdx"), ("", ".md", "/README.md", "/index.md"), ("",)),
    "image": Style((), ("",), ("", "public/", "static/")),
    "python": Style((".py", ".pyi"), (".py", "/__init__.py", ".pyi"), ("", "src/")),
    "script": Style(_SCRIPTS, ("", *_SCRIPTS, *(f"/index{suffix}" for suffix in _SCRIPTS[:4]))),
    "c": Style((".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh"), ("",), ("", "include/", "src/")),
    "java": Style((".java",), (".java",), ("", "main/java/")),
    "ruby": Style((".rb",), (".rb", ""), ("", "lib/")),
    "rust": Style((".rs",), (".rs", "/mod.rs"), ("",)),
}
_STYLE_BY_SUFFIX = {suffix: name for name, style in STYLES.items() for suffix in style.suffixes}
_ENDINGS = {ending for style in STYLES.values() for ending in style.endings}
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".bmp", ".tif", ".tiff", ".heic", ".avif", ".ico")
_MOST_NAMES = 10  # in a path that is not relative


def style_of(name: str) -> str | None:
    return _STYLE_BY_SUFFIX.get(posixpath.splitext(name)[1].lower())


def is_image(name: str) -> bool:
    return name.lower().endswith(_IMAGES)


def is_exact(path: str) -> bool:
    """Whether the path says where it starts. The others are looked for from each folder above the file."""
    return path.startswith(("./", "../", SCHEME))


def candidates(file: Uri, style: str, path: str) -> list[str]:
    """The addresses that `path` may mean in `file`, likeliest first."""
    _, endings, roots = STYLES[style]
    if is_exact(path):
        stems = [_joined(file, path)]
    else:
        folders = _folders_above(file)
        stems = [folder + root + path for folder in folders for root in roots]
        if f"{path}/".startswith(f"{_name(folders[-1])}/"):  # a package that was added by itself
            stems.append(_outside(folders[-1]) + path)
    return [stem + ending for stem in stems for ending in endings]


def wanted_key(file: Uri, path: str) -> str:
    # With the path first, all who want it from below one folder are one range of an index.
    return _joined(file, path) if is_exact(path) else f"{path}\n{file}"


def exact_keys(file: str) -> list[str]:
    """The keys of the exact paths that may mean this file."""
    return [file.removesuffix(ending) for ending in _ENDINGS if file.endswith(ending)]


def key_ranges(file: Uri) -> Iterator[tuple[str, str]]:
    """The ranges that hold the keys of the other paths that may mean it."""
    name = "image" if is_image(file.name) else style_of(file.name)
    if name is None:
        return
    _, endings, roots = STYLES[name]
    stems = [str(file).removesuffix(ending) for ending in endings if str(file).endswith(ending)]
    folders = _folders_above(file)
    starts = [(folder + root, folder) for folder in folders[:_MOST_NAMES] for root in roots]
    for start, folder in [*starts, (_outside(folders[-1]), folders[-1])]:
        for path in (stem.removeprefix(start) for stem in stems if stem.startswith(start)):
            yield f"{path}\n{folder}", f"{path}\n{folder[:-1]}0"  # "0" is the character after "/"


def _name(folder: str) -> str:
    return folder[:-1].rpartition("/")[2]


def _outside(folder: str) -> str:
    return folder.removesuffix(f"{_name(folder)}/")


def _joined(file: Uri, path: str) -> str:
    whole = path if path.startswith(SCHEME) else file.parent.prefix + path
    return SCHEME + posixpath.normpath(whole.removeprefix(SCHEME))


def _folders_above(file: Uri) -> list[str]:
    """Nearest first, up to the top folder that a user named, so that one project's imports never reach another's."""
    top = 4 if file.owner else 3 if file.kind == "skill" else 2
    nearest = len(file.parts) - 1
    return [Uri(file.parts[:depth]).prefix for depth in range(nearest, min(top, nearest) - 1, -1)]
