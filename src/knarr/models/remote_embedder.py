"""Embeddings from an OpenAI-compatible server."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from knarr.errors import Unavailable
from knarr.models.endpoint import Endpoint
from knarr.models.failures import ABOUT_THE_SETUP, Refused, TooLarge

if TYPE_CHECKING:
    from numpy.typing import NDArray

BATCH_SIZE = 10  # the most that DashScope takes
_SHORTEST_TO_SPLIT = 32


class _Embedding(msgspec.Struct):
    index: int
    embedding: list[float]


class _Embeddings(msgspec.Struct):
    data: list[_Embedding]


class RemoteEmbedder:
    def __init__(self, endpoint: Endpoint, model: str, dimensions: int | None = None) -> None:
        # The URL is no part of the name, so that moving a server does not embed everything again.
        self.name = f"{model} ({dimensions} dimensions)" if dimensions else model
        self.endpoint = endpoint
        # vLLM refuses `dimensions` for most models, so it is sent only when asked for.
        self._options = {"model": model, "encoding_format": "float"} | (
            {"dimensions": dimensions} if dimensions else {}
        )
        self._length = dimensions

    def embed(self, texts: Sequence[str], *, urgent: bool = False) -> list["NDArray[Any]"]:
        batches = (texts[at : at + BATCH_SIZE] for at in range(0, len(texts), BATCH_SIZE))
        return [vector for batch in batches for vector in self._embed_in_parts(batch, urgent)]

    def embed_query(self, texts: Sequence[str]) -> list["NDArray[Any]"]:
        return self.embed(texts, urgent=True)

    def _embed_in_parts(self, texts: Sequence[str], urgent: bool) -> list["NDArray[Any]"]:
        """Halve a batch that is too large, and then the text that is. A text's vector is the mean of its halves'."""
        try:
            return self._request(texts, urgent)
        except TooLarge:
            if len(texts) == 1 and len(texts[0]) < _SHORTEST_TO_SPLIT:
                raise
        if len(texts) > 1:
            middle = len(texts) // 2
            return self._embed_in_parts(texts[:middle], urgent) + self._embed_in_parts(texts[middle:], urgent)
        head, tail = _halves(texts[0])
        first, second = self._embed_in_parts([head, tail], urgent)
        return [(first * len(head) + second * len(tail)) / len(texts[0])]

    def _request(self, texts: Sequence[str], urgent: bool) -> list["NDArray[Any]"]:
        import numpy as np

        body = self._options | {"input": [text or " " for text in texts]}  # OpenAI refuses an empty string
        try:
            reply = self.endpoint.post("embeddings", body, _Embeddings, urgent=urgent)
        except Refused as refusal:
            # A wrong key or URL is no fault of these texts: their jobs should wait, and search go on by words.
            if refusal.status in ABOUT_THE_SETUP:
                raise Unavailable(str(refusal).rstrip(".")) from None
            raise
        ordered = sorted(reply.data, key=lambda each: each.index)
        if [each.index for each in ordered] != list(range(len(texts))):
            raise self.endpoint.unusable(f"it does not have one vector for each of the {len(texts)} texts.")
        self._length = self._length or len(ordered[0].embedding)
        for each in ordered:
            if not each.embedding or len(each.embedding) != self._length:
                expected = self._length or "some"
                raise self.endpoint.unusable(f"a vector has {len(each.embedding)} dimensions, not {expected}.")
        return [np.array(each.embedding, dtype=np.float32) for each in ordered]


def _halves(text: str) -> tuple[str, str]:
    """Parted at a space, if there is one near the middle."""
    middle = len(text) // 2
    space = text.rfind(" ", middle * 3 // 4, middle + 1)
    at = middle if space < 0 else space
    return text[:at], text[at:]
