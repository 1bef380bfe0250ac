"""What parsing gives: a file's text, its outline and the passages that search works on."""

from dataclasses import dataclass
from typing import Literal

Form = Literal["prose", "code", "data", "binary"]


@dataclass(frozen=True, slots=True)
class Passage:
    """A range of lines small enough to embed. Lines count from 1, and both ends are included."""

    text: str
    first_line: int
    last_line: int
    heading: str = ""  # where it sits: "Retries > Backoff", or "Client > send" in code
    defines: tuple[str, ...] = ()  # the names whose definitions start in it


@dataclass(frozen=True, slots=True)
class Heading:
    """One entry of an outline: a heading in prose, a definition in code."""

    title: str
    depth: int
    first_line: int
    last_line: int
    lead: str = ""  # its first sentence, or the first line of its documentation
    signature: str = ""  # in code, the definition without its body


@dataclass(frozen=True, slots=True)
class Document:
    """A parsed file. Its lines are separated by "\\n" alone, and its outline's depths count from 1."""

    text: str
    form: Form
    passages: tuple[Passage, ...] = ()
    outline: tuple[Heading, ...] = ()
    problem: str = ""  # why a document has no text, or only part of it: "it is encrypted"
    lead: str = ""  # how the file introduces itself: its description, first paragraph or module documentation
    title: str = ""  # what it calls itself, in its front matter or its opening heading
    imports: tuple[str, ...] = ()  # in code, the modules that it uses
    variables: tuple[str, ...] = ()  # in code, the constants and variables of its top level
