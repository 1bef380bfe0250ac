"""One JSON object a line on standard error. No line holds an address, a name, a query or any other content."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import msgspec

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
log = logging.getLogger("knarr.server")


def start() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(logging.INFO)


def event(name: str, **fields: object) -> None:
    log.info(name, extra={"fields": fields})


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {"time": datetime.fromtimestamp(record.created, UTC), "level": record.levelname.lower()}
        if record.name.startswith(("knarr", "uvicorn")):
            line["event"] = str(record.msg).strip()  # without its arguments, which may be anything
        else:  # other libraries put what they were given into the message itself
            line["event"] = f"{record.name}:{record.lineno}"
        line["pid"] = record.process
        if current := request_id.get():
            line["request_id"] = current
        line |= getattr(record, "fields", {})
        for value in (*(record.args or ()), *(record.exc_info or ())):
            if isinstance(value, BaseException):
                line |= _without_words(value)
        return msgspec.json.encode(line).decode()


def _without_words(error: BaseException) -> dict[str, object]:
    """What went wrong and where. An error's message often quotes its input, so it is left out."""
    cause = error.__cause__ or error
    frames = traceback.walk_tb(error.__traceback__)
    return {
        "error": type(error).__name__,
        "cause": getattr(cause, "sqlite_errorname", None) or getattr(cause, "strerror", None) or type(cause).__name__,
        "stack": [f"{frame.f_globals.get('__name__')}:{line} {frame.f_code.co_name}" for frame, line in frames],
    }
