"""Speech to text, by OpenAI's /audio/transcriptions."""

import msgspec

from knarr.models.endpoint import Endpoint


class _Transcript(msgspec.Struct):
    text: str


class Transcriber:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self.endpoint = endpoint
        self.model = model

    def text(self, data: bytes, suffix: str) -> str:
        """Servers tell the format by the suffix, and need no more of the file's name."""
        fields = {"model": self.model, "response_format": "json"}
        reply = self.endpoint.upload("audio/transcriptions", fields, (f"recording.{suffix}", data), _Transcript)
        return reply.text.strip()
