"""OpenViking's routes, on a real server."""

import io
import zipfile
from pathlib import Path
from typing import Any

import pytest
from serving import Served

ROOT = "viking://resources/harbour"
PLAN = f"{ROOT}/plan.md"
BO = {"X-OpenViking-User": "bo"}


def upload(served: Served, files: dict[str, str]) -> str:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return served.result("POST", "resources/temp_upload", files={"file": ("x.zip", packed.getvalue())})["temp_file_id"]


def test_a_folder_uploaded_again_is_synced(served: Served) -> None:
    for files in ({"plan.md": "One.", "sub/old.txt": "Old."}, {"plan.md": "Two."}):
        asked = {"temp_file_id": upload(served, files), "source_name": "harbour"}
        assert served.result("POST", "resources", json=asked)["root_uri"] == ROOT
        assert {each.uri for each in served.db.tree(ROOT) if not each.is_dir} == {f"{ROOT}/{name}" for name in files}
    assert served.db.read(PLAN) == "Two."


def test_uploads_and_tasks_are_only_their_owners(served: Served) -> None:
    asked = {"temp_file_id": upload(served, {"plan.md": "One."}), "source_name": "harbour", "wait": True}
    assert served.call("POST", "resources", json=asked, headers=BO).status_code == 403
    task = served.result("POST", "resources", json=asked)["task_id"]
    assert served.result("GET", f"tasks/{task}")["result"]["root_uri"] == ROOT
    assert served.call("GET", f"tasks/{task}", headers=BO).status_code == 404
    assert served.result("GET", "tasks", headers=BO) == []
    assert served.call("POST", f"tasks/{task}/cancel").status_code == 412


def test_a_path_on_the_servers_disk_is_refused(served: Served, tmp_path: Path) -> None:
    (file := tmp_path / "own.md").write_text("The server's own.")
    for path in (str(file), file.as_uri()):
        assert served.call("POST", "resources", json={"path": path}).status_code == 403


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("content/write", {"uri": PLAN, "content": "", "mode": "create"}, "ALREADY_EXISTS CONFLICT"),
        ("content/write", {"uri": PLAN, "content": "", "tags": ["bare"]}, "INVALID_ARGUMENT"),
        ("content/write", {"uri": PLAN, "content": "", "telemetry": True}, "UNIMPLEMENTED"),
        ("fs/mkdir", {"uri": ROOT}, "CONFLICT"),
        ("fs/mkdir", {"uri": f"{ROOT}/new", "description": "Boats"}, "UNIMPLEMENTED"),
        ("search/find", {"query": "ferry", "target_uri": f"{ROOT}/none"}, "NOT_FOUND"),
        ("search/search", {"query": "ferry", "max_tokens": 100}, "INVALID_ARGUMENT"),
        ("search/grep", {"uri": ROOT, "pattern": "[oar"}, "INVALID_ARGUMENT"),
        ("pack/export", {"uri": ROOT}, "UNIMPLEMENTED"),
    ],
)
def test_a_refusal_has_its_code_and_changes_nothing(served: Served, path: str, body: Any, code: str) -> None:
    served.db.write(PLAN, "Ferry.")
    assert served.call("POST", path, json=body).json()["error"]["code"] in code.split()
    assert served.db.read(PLAN) == "Ferry."


def test_lines_are_read_and_matched_with_their_neighbours(served: Served) -> None:
    served.db.write(PLAN, "one\ntwo\nthree\n")
    assert served.result("GET", "content/read", params={"uri": PLAN, "offset": 1, "limit": 1}) == "two\n"
    [match] = served.result("POST", "search/grep", json={"pattern": "^two", "before_context": 5})["matches"]
    assert (match["line"], match["before_context"]) == (2, [{"line": 1, "content": "one"}])


@pytest.mark.parametrize("search_type", ["semantic", "keywords"])
def test_a_message_is_found_with_its_id_and_speaker(served: Served, search_type: str) -> None:
    said = {"role": "user", "content": "The ferry leaves at noon.", "peer_id": "ada"}
    id = served.result("POST", "sessions/talk/messages", json=said)["message_id"]
    [hit] = served.result("POST", "search/search", json={"query": "ferry", "search_type": search_type})["memories"]
    assert (hit["message_id"], hit["speaker"]) == (id, "ada")


def test_a_watch_is_paused_and_removed(served: Served, tmp_path: Path) -> None:
    (file := tmp_path / "plan.md").write_text("Ferry.")
    watch = served.db.watch(file)
    changed = served.result("PATCH", f"watches/{watch.id}", json={"is_active": False, "watch_interval": 5})
    assert (changed["is_active"], changed["watch_interval"]) == (False, 5)
    assert str(tmp_path) not in changed["path"]
    assert served.result("DELETE", "watches", params={"to_uri": watch.uri})["deleted"]
    assert served.db.watches() == []
