"""The types of memory. Each declares where its memories go, what tells them apart, and how they merge."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from knarr import checks
from knarr.errors import Invalid

# "update": the later statement replaces the earlier. "append": both stay. Lists with one key are always united.
MERGES = ("update", "append")
MOST_FIELDS = 16
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_PATH_AFTER_NAME = ("/{key}.md", "/{date}-{key}.md", ".md")


@dataclass(frozen=True, slots=True)
class MemoryType:
    name: str
    description: str
    key: str = "the subject that it is about"
    fields: tuple[str, ...] = ()  # what an LLM is asked to fill in, beside the statement
    merge: str = "update"
    path: str = ""  # below `memories/`. Without {key}, all its memories share one file.
    is_general: bool = False  # never about one peer alone

    @property
    def is_shared(self) -> bool:
        return self.path == f"{self.name}.md"

    def file_for(self, key: str, date: str) -> str:
        """For a memory that has a file of its own."""
        return self.path.format(key=key, date=date) if "{key}" in self.path else f"{self.name}/{key}.md"

    @classmethod
    def checked(cls, declared: "MemoryType | Mapping[str, object]") -> "MemoryType":
        import msgspec

        try:
            type = msgspec.convert(msgspec.to_builtins(declared), cls)
        except (msgspec.ValidationError, TypeError, UnicodeError) as error:
            raise Invalid(f"That is not the declaration of a memory type: {error}.") from None
        if isinstance(declared, Mapping) and (unknown := set(declared) - set(cls.__slots__)):
            raise Invalid(f"A memory type has no {min(unknown)!r}. It has {', '.join(cls.__slots__)}.")
        for name in (type.name, *type.fields):
            if not _NAME.fullmatch(name):
                raise Invalid(f"{name!r} cannot name a type or a field. Use up to 40 of a-z, 0-9 and _.")
        checks.text("The description", type.description, longest=300)
        checks.text("The key", type.key, longest=200)
        checks.number("The number of fields", len(type.fields), 0, MOST_FIELDS)
        checks.choice("merge", type.merge, MERGES)
        if type.path:
            checks.choice("path", type.path, [type.name + rest for rest in _PATH_AFTER_NAME])
        return type


BUILT_IN = (
    MemoryType("profile", "Who the user is.", "the attribute, such as home or job", path="profile.md", is_general=True),
    MemoryType("preferences", "The user's standing instructions and tastes.", "the matter that it settles"),
    MemoryType("entities", "Facts about people, projects, systems and things.", "the thing and its attribute"),
    MemoryType("events", "What happened or was decided, and when.", "the event", path="events/{date}-{key}.md"),
    MemoryType("identity", "The name and role that the user gave the assistant.", path="identity.md", is_general=True),
    MemoryType("soul", "The values and tone that the user gave the assistant.", path="soul.md", is_general=True),
    MemoryType("cases", "A problem, and what solved it.", "the problem", ("problem", "solution")),
    MemoryType("trajectories", "The steps that a task took.", "the task", ("steps", "outcome"), "append"),
    MemoryType("experiences", "A lesson for a kind of task.", "the situation", ("situation", "lesson"), "append"),
)
# These come from how tasks went, and not from what was said.
FROM_EXPERIENCE = ("cases", "trajectories", "experiences")
