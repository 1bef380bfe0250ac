"""From a file's content to its text, outline and passages. These are pure functions."""

from knarr.parse.document import Document, Heading, Passage
from knarr.parse.files import parse
from knarr.parse.prose import cut_text

__all__ = ["Document", "Heading", "Passage", "cut_text", "parse"]
