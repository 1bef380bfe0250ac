"""Installing and managing skills."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from knarr import checks
from knarr.errors import Invalid
from knarr.facade.base import Facade
from knarr.relations.filters import Filter
from knarr.search.query import MAX_HITS, Query

if TYPE_CHECKING:
    from knarr.skills.results import Skill, SkillHit, SkillsAdded, Validation

Source = str | os.PathLike[str] | Mapping[str, Any]
Data = str | Mapping[str, Any] | None


class Skills(Facade):
    """Where `shared` may be None, that means the user's own skills and then the account's."""

    def add_skill(
        self,
        source: Source | None = None,
        *,
        data: Data = None,
        ref: str | None = None,
        shared: bool = False,
        only: str | Iterable[str] = (),
        replace: bool = False,
        remote_caller: bool = False,
    ) -> "SkillsAdded":
        """Install the skills in a folder, an archive, a git URL, a SKILL.md's text or an MCP tool's definition.

        `data` takes the last two, and never reads a path. `only` picks by name. Adding a source again syncs.
        `ref` and `remote_caller` are as for `add`.
        """
        from knarr.skills import installing, library, offers

        names = [checks.text("A skill's name", name) for name in checks.one_or_many(only)]
        [shelf] = library.shelves(self._who, bool(shared))
        with offers.opened(source, data, ref, self._engine.settings, remote_caller) as offered:
            return installing.add(self._store, self._who, offered, shelf, names, replace)

    def validate_skill(
        self,
        source: Source | None = None,
        *,
        data: Data = None,
        ref: str | None = None,
        strict: bool = False,
        remote_caller: bool = False,
    ) -> "list[Validation]":
        """Check each skill of a source, and install nothing. With `strict`, a warning makes a skill invalid."""
        from knarr.skills import offers

        with offers.opened(source, data, ref, self._engine.settings, remote_caller) as offered:
            return [offer.validate(strict) for offer in offered]

    def skills(self, *, shared: bool | None = None) -> "list[Skill]":
        """The installed skills, by name."""
        from knarr.skills import library

        with self._store.read(self._who) as tx:
            return library.every(tx, shared)

    def skill(self, name: str, *, shared: bool | None = None) -> "Skill":
        from knarr.skills import library

        with self._store.read(self._who) as tx:
            return library.read(tx, library.folder_of(tx, name, shared))

    def find_skills(
        self, task: str, limit: int = 10, *, shared: bool | None = None, min_score: float = 0.0
    ) -> "list[SkillHit]":
        """The best skills for a task in plain words."""
        from knarr.skills import library, matching

        under = self._under(None) if shared is None else library.shelves(self._who, shared)[0]
        asked = Query.checked(task, under, now=None, peer=None, only=Filter(kinds=("skill",)), min_score=min_score)
        return matching.find(self._engine, self._who, asked, checks.number("limit", limit, 1, MAX_HITS))

    def update_skill(
        self,
        name: str,
        source: Source | None = None,
        *,
        data: Data = None,
        ref: str | None = None,
        shared: bool | None = None,
        remote_caller: bool = False,
    ) -> "SkillsAdded":
        """Renew a skill, by default from where it was added. A SKILL.md alone leaves its other files as they are."""
        from knarr.skills import installing, library

        with self._store.read(self._who) as tx:
            folder = library.folder_of(tx, name, shared)
            origin = installing.origin_of(tx, folder)
        if source is None and data is None:
            if origin is None or origin.location.startswith("upload://"):
                raise Invalid(f"There is no record of where you got the skill {name!r}. Give its new source.")
            source, ref = origin.location, ref or origin.ref
        return self.add_skill(
            source, data=data, ref=ref, shared=not folder.owner, only=name, replace=True, remote_caller=remote_caller
        )

    def remove_skill(self, name: str, *, shared: bool = False) -> "Skill":
        """Remove a skill, and return it as it was. A shared one goes only when `shared` says so."""
        from knarr.skills import library
        from knarr.tree import moving

        [shelf] = library.shelves(self._who, bool(shared))
        with self._store.change(self._who, "rm", shelf / checks.text("The skill's name", name)) as tx:
            folder = library.folder_of(tx, name, bool(shared))
            skill = library.read(tx, folder)
            moving.remove(tx, folder)
        return skill
