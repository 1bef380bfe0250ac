"""Models that read a query and a text together, and say how well they match."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from knarr.errors import Invalid, Unavailable
from knarr.models import hub, onnx
from knarr.models.breaker import Breaker
from knarr.models.endpoint import Endpoint
from knarr.models.failures import TooLarge

BATCH_SIZE = 100
MOST_CHARACTERS = 4000
_FEWEST_CHARACTERS = 200
WINDOW = 512


class Reranker(Protocol):
    @property
    def name(self) -> str:
        """Identifies the model in a trace."""

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """One score for each text, higher for better. Some models give probabilities and others logits."""


class _Result(msgspec.Struct):
    index: int
    relevance_score: float


class _Results(msgspec.Struct):
    results: list[_Result]


class RemoteReranker:
    """The endpoint's URL is the whole route, since servers disagree on it. Every call is urgent: a search waits."""

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.name = model
        self.endpoint = endpoint

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        batches = (texts[at : at + BATCH_SIZE] for at in range(0, len(texts), BATCH_SIZE))
        return [score for batch in batches for score in self._scores_of_beginnings(query, batch)]

    def _scores_of_beginnings(self, query: str, texts: Sequence[str]) -> list[float]:
        """Of as much of each text as the server takes."""
        length = min(max(map(len, [query, *texts])), MOST_CHARACTERS) or 1
        while True:
            try:
                return self._request(query[:length], [text[:length] or " " for text in texts])
            except TooLarge:
                length //= 2
                if length < _FEWEST_CHARACTERS:
                    raise

    def _request(self, query: str, texts: list[str]) -> list[float]:
        body = {"model": self.name, "query": query, "documents": texts, "top_n": len(texts)}
        ordered = sorted(self.endpoint.post("", body, _Results, urgent=True).results, key=lambda each: each.index)
        if [each.index for each in ordered] != list(range(len(texts))):
            raise self.endpoint.unusable(f"it does not have one score for each of the {len(texts)} texts.")
        return [each.relevance_score for each in ordered]


class OnnxReranker:
    """A cross-encoder on the CPU, from a hub name or a folder."""

    def __init__(self, model: str) -> None:
        self.name = hub.pinned(model)
        self._breaker = Breaker()  # or every search would wait for the same download to fail

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        self._breaker.check()
        try:
            loaded = onnx.network(self.name)
        except Unavailable as error:
            self._breaker.trip(str(error))
            raise
        return [self._score(loaded, query, text) for text in texts]

    def _score(self, loaded: onnx.Network, query: str, text: str) -> float:
        from tokenizers import Truncation

        pair = loaded.tokenizer.encode((query, text), padding=None, truncation=Truncation(WINDOW))
        logits = loaded.run(pair.ids, pair.type_ids)
        if logits.size != 1:
            raise Invalid(f"{self.name} is not a reranker: it gives {logits.size} numbers for a text, not one.")
        return float(logits.item())
