"""Stand-ins and small tools that the tests share."""

import json
import os
import re
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

RESOURCES = "viking://resources"
# Only so that a fault ends a test instead of hanging it.
PATIENCE = 120


class ScriptedEmbedder:
    """Hashes words into a vector and records each text. `script` sees each call first, and may raise or block."""

    def __init__(self, name: str = "scripted", size: int = 256) -> None:
        self.name, self.size = name, size
        self.texts: list[str] = []
        self.script: Callable[[Sequence[str]], object] = lambda texts: None

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        self.texts += texts
        self.script(texts)
        return [self._vector(text) for text in texts]

    @contextmanager
    def held(self) -> Iterator[threading.Event]:
        """Background calls block until the block ends. The event is set when one has begun."""
        began, released, holder = threading.Event(), threading.Event(), threading.current_thread()

        def block(texts: Sequence[str]) -> None:
            if threading.current_thread() is not holder:
                began.set()
                released.wait(PATIENCE)

        self.script = block
        try:
            yield began
        finally:
            released.set()

    def _vector(self, text: str) -> list[float]:
        vector = [0.0] * self.size
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(f"{self.name} {word}".encode()) % self.size] += 1
        return vector


class Cli:
    """Runs the real command in a process of its own. `env` adds to its environment."""

    def __init__(self, store: Path) -> None:
        self.env = {"KNARR_STORE": str(store)}

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[Any]:
        command = [sys.executable, "-m", "knarr", *map(str, arguments)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env=os.environ | self.env, **(pipes | options))

    def run(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        with self.start(*arguments, encoding="utf-8") as process:
            try:
                output, errors = process.communicate(stdin, timeout=PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def __call__(self, *arguments: object, stdin: str = "") -> str:
        """The output of a command that must succeed."""
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
        return done.stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self("--json", *arguments))

    def refuses(self, *arguments: object) -> str:
        """The one line that a command which must fail prints."""
        done = self.run(*arguments)
        assert (done.returncode > 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1), done
        return done.stderr


@contextmanager
def python_process(program: str, *arguments: object) -> Iterator[subprocess.Popen[str]]:
    """Runs a program that can import these helpers, and kills it when the block ends."""
    command = [sys.executable, "-u", "-c", program, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parent)}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def make_folder(root: Path, files: Mapping[str, str | bytes]) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def uris(results: Iterable[Any]) -> list[str]:
    """The addresses of entries, matches or hits, whether objects or JSON."""
    return [each["uri"] if isinstance(each, dict) else each.uri for each in results]


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
