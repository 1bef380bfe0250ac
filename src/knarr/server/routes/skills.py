"""Installing, finding and removing skills."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal

from knarr.errors import Invalid
from knarr.server import tasks, uploads
from knarr.server.protocol import Body, Json, Limit, Options, about, address, caller, drain, unsupported
from knarr.server.routing import Call, Parameters, route
from knarr.skills.results import Skill, SkillsAdded

MANIFEST = "SKILL.md"
SHARED = "viking://agent/skills"


class Shelf(Parameters, kw_only=True):
    target_uri: str | None = None


class Offering(Body, kw_only=True):
    data: str | Json | None = None
    temp_file_id: str | None = None
    target_uri: str | None = None
    wait: bool = False
    timeout: float | None = None
    source_metadata: Json | None = None  # the client's note of where it got the skill, which its task keeps


class Installing(Offering):
    skills: list[str] | None = None
    list_only: bool = False


class Updating(Offering):
    from_source: bool = False


class SkillListing(Shelf):
    node_limit: Limit = 1000


class Opening(Options):
    unsupported: ClassVar = {"include_source": "", "include_integrity": "content_sha256 is that of the SKILL.md."}

    target_uri: str | None = None
    include_content: bool | None = None
    include_files: bool = True
    level: Literal[0, 1, 2] | None = None
    include_integrity: bool = False
    include_source: bool = False


class SkillFinding(Body):
    unsupported: ClassVar = {"level": "A skill is found by all its text."}

    query: str
    limit: int = 10
    score_threshold: float | None = None
    target_uri: str | None = None
    level: Any = None


class Validating(Shelf):
    data: str | Json
    strict: bool = False
    source_path: str | None = None  # only repeated in the result, and never read
    skill_dir_name: str | None = None


@route("POST", "skills", waits=True)
@about("skill")
def add_skill(call: Call, given: Installing) -> Json:
    """Install a skill from its text, or all those of an upload. One of the same name is replaced."""
    shared = bool(_is_shared(call, given.target_uri))
    with _source(call, given) as source:
        if given.list_only:
            offered = call.db.validate_skill(**source)
            skills = [{"name": each.name, "description": each.description, "path": each.path} for each in offered]
            return {"skills": skills, "total": len(skills)}
        only = [name for name in given.skills or () if name != "*"]
        added = call.db.add_skill(**source, shared=shared, only=only, replace=True)
    results = _installed(call, given, added)
    whole = results[0] if len(results) == 1 else {"installed": results, "total": len(results)}
    return whole | {"skipped": added.skipped}


@route("PUT", "skills/{name}", waits=True)
@about("skill")
def update_skill(call: Call, given: Updating) -> Json:
    """Renew a skill from its text, from an upload, or from the URL that it came from."""
    if given.from_source == bool(given.data or given.temp_file_id):
        raise Invalid("Give one of data, temp_file_id and from_source.")
    with _source(call, given) as source:
        added = call.db.update_skill(call.path["name"], **source, shared=_is_shared(call, given.target_uri))
    return _installed(call, given, added)[0] | {"action": "update", "skipped": added.skipped}


@route("GET", "skills")
def list_skills(call: Call, given: SkillListing) -> Json:
    """Your skills, and then the account's."""
    shared = _is_shared(call, given.target_uri)
    return _listing(call, shared, [_shown(skill) for skill in call.db.skills(shared=shared)[: given.node_limit]])


@route("GET", "skills/{name}")
@about("skill")
def get_skill(call: Call, given: Opening) -> Json:
    """One skill, with its text and its files."""
    skill = call.db.skill(call.path["name"], shared=_is_shared(call, given.target_uri))
    result = _shown(skill)
    if given.level in (None, 0):
        result["abstract"] = call.db.abstract(skill.uri)
    if given.level in (None, 1):
        result["overview"] = call.db.overview(skill.uri)
    if given.level in (None, 2) if given.include_content is None else given.include_content:
        content = call.db.read(result["skill_md_uri"])
        result |= {"content": content, "content_sha256": hashlib.sha256(content.encode()).hexdigest()}
    if given.include_files:
        result["files"] = []
        for entry in call.db.tree(skill.uri):
            path = entry.uri.removeprefix(f"{skill.uri}/")
            kind = "directory" if entry.is_dir else "definition" if path == MANIFEST else "auxiliary"
            file = {"name": entry.name, "uri": entry.uri, "path": path, "is_dir": entry.is_dir, "kind": kind}
            result["files"].append(file)
    return result


@route("DELETE", "skills/{name}")
@about("skill")
def delete_skill(call: Call, given: Shelf) -> Json:
    """Remove a skill. A shared one goes only when `target_uri` says so."""
    skill = call.db.remove_skill(call.path["name"], shared=bool(_is_shared(call, given.target_uri)))
    names = {"name": skill.name, "uri": skill.uri, "root_uri": skill.uri}
    return names | {"estimated_deleted_count": len(skill.files), "privacy_deleted": False}


@route("POST", "skills/find")
def find_skills(call: Call, given: SkillFinding) -> Json:
    """The best skills for a task in plain words."""
    shared = _is_shared(call, given.target_uri)
    hits = call.db.find_skills(given.query, given.limit, shared=shared, min_score=given.score_threshold or 0.0)
    found = [
        _shown(hit.skill)
        | {"uri": hit.uri, "score": hit.score, "match_reason": hit.text, "level": 2, "abstract": hit.skill.description}
        for hit in hits
    ]
    return _listing(call, shared, found)


@route("POST", "skills/validate")
def validate_skill(call: Call, given: Validating) -> Json:
    """Check a skill, and install nothing. A skill that is not valid is a result, and no error."""
    from knarr.skills import definitions, manifest

    text = definitions.as_text(given.data).encode()
    said = manifest.validate(text, folder=given.skill_dir_name or "", strict=given.strict)
    result = {name: getattr(said, name) for name in ("valid", "errors", "warnings")}
    result |= {"strict": given.strict, "source_path": given.source_path or ""}
    if said.name or said.description:
        result |= {name: getattr(said, name) for name in ("name", "description", "tags", "allowed_tools")}
        result |= {"body_lines": len(said.instructions.splitlines()), "skill_dir_name": given.skill_dir_name or ""}
    return result


@contextmanager
def _source(call: Call, given: Offering) -> Iterator[Json]:
    """The arguments that name the skill's source. The only path among them is that of the caller's own upload."""
    if not given.temp_file_id:
        yield {"data": given.data, "remote_caller": True}
        return
    with uploads.opened(call.engine, caller(call), given.temp_file_id, None) as path:
        yield {"source": path, "data": given.data}


def _is_shared(call: Call, target_uri: str | None) -> bool | None:
    if not target_uri:
        return None
    shelf = str(address(call, target_uri))
    if shelf not in _shelves(call, None):
        raise unsupported(f"skills in {shelf}", f"They are in viking://~/skills or {SHARED}.")
    return shelf == SHARED


def _shelves(call: Call, shared: bool | None) -> list[str]:
    from knarr.skills.library import shelves

    return list(map(str, shelves(caller(call), shared)))


def _listing(call: Call, shared: bool | None, skills: list[Json]) -> Json:
    return {"root_uris": _shelves(call, shared), "skills": skills, "total": len(skills)}


def _shown(skill: Skill) -> Json:
    return {
        "type": "skill",
        "name": skill.name,
        "uri": skill.uri,
        "root_uri": skill.uri,
        "skill_md_uri": f"{skill.uri}/{MANIFEST}",
        "description": skill.description,
        "tags": skill.tags,
        "allowed_tools": skill.allowed_tools,
    }


def _installed(call: Call, given: Offering, added: SkillsAdded) -> list[Json]:
    waited = {"queue_status": drain(call, timeout=given.timeout)} if given.wait else {}
    results = []
    for skill in added.skills:
        names = {"name": skill.name, "uri": skill.uri, "root_uri": skill.uri}
        result = {"status": "success", **names, "auxiliary_files": len(skill.files) - 1}
        task = tasks.record(call, "add_skill", skill.uri, result | {"source_metadata": given.source_metadata})
        results.append(result | waited | {"task_id": task})
    return results
