"""An OpenAI-compatible server for OpenViking: knarr's own embedding model, and an LLM that answers at once."""

import sys

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from knarr.models.onnx import OnnxEmbedder
from knarr.settings import DEFAULT_EMBEDDER

DIMENSIONS = 384
_USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
_embedder = OnnxEmbedder(DEFAULT_EMBEDDER)


async def embeddings(request: Request) -> Response:
    given = (await request.json())["input"]
    vectors = _embedder.embed([given] if isinstance(given, str) else given)
    units = [(vector / (vector @ vector) ** 0.5).tolist() for vector in vectors]
    data = [{"object": "embedding", "index": index, "embedding": unit} for index, unit in enumerate(units)]
    return _reply(object="list", data=data)


async def chat(request: Request) -> Response:
    """A piece of the prompt, so that different files get different summaries."""
    prompt = str((await request.json())["messages"][-1]["content"])
    message = {"role": "assistant", "content": " ".join(prompt[len(prompt) // 2 :].split()[:40])}
    return _reply(object="chat.completion", choices=[{"index": 0, "message": message, "finish_reason": "stop"}])


async def ready(request: Request) -> Response:
    _embedder.embed(["ready"])
    return _reply()


def _reply(**fields: object) -> Response:
    body = {"id": "stub", "created": 0, "model": "stub", "usage": _USAGE, **fields}
    return Response(msgspec.json.encode(body), media_type="application/json")


if __name__ == "__main__":
    routes = [
        Route("/v1/embeddings", embeddings, methods=["POST"]),
        Route("/v1/chat/completions", chat, methods=["POST"]),
        Route("/ready", ready),
    ]
    uvicorn.run(Starlette(routes=routes), port=int(sys.argv[1]), log_level="warning", timeout_keep_alive=600)
