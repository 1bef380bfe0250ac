"""Parse in a process of its own.

There a native library can crash or run out of memory without harm, and a long parse does not hold the interpreter
that searches need. `multiprocessing` would import the user's main module again, so this starts a plain interpreter.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable

from knarr.parse.document import Document
from knarr.parse.limits import MAX_MEMORY_BYTES, MAX_SECONDS

_MEMORY_PER_BYTE = 16  # on top of the limit, so that the largest plain file still fits


def run(read: Callable[[str, bytes], Document], name: str, data: bytes) -> Document:
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"import {__name__} as apart; apart.serve()"],
            input=pickle.dumps((read, name, data)),
            capture_output=True,
            timeout=MAX_SECONDS,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # or Ctrl-C would end it, and a sound file be stored as damaged
        )
    except subprocess.TimeoutExpired:
        return Document("", "binary", problem=f"reading it takes more than {MAX_SECONDS} seconds")
    if child.returncode:
        return Document("", "binary", problem="it is damaged, or reading it takes too much memory")
    document: Document = pickle.loads(child.stdout)
    return document


def serve() -> None:
    read, name, data = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        memory = MAX_MEMORY_BYTES + _MEMORY_PER_BYTE * len(data)
        for kind, limit in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, MAX_SECONDS)):
            if resource.getrlimit(kind)[1] == resource.RLIM_INFINITY:
                resource.setrlimit(kind, (limit, limit))
    pickle.dump(read(name, data), sys.stdout.buffer)
