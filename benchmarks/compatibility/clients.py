"""Run openviking-sdk and the ov command line against knarr."""

import json
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.compatibility import servers

ROOT = "viking://resources/quay"
# Each command, with what its output must hold.
COMMANDS = {
    "health": "healthy",
    "version": "",
    "status": "queue",
    "observer queue": "pending",
    f"add-resource harbour --to {ROOT}": ROOT,
    "wait": "Embedding",
    f"ls {ROOT}": "plan.md",
    f"tree {ROOT}": "plan.md",
    f"stat {ROOT}": "isDir",
    f"mkdir {ROOT}/old": "",
    f"cp {ROOT}/plan.md {ROOT}/copy.md": "copy.md",
    f"mv {ROOT}/copy.md {ROOT}/old/copy.md": "",
    f"rm {ROOT}/old --recursive": "",
    f"read {ROOT}/plan.md": "noon",
    f"abstract {ROOT}": "erry",
    f"overview {ROOT}": "plan.md",
    f"write {ROOT}/note.md --content Gulls": "note.md",
    f"get {ROOT}/note.md fetched.md": "",
    "find ferry": "plan.md",
    "search ferry": "plan.md",
    "glob **/*.md": "plan.md",
    f"grep noon --uri {ROOT}": "plan.md",
    "session new": "session_id",
    "session add-message chat --role user --content hello": "chat",
    "session list": "chat",
    "session get-session-context chat": "hello",
    "session commit chat": "archive_001",
    "add-memory 'I prefer tea.'": "",
    "task list": "session_commit",
    "task watch ls": "",
    "add-skill tides": "tides",
    "skills list": "tides",
}


def main() -> int:
    environment = servers.environment_option(__doc__)
    with TemporaryDirectory() as folder, servers.knarr(home := Path(folder)) as url:
        files = {"harbour/plan.md": "# Ferry\n\nThe ferry leaves at noon.\n", "tides/SKILL.md": servers.SKILL}
        for name, text in (files | {"cli.json": json.dumps({"url": url})}).items():
            (home / name).parent.mkdir(exist_ok=True)
            (home / name).write_text(text)
        variables = servers.variables(home) | {"OPENVIKING_CLI_CONFIG_FILE": str(home / "cli.json")}

        def run(program: str, *arguments: object) -> tuple[int, str]:
            command = [environment / "bin" / program, *map(str, arguments)]
            done = subprocess.run(command, env=variables, cwd=home, input="", capture_output=True, text=True)
            return done.returncode, done.stdout + done.stderr

        failures, output = run("python", Path(__file__).with_name("sdk_calls.py"), url)
        print(output, end="")
        run("ov", "language", "en")
        for command, wanted in COMMANDS.items():
            status, output = run("ov", "-o", "json", *shlex.split(command))
            passed = status == 0 and wanted in output
            failures += not passed
            print(f"ok      ov {command}" if passed else f"FAILED  ov {command}: {output[:400]}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
