"""The values that the methods for skills return."""

from dataclasses import dataclass

from knarr.results import Skipped


@dataclass(frozen=True, slots=True)
class Skill:
    """Its three layers are `description`, `instructions` and `files`, which are paths below `uri`."""

    name: str
    uri: str
    shared: bool
    description: str
    instructions: str
    files: tuple[str, ...]
    tags: tuple[str, ...]
    allowed_tools: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SkillsAdded:
    """`skipped` names the skills, and the files of installed skills, that were left out."""

    skills: tuple[Skill, ...]
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True, slots=True)
class SkillHit:
    """`uri` and `text` are of the file and the passage that matched best."""

    skill: Skill
    score: float
    uri: str
    text: str


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    field: str
    message: str


@dataclass(frozen=True, slots=True)
class Validation:
    """What a SKILL.md says, as far as it can be read, and the rules that it breaks. `path` is within its source."""

    valid: bool
    errors: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    path: str = ""
    name: str = ""
    description: str = ""
    instructions: str = ""
    tags: tuple[str, ...] = ()
    allowed_tools: tuple[str, ...] = ()
