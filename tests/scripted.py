"""An OpenAI-compatible server on loopback that records its requests and answers from a script.

    server.script(failure(503), "Hello.")  # the next two replies, on whichever route
    server.always(lambda request: says({"echo": request.prompt}))  # and then this

When nothing is scripted it embeds and reranks by shared words, and refuses to chat.
"""

import json
import re
import threading
import zlib
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

DIMENSIONS = 64


@dataclass(frozen=True)
class Request:
    path: str
    headers: Mapping[str, str]  # names in lower case
    body: dict[str, Any]  # in a form, a file is its name and its bytes

    @property
    def prompt(self) -> Any:
        return self.body["messages"][-1]["content"]


@dataclass(frozen=True)
class Reply:
    body: Any = None  # bytes go as they are, and anything else as JSON
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


HANG_UP = Reply(status=-1)
SILENCE = Reply(status=-2)  # until the server stops

Step = Reply | str | Callable[[Request], Reply | str]


def says(content: Any, finish_reason: str = "stop", **fields: Any) -> Reply:
    """A chat reply. A dict is written as JSON text."""
    message = {"role": "assistant", "content": json.dumps(content) if isinstance(content, dict) else content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Reply({"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}})


def failure(status: int, message: str = "scripted failure", headers: Mapping[str, str] | None = None) -> Reply:
    return Reply({"error": {"message": message}}, status, headers or {})


def hears(text: str) -> Reply:
    """A transcription."""
    return Reply({"text": text})


def vectors(rows: Sequence[Sequence[float]]) -> Reply:
    """Last first, since a client has to go by `index`."""
    data = [{"index": index, "embedding": row} for index, row in enumerate(rows)]
    return Reply({"data": data[::-1], "usage": {"prompt_tokens": len(rows), "total_tokens": len(rows)}})


def ranks(scores: Sequence[float]) -> Reply:
    results = [{"index": index, "relevance_score": score} for index, score in enumerate(scores)]
    return Reply({"results": sorted(results, key=lambda each: -each["relevance_score"])})


def by_shared_words(request: Request) -> Reply:
    body = request.body
    if "input" in body:
        return vectors([_word_counts(text, body.get("dimensions", DIMENSIONS)) for text in body["input"]])
    if "documents" in body:
        return ranks([len(_words(body["query"]) & _words(text)) for text in body["documents"]])
    return failure(418, "no chat reply is scripted")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _word_counts(text: str, dimensions: int) -> list[float]:
    slots = [zlib.crc32(word.encode()) % dimensions for word in _words(text)]
    return [float(slots.count(slot)) for slot in range(dimensions)]


def _form(media_type: str, sent: bytes) -> dict[str, Any]:
    form = message_from_bytes(f"Content-Type: {media_type}\r\n\r\n".encode() + sent, policy=policy.HTTP)
    fields = {}
    for part in form.iter_parts():
        data, file = part.get_payload(decode=True), part.get_filename()
        fields[part.get_param("name", header="content-disposition")] = (file, data) if file else data.decode()
    return fields


class ScriptedServer:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.stopped = threading.Event()
        self._steps: deque[Step] = deque()
        self._otherwise: Step = by_shared_words
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), lambda *connection: _Handler(self, *connection))
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopped.set()
        self._http.shutdown()
        self._http.server_close()

    @property
    def bodies(self) -> list[dict[str, Any]]:
        return [request.body for request in self.requests]

    def script(self, *steps: Step) -> None:
        self._steps.extend(steps)

    def always(self, step: Step) -> None:
        self._otherwise = step

    def reply_to(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            step = self._steps.popleft() if self._steps else self._otherwise
        reply = step(request) if callable(step) else step
        return says(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, scripted: ScriptedServer, *connection: Any) -> None:
        self._scripted = scripted
        with suppress(ConnectionError):  # a client may leave before the reply ends
            super().__init__(*connection)

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent, media_type = self.rfile.read(int(headers["content-length"])), headers["content-type"]
        body = _form(media_type, sent) if media_type.startswith("multipart/") else json.loads(sent)
        reply = self._scripted.reply_to(Request(self.path, headers, body))
        if reply is SILENCE:
            self._scripted.stopped.wait()
        elif reply is not HANG_UP:
            content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(content)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_: Any) -> None:
        pass
