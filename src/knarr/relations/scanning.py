"""Finds the links and imports in a file's text, and spells each as a path."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from knarr.parse import Document
from knarr.parse.leads import without_markup
from knarr.relations import paths
from knarr.uri import SCHEME

CAPTION_REACH = 300  # characters on either side of an image

_FENCED = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+).*?(?:^[ \t]*+\1|\Z)", re.DOTALL | re.MULTILINE)
_TARGET = r"(?:<(?P<bracketed>[^<>\n]{1,500})>|(?P<path>(?:[^\s()]|\([^\s()]{0,100}\)){1,500}+))"
_LINK = re.compile(
    r"`[^`\n]{1,300}+`"  # code is matched so that it is passed over
    rf"|(?:\[(?P<label>[^\[\]]{{0,500}}+))?\]\( ?{_TARGET}[^()\n]{{0,300}}+\)"
)
_DEFINITION = re.compile(rf"^ {{0,3}}\[(?P<label>[^\[\]^]{{1,200}}+)\]:[ \t]*+{_TARGET}", re.MULTILINE)
_IMAGE_BY_LABEL = re.compile(r"!\[([^\[\]]{0,500}+)\](?:\[([^\[\]]{0,200}+)\])?(?!\()")
_IMAGE_TAG = re.compile(r"<img\s[^<>]{1,1000}+>")
_ATTRIBUTE = re.compile(r"\b(src|alt)=([\"'])(.*?)\2")
_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_BREAK = re.compile(r"(?<=[.!?])\s|(?<=[。！？])|\n\s*\n|\n(?=[ \t]*(?:[-*+#|]|\d+\.))")

_PYTHON = re.compile(
    r"^[ \t]*+(?:from +(\.*+)([\w.]*+) +import\b *+(\([^()]{0,4000}+\)|[^\n#;]*)|import +([^\n#;]+))", re.MULTILINE
)
_PYTHON_NAME = re.compile(r"#.*|\bas +\w+|([\w.]+)")
_SCRIPT = re.compile(r"\b(?:from|import|require)[\s(]{0,8}+[\"'](\.\.?(?:/[^\"'\n]{0,500})?)[\"']")
_RUST_MODULE = re.compile(r"^(?:pub\S* )?mod (\w+);", re.MULTILINE)


class Reference(NamedTuple):
    style: str
    path: str
    caption: str = ""


def scan(style: str, document: Document) -> Iterator[Reference]:
    if style == "link":
        return _in_markdown(document.text)
    return (Reference(style, path) for path in _imports(style, document))


def _in_markdown(text: str) -> Iterator[Reference]:
    if "](" not in text and "]:" not in text and "<img" not in text:
        return
    text = _FENCED.sub("", text)
    found = [(link["bracketed"] or link["path"], link["label"], link) for link in _LINK.finditer(text)]
    defined = {each["label"].lower(): each["bracketed"] or each["path"] for each in _DEFINITION.finditer(text)}
    found += [(defined.get((use[2] or use[1]).lower()), use[1], use) for use in _IMAGE_BY_LABEL.finditer(text)]
    for tag in _IMAGE_TAG.finditer(text):
        attributes = {name: value for name, _, value in _ATTRIBUTE.findall(tag[0])}
        found.append((attributes.get("src"), attributes.get("alt"), tag))

    for target, label, match in found:
        if path := _local_path(target or ""):
            is_image = paths.is_image(path)
            yield Reference("image", path, _caption(label or "", match)) if is_image else Reference("link", path)
    for path in filter(None, map(_local_path, defined.values())):
        yield Reference("image" if paths.is_image(path) else "link", path)


def _local_path(target: str) -> str:
    path = unquote(re.split("[#?]", target, maxsplit=1)[0])
    if not path.isprintable() or (_HAS_SCHEME.match(path) and not path.startswith(SCHEME)):
        return ""
    if path.startswith("/"):
        return path.strip("/")
    return path if not path or paths.is_exact(path) else f"./{path}"


def _caption(label: str, match: re.Match[str]) -> str:
    """The alt text and the sentence around it. An image on its own borrows the sentence before it."""
    text = match.string
    before = text[max(match.start() - CAPTION_REACH, 0) : match.start()].removesuffix("!")
    after = text[match.end() : match.end() + CAPTION_REACH]
    *earlier, opening = map(without_markup, _BREAK.split(before))
    sentence = f"{opening} {without_markup(_BREAK.split(after)[0])}"
    if not any(map(str.isalpha, sentence)):
        sentence = next(filter(None, reversed(earlier)), "")
    return "\n".join(filter(None, (without_markup(label), sentence.strip(" #"))))


def _imports(style: str, document: Document) -> Iterator[str]:
    match style:
        case "python":
            yield from _python_imports(document.text)
        case "script":
            # TypeScript names a module by the file that it will be compiled to.
            for path in _SCRIPT.findall(document.text):
                yield re.sub(r"\.[cm]?jsx?$", "", path) if "/" in path else f"{path}/"
        case "java":
            yield from (name.replace(".", "/") for name in document.imports if not name.startswith("java."))
        case "rust":
            yield from _RUST_MODULE.findall(document.text)
            for start, *names in (name.split("::") for name in document.imports):
                if start in ("crate", "super"):  # the last name may be a module's, or that of something in one
                    yield from filter(None, ("/".join(names), "/".join(names[:-1])))
        case _:
            yield from document.imports


def _python_imports(text: str) -> Iterator[str]:
    for dots, package, members, modules in _PYTHON.findall(text):
        names = [name for name in _PYTHON_NAME.findall(members or modules) if name]
        if not modules:  # a member may be a module too, unless it is spelled as a class or a constant
            names = [package, *(f"{package}.{name}".lstrip(".") for name in names if not name[0].isupper())]
        start = "../" * (len(dots) - 1) or "./" * len(dots)
        for name in names:
            if start or name.partition(".")[0] not in sys.stdlib_module_names:
                yield start + name.replace(".", "/")
