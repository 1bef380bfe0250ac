"""From the settings to the models. Text leaves the machine only for a URL that is set here.

Each kind of model is imported when it is asked for, so that a command that needs none starts quickly.
"""

from typing import TYPE_CHECKING

from knarr.errors import Invalid
from knarr.models import sentence_transformer
from knarr.models.embedder import Embedder
from knarr.models.onnx import OnnxEmbedder
from knarr.settings import DEFAULT_EMBEDDER, Settings

if TYPE_CHECKING:
    from knarr.models.chat import Chat
    from knarr.models.endpoint import Endpoint
    from knarr.models.rerankers import Reranker
    from knarr.models.transcriber import Transcriber

EMBEDDING_TIMEOUT_SECONDS = 30.0
TRANSCRIPTION_TIMEOUT_SECONDS = 600.0


def embedder(settings: Settings) -> Embedder | None:
    if settings.embedder == "none" or not settings.embedder_url:
        return local_embedder(settings.embedder)
    if settings.embedder in ("", DEFAULT_EMBEDDER):
        raise Invalid("embedder_url is set, so set embedder to the name of a model on that server.")
    from knarr.models.remote_embedder import RemoteEmbedder

    endpoint = _endpoint("embedder_url", settings.embedder_url, settings.embedder_key, EMBEDDING_TIMEOUT_SECONDS)
    return RemoteEmbedder(endpoint, settings.embedder, settings.embedder_dimensions)


def local_embedder(name: str) -> Embedder | None:
    if name == "none":
        return None
    if name.startswith(sentence_transformer.PREFIX):
        return sentence_transformer.SentenceTransformerEmbedder(name.removeprefix(sentence_transformer.PREFIX))
    return OnnxEmbedder(name)


def chat(settings: Settings) -> "Chat | None":
    if not settings.llm_url and not settings.llm_model:
        return None
    if not settings.llm_url or not settings.llm_model:
        raise Invalid("An LLM needs both llm_url and llm_model. Set both, or neither.")
    from knarr.models.chat import Chat

    endpoint = _endpoint("llm_url", settings.llm_url, settings.llm_key, settings.llm_timeout)
    return Chat(endpoint, settings.llm_model, settings.llm_extra_body)


def vision(settings: Settings) -> "Chat | None":
    endpoint = _own_or_llm_endpoint(settings, "vision", settings.llm_timeout)
    if endpoint is None:
        return None
    from knarr.models.chat import Chat

    return Chat(endpoint, settings.vision_model, None if settings.vision_url else settings.llm_extra_body)


def transcriber(settings: Settings) -> "Transcriber | None":
    endpoint = _own_or_llm_endpoint(settings, "transcription", max(settings.llm_timeout, TRANSCRIPTION_TIMEOUT_SECONDS))
    if endpoint is None:
        return None
    from knarr.models.transcriber import Transcriber

    return Transcriber(endpoint, settings.transcription_model)


def reranker(settings: Settings) -> "Reranker | None":
    if settings.reranker_url and not settings.reranker:
        raise Invalid("reranker_url is set, so set reranker to the name of a model on that server.")
    if settings.reranker in ("", "none"):
        return None
    from knarr.models.endpoint import URGENT_TIMEOUT_SECONDS
    from knarr.models.rerankers import OnnxReranker, RemoteReranker

    if not settings.reranker_url:
        return OnnxReranker(settings.reranker)
    endpoint = _endpoint("reranker_url", settings.reranker_url, settings.reranker_key, URGENT_TIMEOUT_SECONDS)
    return RemoteReranker(endpoint, settings.reranker)


def _own_or_llm_endpoint(settings: Settings, prefix: str, timeout: float) -> "Endpoint | None":
    """The LLM's key goes only to the LLM's URL."""
    model, url, key = (getattr(settings, f"{prefix}_{name}") for name in ("model", "url", "key"))
    if not model and not url:
        return None
    if not model or not (url or settings.llm_url):
        raise Invalid(f"A {prefix} model needs {prefix}_model, and either {prefix}_url or llm_url.")
    if url:
        return _endpoint(f"{prefix}_url", url, key, timeout)
    return _endpoint("llm_url", settings.llm_url, key or settings.llm_key, timeout)


def _endpoint(setting: str, url: str, key: str, timeout: float) -> "Endpoint":
    from knarr.models.endpoint import Endpoint

    try:
        return Endpoint(url, key, timeout=timeout)
    except Invalid as error:
        raise Invalid(f"Cannot use {setting}. {error}") from None
