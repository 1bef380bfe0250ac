"""What knarr costs from outside: the time to start, and its room on disk and in memory."""

import compileall
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import psutil

import knarr
from benchmarks.speed import corpus
from benchmarks.speed.report import Row, milliseconds

STARTS = 20
_IDLE = """
import sys, time, knarr
with knarr.open(sys.argv[1]) as db:
    assert not db.find("read a line from a socket").notes
    time.sleep(2)
    print("idle", flush=True)
    sys.stdin.read()
"""


def cold_start() -> list[Row]:
    compileall.compile_dir(Path(knarr.__file__).parent, quiet=1)  # as installing does
    first, *queries = corpus.sentences(1 + STARTS)
    with corpus.large_store() as store:
        command = (Path(sysconfig.get_path("scripts")) / "knarr", "--store", store)
        if notes := _run(*command, "find", "--", first).stderr:
            raise SystemExit(notes)
        listings = [milliseconds(_run, *command, "ls", "viking://resources/library") for _ in queries]
        finds = [milliseconds(_run, *command, "find", "--", query) for query in queries]
    return [
        Row("`knarr ls` from a cold process", listings, "ms", 150),
        Row("`knarr find` from a cold process", finds, "ms", 600),
    ]


def install_size() -> list[Row]:
    with corpus.scratch() as folder:
        environment = folder / "environment"
        venv.create(environment, with_pip=True)
        empty = _megabytes(environment)
        pip = (environment / "bin" / "python", "-m", "pip")
        _run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, corpus.CHECKOUT)
        _run(*pip, "install", *folder.glob("*.whl"))
        return [Row("default install", [_megabytes(environment) - empty], "MB", 500)]


def idle_memory() -> list[Row]:
    with (
        corpus.large_store() as store,
        subprocess.Popen([sys.executable, "-c", _IDLE, store], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child,
    ):
        if not child.stdout.readline():
            raise SystemExit("The process to be measured could not search with its model.")
        resident = psutil.Process(child.pid).memory_info().rss
    return [Row("memory when idle, with the model loaded", [resident / 1e6], "MB", 200)]


def _run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result


def _megabytes(folder: Path) -> float:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
