"""Tools that change the store."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from knarr import checks
from knarr.cli.wording import one_line
from knarr.errors import Invalid, JobsFailed, Timeout, Unsupported
from knarr.mcp import editing, wording
from knarr.mcp.table import ADDS, FETCHES, OVERWRITES, Caller, tool
from knarr.results import Written
from knarr.uri import Uri

WAIT_SECONDS = 50  # hosts give up on a tool after a minute
MOST_MESSAGES = 1000
_PRIVATE_SKILLS, _SHARED_SKILLS = "viking://~/skills", "viking://agent/skills"


class Message(msgspec.Struct, forbid_unknown_fields=True):
    role: Literal["user", "assistant"]
    content: str


@tool(ADDS)
def remember(caller: Caller, messages: Sequence[Message], peer: str = "") -> str:
    """Keep a preference, decision or fact for later conversations. Use role user only for the user's own words.
    peer limits it to a project."""
    checks.number("The number of messages", len(messages), 1, MOST_MESSAGES)
    said = [{"role": each.role, "text": checks.text("A message's content", each.content)} for each in messages]
    # Messages are found verbatim, so nothing depends on what the commit makes of them.
    session = caller.db.session(peer=peer or None)
    try:
        session.add_many(said)
    except Invalid:
        caller.db.rm(session.uri, recursive=True)
        raise
    session.commit()
    return f"Remembered in {wording.address(session.uri)}"


@tool(OVERWRITES)
def write(
    caller: Caller, uri: str, content: str, mode: Literal["replace", "append", "create"] = "replace", wait: bool = False
) -> str:
    """Write a text file, under viking://resources (shared) or viking://~/resources (private)."""
    return _stored(caller, caller.db.write(uri, content, mode), wait)


@tool(OVERWRITES)
def edit(
    caller: Caller,
    uri: str,
    old_string: str,
    new_string: str,
    replace_all: bool = False,
    if_version: int = 0,
    wait: bool = False,
) -> str:
    """Replace exact text in a file. Give the version that read showed as if_version."""
    written = editing.replace(caller.db, uri, old_string, new_string, replace_all, if_version or None)
    return _stored(caller, written, wait)


@tool(FETCHES)
def add_resource(
    caller: Caller,
    path: str = "",
    to: str = "",
    watch_interval: float = 0,
    processing_mode: Literal["semantic_and_vectors", "vectors_only"] = "semantic_and_vectors",
    temp_file_id: str = "",
    source_name: str = "",
) -> str:
    """Import a URL, git repository or (not over HTTP) local path. Adding it again syncs, as does watch_interval
    (minutes). temp_file_id and source_name are for an upload."""
    if bool(path) == bool(temp_file_id):
        raise Invalid("Give either path or temp_file_id.")
    if (watch_interval and temp_file_id) or (source_name and path):
        raise Invalid("watch_interval goes with path, and source_name with temp_file_id.")
    options: dict[str, Any] = {"vectors_only": processing_mode == "vectors_only" or None, **_limits(caller)}
    if watch_interval:
        watch = caller.db.watch(path, to or None, every=60 * watch_interval, **options)
        return f"Added {wording.address(watch.uri)}, which is synced every {watch_interval:g} minutes."
    if path:
        added = caller.db.add(path, to or None, **options)
    elif caller.add_upload:
        added = caller.add_upload(temp_file_id, source_name or None, to or None, **options)
    else:
        raise Unsupported("temp_file_id works only at a server's /mcp. Here, give the file's path.")
    counts = f"{added.new:,} new, {added.changed:,} changed, {added.unchanged:,} unchanged, {added.removed:,} removed"
    return wording.report(
        [
            f"Added {wording.address(added.uri)} ({counts})",
            *(f"Removed {wording.address(uri)}" for uri in added.removed_uris),
            *wording.skipped("Left out", added.skipped),
            *wording.skipped("Kept but could not read", added.unread),
        ]
    )


@tool(FETCHES)
def add_skill(
    caller: Caller,
    data: str = "",
    path: str = "",
    skills: Sequence[str] = (),
    target_uri: str = "",
    list_only: bool = False,
    replace: bool = False,
) -> str:
    """Install skills from SKILL.md text (data) or a path as in add_resource. target_uri viking://agent/skills shares
    them."""
    if bool(path) == bool(data):
        raise Invalid("Give either path or data.")
    shared = bool(target_uri) and _is_shared(caller, target_uri)
    source = {"source": path or None, "data": data or None, **_limits(caller)}
    if list_only:
        if skills or replace or target_uri:
            raise Invalid("list_only installs nothing, so it takes only path or data.")
        offers = caller.db.validate_skill(**source)
        lines = [f"{o.name or o.path}: {o.errors[0].message if o.errors else o.description}" for o in offers]
        return wording.report([one_line(line) for line in lines])
    added = caller.db.add_skill(**source, shared=shared, only=list(skills), replace=replace)
    installed = [f"Installed {wording.address(skill.uri)}" for skill in added.skills]
    return wording.report(installed + wording.skipped("Left out", added.skipped))


@tool(OVERWRITES)
def forget(caller: Caller, uri: str, recursive: bool = False) -> str:
    """Remove a memory, file, session or directory. Only when the user asks, or it is wrong."""
    entry = caller.db.stat(uri)
    if entry.kind == "memory" and not entry.is_dir and not Uri.stored(entry.uri).session:
        caller.db.forget(uri)  # which also keeps it from being learnt again
    else:
        caller.db.rm(uri, recursive=recursive)
    return f"Removed {wording.address(entry.uri)}"


def _stored(caller: Caller, written: Written, wait: bool) -> str:
    done = f"Stored {wording.address(written.uri)} (version {written.version})"
    if wait:
        try:
            caller.db.wait(WAIT_SECONDS)
        except (Timeout, JobsFailed) as error:
            raise type(error)(f"{done}, so do not write it again. {error}") from None
    return done


def _limits(caller: Caller) -> dict[str, Any]:
    """A remote caller can name no local path and no private address."""
    return {"remote_caller": True} if caller.is_remote else {}


def _is_shared(caller: Caller, target_uri: str) -> bool:
    target = caller.db.stat(target_uri).uri
    if target not in (_SHARED_SKILLS, caller.db.stat(_PRIVATE_SKILLS).uri):
        raise Invalid(f"target_uri must be {_PRIVATE_SKILLS} or {_SHARED_SKILLS}.")
    return target == _SHARED_SKILLS
