"""Files and directories as the protocol lists them."""

import hashlib
from collections.abc import Collection

from knarr.results import Entry
from knarr.server.protocol import Json, timestamp, unsupported
from knarr.server.routing import Call
from knarr.tree.reading import LAYER_FILES

FILE_MODE, DIRECTORY_MODE = 0o644, 0o755
EXTRA_FIELDS = ("count", "id", "locked")


def for_agents(entry: Entry) -> Json:
    return {"uri": entry.uri, "size": entry.size, "isDir": entry.is_dir, "modTime": timestamp(entry.updated_at)}


def original(entry: Entry) -> Json:
    return {
        "name": entry.name,
        "size": entry.size,
        "mode": DIRECTORY_MODE if entry.is_dir else FILE_MODE,
        "modTime": timestamp(entry.updated_at, "seconds"),
        "isDir": entry.is_dir,
        "uri": entry.uri,
    }


def check_extras(names: Collection[str] | None) -> None:
    for name in set(names or ()).difference(EXTRA_FIELDS):
        raise unsupported(f"the extra field {name!r}", f"There are {', '.join(EXTRA_FIELDS)}.")


def extras(call: Call, entry: Entry, names: Collection[str], with_tags: bool = False) -> Json:
    fields: Json = {}
    if "locked" in names:
        fields["isLocked"] = False  # nothing ever is: a file can be written while it is indexed
    if "count" in names and entry.is_dir:
        fields["count"] = len(call.db.tree(entry.uri))
    if "id" in names and not entry.is_dir:
        fields["id"] = hashlib.blake2b(entry.uri.encode(), digest_size=16).hexdigest()
    if with_tags:
        fields["tags"] = tags_of(call, entry.uri)
    return fields


def tags_of(call: Call, uri: str) -> list[str]:
    """A directory's hidden files have its tags."""
    folder, _, name = uri.rpartition("/")
    return call.db.tags(folder if name in LAYER_FILES else uri)
