"""Send the same requests to knarr and to OpenViking, and print the differences that docs/migrating.md does not list.

A difference is another HTTP status or error code, or a field of OpenViking's that knarr lacks or gives another type.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2

from benchmarks.compatibility import servers

ROOT = "viking://resources/harbour"
PLAN = f"{ROOT}/plan.md"
MANUAL = Path(__file__).parents[2] / "docs" / "migrating.md"
# "<name>" stands for the last value of that name in a result.
REQUESTS: list[tuple[str, str, dict[str, Any]]] = [
    ("GET", "system/status", {}),
    ("GET", "observer/system", {}),
    ("POST", "resources/temp_upload", {}),
    ("POST", "resources", {"temp_file_id": "<temp_file_id>", "source_name": "one.md", "wait": True}),
    ("POST", "resources", {"path": "notes.md"}),
    ("POST", "fs/mkdir", {"uri": ROOT}),
    ("POST", "fs/mkdir", {"uri": ROOT}),
    ("POST", "content/write", {"uri": PLAN, "content": "The ferry leaves at noon.\n"}),
    ("POST", "system/wait", {}),
    ("GET", "tasks/<task_id>", {}),
    ("POST", "content/batch-write", {"root_uri": ROOT, "operations": [{"uri": PLAN, "content": "Ferry at noon."}]}),
    ("POST", "content/set_tags", {"uri": PLAN, "tags": ["team=dock"]}),
    ("POST", "content/reindex", {"uri": ROOT}),
    *[("GET", f"fs/{name}", {"uri": ROOT}) for name in ("ls", "tree", "stat", "attrs")],
    ("GET", "fs/ls", {"uri": ROOT, "output": "original"}),
    *[("GET", f"content/{name}", {"uri": PLAN}) for name in ("read", "abstract", "overview")],
    *[("GET", "content/read", {"uri": uri}) for uri in (ROOT, f"{ROOT}/none.md", "plan.md")],
    *[("POST", f"search/{name}", {"query": "ferry", "target_uri": ROOT}) for name in ("find", "search")],
    ("POST", "search/search", {"query": "ferry", "mode": "context"}),
    ("POST", "search/find", {"query": "ferry", "colour": "red"}),
    *[("POST", "search/grep", {"uri": ROOT, "pattern": pattern}) for pattern in ("noon", "[oar")],
    ("POST", "search/glob", {"pattern": "**/*.md"}),
    ("POST", "fs/cp", {"from_uri": PLAN, "to_uri": f"{ROOT}/copy.md"}),
    ("POST", "system/wait", {}),
    ("POST", "fs/mv", {"from_uri": f"{ROOT}/copy.md", "to_uri": f"{ROOT}/moved.md"}),
    ("DELETE", "fs", {"uri": f"{ROOT}/moved.md"}),
    *[("POST", "sessions", {"session_id": "talk"})] * 2,
    ("POST", "sessions/talk/messages", {"role": "user", "content": "Hello."}),
    ("POST", "sessions/talk/messages/batch", {"messages": [{"role": "assistant", "content": "Hi."}]}),
    *[("GET", path, {}) for path in ("sessions", "sessions/talk", "sessions/talk/context", "sessions/none")],
    ("POST", "sessions/talk/commit", {}),
    ("POST", "system/wait", {}),
    *[("GET", path, {}) for path in ("tasks/<task_id>", "sessions/talk/archives/archive_001", "watches")],
    ("POST", "sessions/talk/commit", {}),
    ("DELETE", "sessions/talk", {}),
    ("POST", "skills", {"data": servers.SKILL, "wait": True}),
    *[("GET", path, {}) for path in ("skills", "skills/tides")],
    ("POST", "skills/find", {"query": "tide tables"}),
    ("POST", "skills/validate", {"data": servers.SKILL}),
    ("DELETE", "skills/tides", {}),
]


def replies(url: str) -> Iterator[tuple[int, dict[str, Any]]]:
    seen = {"temp_file_id": "", "task_id": ""}
    with httpx2.Client(base_url=f"{url}/api/v1/", timeout=60, trust_env=False) as http:
        for method, path, given in REQUESTS:
            values = given | ({"temp_file_id": seen["temp_file_id"]} if "temp_file_id" in given else {})
            sent: dict[str, Any] = {"json" if method == "POST" else "params": values}
            if path.endswith("temp_upload"):
                sent = {"files": {"file": ("one.md", b"# One\n\nGulls nest here.\n")}}
            reply = http.request(method, path.replace("<task_id>", seen["task_id"]), **sent)
            body = reply.json()
            if isinstance(result := body.get("result"), dict):
                seen = {name: result.get(name) or last for name, last in seen.items()}
            yield reply.status_code, body


def differences(theirs: Any, ours: Any, path: str = "") -> Iterator[str]:
    if theirs is None or ours is None:
        return
    if _type(theirs) != _type(ours) or (path == ".error.code" and theirs != ours):
        yield path
    elif isinstance(theirs, list) and theirs and ours:
        yield from differences(theirs[0], ours[0], path)
    elif isinstance(theirs, dict) and not path.endswith(".tier_counts"):  # whose keys are data
        for name, value in theirs.items():
            if name in ours:
                yield from differences(value, ours[name], f"{path}.{name}")
            elif value is not None:
                yield f"{path}.{name}"


def _type(value: object) -> type:
    return float if type(value) is int else type(value)


def main() -> int:
    environment = servers.environment_option(__doc__)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with servers.openviking(environment, Path(folder)) as url:
            theirs = list(replies(url))
        with servers.knarr(Path(folder)) as url:
            ours = list(replies(url))
    absent = MANUAL.read_text().partition("## Fields that are absent")[2]
    listed = tuple(f".{name}" for name in re.findall(r"`([\w.]+)`", absent))
    unlisted = 0
    for (method, path, given), (status, body), (our_status, our_body) in zip(REQUESTS, theirs, ours, strict=True):
        found = [each for each in differences(body, our_body) if not each.endswith(listed)]
        if status != our_status:
            found = [f"status {status}, and {our_status} from knarr: {body.get('error') or our_body.get('error')}"]
        if found:
            unlisted += 1
            print(method, path, given, *found, sep="  ")
    print(f"{len(REQUESTS)} requests, {unlisted} with a difference that is not listed.")
    return int(unlisted > 0)


if __name__ == "__main__":
    sys.exit(main())
