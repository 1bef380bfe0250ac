"""Calls of openviking-sdk, each with what its result must hold. `clients` runs this in the SDK's environment."""

import json
import sys

from openviking_sdk import SyncHTTPClient

ROOT = "viking://resources/harbour"
PLAN, NOTE = f"{ROOT}/plan.md", f"{ROOT}/note.md"
SKILL = {"name": "knots", "description": "Tie a bowline.", "content": "Make a loop."}

sdk = SyncHTTPClient(url=sys.argv[1])
sdk.initialize()
failures = 0


def expect(wanted: str, method: str, *arguments: object, **options: object) -> object:
    global failures
    try:
        result = getattr(sdk, method)(*arguments, **options)
    except Exception as error:
        result = f"{type(error).__name__}: {error}"
    shown = json.dumps(result, default=repr)
    passed = wanted in shown and ("Error: " not in shown or "Error" in wanted)
    failures += not passed
    print(f"ok      sdk {method}" if passed else f"FAILED  sdk {method}: {shown[:400]}")
    return result


expect("true", "health")
expect("true", "is_healthy")
expect("components", "get_status")
expect("pending", "queue_status")
expect(ROOT, "add_resource", "harbour", wait=True)
expect("resources/plan.md", "add_resource", "harbour/plan.md")
expect("Embedding", "wait_processed")
expect(PLAN, "ls", ROOT)
expect('"has_more": true', "ls_page", "viking://", limit=1)
expect("rel_path", "tree", ROOT)
expect("plan.md", "stat", PLAN)
expect("NotFoundError", "stat", NOTE)
expect("null", "mkdir", f"{ROOT}/old")
expect(NOTE, "write", NOTE, "Gulls nest here.\n")
expect("team=dock", "set_tags", NOTE, ["team=dock"])
expect("team=dock", "attrs", NOTE)
expect("Gulls", "download_bytes", NOTE)
expect("null", "mv", NOTE, f"{ROOT}/old/note.md")
expect("null", "rm", f"{ROOT}/old", recursive=True)
for reading in ("read", "read_raw", "abstract", "overview"):
    expect("erry", reading, PLAN)
expect("completed", "reindex", ROOT)
expect(PLAN, "find", "when does the ferry leave")
expect(PLAN, "search", "when does the ferry leave")
expect("noon", "search_context", "when does the ferry leave")
expect(PLAN, "grep", "viking://", "noon")
expect(PLAN, "glob", "**/*.md")
expect("sessions/talk", "create_session", "talk")
expect("talk", "list_sessions")
expect("true", "session_exists", "talk")
expect("false", "session_exists", "other")
expect('"message_count": 1', "add_message", "talk", "user", "I prefer the morning ferry.")
expect('"added": 1', "batch_add_messages", "talk", [{"role": "assistant", "content": "Noted."}])
expect('"message_count": 2', "get_session", "talk")
expect("morning", "get_session_context", "talk")
commit = expect("accepted", "commit_session", "talk")
sdk.wait_processed()
expect("completed", "get_task", commit["task_id"])
expect("null", "get_task", "none")
expect("add_resource", "list_tasks")
expect('"total": 0', "list_watches")
expect("skills/tides", "add_skill", "tides")
expect("skills/knots", "add_skill", SKILL)
expect("tides", "list_skills")
expect("Look up", "get_skill", "tides")
expect("tides", "find_skills", "tide tables")
expect('"valid": true', "validate_skill", SKILL)
expect("tides", "delete_skill", "tides")
sys.exit(failures > 0)
