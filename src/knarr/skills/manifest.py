"""Reads a SKILL.md and checks it against the Agent Skills format.

An error is what leaves a skill without a usable name or description. The format's other rules give warnings, because
skills that break them are common and work.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from knarr.parse.decoding import decode
from knarr.skills.results import Finding, Validation

FILE_NAME = "SKILL.md"
MAX_FRONT_MATTER = 64_000
MAX_NAME = 64
MAX_DESCRIPTION = 1024
MAX_COMPATIBILITY = 500
MAX_BODY_LINES = 500
FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools", "tags")

_PARTS = re.compile(r"\s*+---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_VALUE_WITH_COLON = re.compile(r"^([\w-]+): ++(?![\"'\[{|>])(?=.*:(?: |$))(.*)", re.MULTILINE)
_USABLE_NAME = re.compile(r"\w[\w .-]*(?<![ .])")
_PROPER_NAME = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_TOOL = re.compile(r"[^\s,(]+(?:\([^()]*\))?")  # such as "Read" or "Bash(git add:*)"


def validate(content: bytes, *, path: str = "", folder: str = "", strict: bool = False) -> Validation:
    """`folder` is the name of the skill's folder, if it has one. With `strict`, warnings count against it too."""
    parts = _PARTS.match(decode(content) or "")
    if parts is None:
        return _unreadable(path, "front-matter", "It must begin with a name and a description between lines of ---.")
    if len(parts[1]) > MAX_FRONT_MATTER:
        return _unreadable(path, "front-matter", f"Its front matter is over {MAX_FRONT_MATTER:,} characters.")
    quoted = _VALUE_WITH_COLON.sub(lambda line: f"{line[1]}: {json.dumps(line[2], ensure_ascii=False)}", parts[1])
    fields, problem = _fields(parts[1])
    if problem:
        fields, still = _fields(quoted)
        if still:
            return _unreadable(path, "yaml", problem)

    name, description, body = _text(fields.get("name")), _text(fields.get("description")), parts[2].strip()
    errors = tuple(_errors(name, description))
    warnings = tuple(_warnings(fields, name, description, body, folder))
    if problem:
        warnings += (Finding("yaml", "", "A value that holds a colon should be in quotes."),)
    tags = _listed(fields.get("tags"), re.compile(r"[^,]+"))
    tools = _listed(fields.get("allowed-tools"), _TOOL)
    valid = not errors and not (strict and warnings)
    return Validation(valid, errors, warnings, path, name, description, body, tags, tools)


def _fields(front_matter: str) -> tuple[dict[str, Any], str]:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader)  # it builds only text, lists and mappings
    except (yaml.YAMLError, RecursionError) as error:
        return {}, f"Its front matter is not YAML: {' '.join(str(error).split())}"
    return (fields, "") if isinstance(fields, dict) else ({}, "Its front matter must be lines of `field: value`.")


def _errors(name: str, description: str) -> Iterator[Finding]:
    if not name:
        yield Finding("name-required", "name", "It needs a name.")
    elif len(name) > MAX_NAME:
        yield Finding("name-length", "name", f"Its name is over {MAX_NAME} characters.")
    elif not _USABLE_NAME.fullmatch(name):
        yield Finding("name-characters", "name", f"Its name {name!r} cannot name a folder. Use letters, digits and -.")
    if not description:
        yield Finding("description-required", "description", "It needs a description that says when to use it.")


def _warnings(fields: dict[str, Any], name: str, description: str, body: str, folder: str) -> Iterator[Finding]:
    if name and (name != name.lower() or not _PROPER_NAME.fullmatch(name)):
        yield Finding("name-format", "name", "Its name should be small letters and digits, joined by single hyphens.")
    if name and folder and name != folder:
        yield Finding("name-matches-folder", "name", f"Its name is {name!r}, but its folder's is {folder!r}.")
    if len(description) > MAX_DESCRIPTION:
        yield Finding("description-length", "description", f"Its description is over {MAX_DESCRIPTION:,} characters.")
    if len(_text(fields.get("compatibility"))) > MAX_COMPATIBILITY:
        yield Finding("compatibility-length", "compatibility", f"It is over {MAX_COMPATIBILITY} characters.")
    metadata = fields.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str) for value in metadata.values()):
        yield Finding("metadata-format", "metadata", "Its metadata should map names to text.")
    for field in fields:
        if field not in FIELDS:
            yield Finding("unknown-field", field, f"The format has no field {field!r}. It can go under metadata.")
    if not body:
        yield Finding("body-empty", "", "It has no instructions.")
    elif body.count("\n") >= MAX_BODY_LINES:
        yield Finding("body-length", "", f"Its instructions are over {MAX_BODY_LINES} lines. Move some to other files.")


def _unreadable(path: str, rule: str, message: str) -> Validation:
    return Validation(False, (Finding(rule, "", message),), (), path)


def _text(value: object) -> str:
    # YAML's escapes can spell half of a surrogate pair, which cannot be stored.
    return " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""


def _listed(value: object, item: re.Pattern[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(_text, value if isinstance(value, list) else item.findall(_text(value)))))
