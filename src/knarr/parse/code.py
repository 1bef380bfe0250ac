"""Read source code: its documentation, its imports and its definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from knarr.parse import languages
from knarr.parse.comments import comment_text, docstring_text, header_comment
from knarr.parse.document import Document, Heading
from knarr.parse.languages import Grammar
from knarr.parse.leads import first_paragraph, first_sentence, shorten
from knarr.parse.passages import Part, cut

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_MAX_PARSED = 1_000_000  # larger sources are generated, and their trees take some fifty times their size
_MAX_NESTING = 8
_MAX_SIGNATURE = 140
_MAX_NAME = 120

_RUBY_IMPORTS = (b"require ", b"require_relative ")  # to the grammar these are ordinary calls
_QUOTED = re.compile(r"[\"<]([^\"<>\n]+)[\">]|'([^'\n]+)'")
_IMPORTED = re.compile(r"(?:(?:from|import|use|using|static|global|pub)\s+)+([\w.:\\]+)")
_LEADING_ANNOTATIONS = re.compile(r"(?:(?:@(?!interface)[\w.]+(?:\([^()]*\))?|#?\[[^\[\]]*\])\s+)+")
_CLOSING = re.compile(r"(?:[\s});]|end\b)*+")  # such lines stay with the definition above them
_LINE_COMMENT = re.compile(r"\s(?:#|//) .*")


def parse_code(text: str, grammar: Grammar | None) -> Document:
    if grammar is None or len(text) > _MAX_PARSED:
        return Document(text, "code", cut(text), lead=header_comment(text))
    from tree_sitter import Parser

    source = text.encode(errors="replace")
    root = Parser(_language(grammar)).parse(source).root_node  # a parser is cheap, and threads cannot share one
    reader = _Reader(text, source)
    reader.read(root, (), 0)
    return Document(
        text,
        "code",
        cut(text, reader.parts()),
        tuple(reader.outline),
        lead=first_paragraph(reader.docstring(root)) or header_comment(text),
        imports=tuple(dict.fromkeys(reader.imports)),
        variables=tuple(dict.fromkeys(reader.variables)),
    )


@cache
def _language(grammar: Grammar) -> Language:
    from tree_sitter import Language

    return Language(getattr(import_module(grammar.module), grammar.function)())


class _Reader:
    """Collects what the top level of a file and of its types define. It never enters a function."""

    def __init__(self, text: str, source: bytes) -> None:
        self.outline: list[Heading] = []
        self.imports: list[str] = []
        self.variables: list[str] = []
        self._text = text
        self._source = source
        self._paths: dict[int, tuple[str, ...]] = {}  # by the row, counted from 0, at which they take effect
        self._names: dict[int, list[str]] = {}

    def read(self, parent: Node, path: tuple[str, ...], nesting: int) -> None:
        if nesting > _MAX_NESTING:
            return
        preamble: list[Node] = []  # the comments and annotations directly above the next node
        previous_row = -1
        for node in [*_comments_before(parent), *parent.named_children]:
            kind, row = node.type, node.start_point[0]
            if row > previous_row + 1:
                preamble = []
            if kind in languages.COMMENTS or kind in languages.ANNOTATIONS:
                if row > previous_row:  # otherwise it is a remark on the line that it ends
                    preamble.append(node)
            else:
                self._read_node(node, preamble, path, nesting)
                preamble = []
            previous_row = _last_row(node)

    def parts(self) -> list[Part]:
        line_starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n"))]
        parts = []
        for row, next_row in pairwise([*sorted(self._paths), len(line_starts) - 1]):
            start, end = line_starts[row], line_starts[next_row]
            names = tuple(dict.fromkeys(self._names.get(row, ())))
            if names or not _CLOSING.fullmatch(self._text[start:end]):
                parts.append(Part(start, self._paths[row], names))
        return parts

    def docstring(self, body: Node | None) -> str:
        statement = body.named_child(0) if body and body.named_child_count else None
        while statement and statement.type == "comment":
            statement = statement.next_named_sibling
        if statement and statement.type == "expression_statement":
            return docstring_text(self._slice(statement.start_byte, statement.end_byte))
        return ""

    def _read_node(self, node: Node, preamble: list[Node], path: tuple[str, ...], nesting: int) -> None:
        if node.type in languages.IMPORTS or self._source.startswith(_RUBY_IMPORTS, node.start_byte):
            self.imports.extend(_imported(self._slice(node.start_byte, node.end_byte)))
        elif node.type in languages.GROUPS:
            self.read(node, path, nesting + 1)
        elif definitions := list(_definitions(node)):
            for definition in definitions:
                alone = len(definitions) == 1
                self._add(definition, node if alone else definition, preamble if alone else [], path, nesting)
        elif not path:
            self.variables.extend(self._slice(name.start_byte, name.end_byte) for name in _variable_names(node))

    def _add(self, node: Node, outer: Node, preamble: list[Node], path: tuple[str, ...], nesting: int) -> None:
        name_node = _name(node)
        if name_node is None:
            return
        name = shorten(self._slice(name_node.start_byte, name_node.end_byte), _MAX_NAME)
        first_row, last_row = (preamble[0] if preamble else outer).start_point[0], _last_row(outer)
        body = _body(node)
        comments = [
            self._slice(above.start_byte, above.end_byte) for above in preamble if above.type in languages.COMMENTS
        ]
        documentation = self.docstring(body) or comment_text("\n".join(comment.rstrip() for comment in comments))
        lead = first_sentence(documentation) if documentation else ""
        signature = self._signature(node, outer, body)
        self.outline.append(Heading(name, len(path) + 1, first_row + 1, last_row + 1, lead, signature))

        if first_row not in self._names:
            self._paths[first_row] = (*path, name)
        # `Client::send` and `exports.send` both define `send`.
        self._names.setdefault(first_row, []).append(name.replace("::", ".").rpartition(".")[2])
        if body and node.type in languages.TYPES:
            self.read(body, (*path, name), nesting + 1)
        self._paths[last_row + 1] = path

    def _signature(self, node: Node, outer: Node, body: Node | None) -> str:
        start = node.start_byte if outer.type == "decorated_definition" else outer.start_byte
        header = self._slice(start, body.start_byte if body else node.end_byte)
        if annotations := _LEADING_ANNOTATIONS.match(header):
            header = header[annotations.end() :]
        if body is None:
            header = header.partition("{")[0].removesuffix("end")
        line = " ".join(_LINE_COMMENT.sub("", header).split())
        line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
        return shorten(line.rstrip(":;= "), _MAX_SIGNATURE)

    def _slice(self, start: int, end: int) -> str:
        """Give the source between two offsets. Only the beginning of a long node is ever needed."""
        return self._source[start : min(end, start + 2000)].decode(errors="ignore")


def _comments_before(body: Node) -> list[Node]:
    """In a language without braces, the comment on a type's first member lies outside its body."""
    if body.type not in ("block", "body_statement") or body.parent is None:
        return []
    return [node for node in body.parent.named_children if node.type == "comment" and node.end_byte <= body.start_byte]


def _definitions(node: Node, wrappers: int = 0) -> Iterator[Node]:
    kind = node.type
    if kind in languages.DEFINITIONS:
        if not kind.endswith("_specifier") or _body(node):  # `struct point;` only mentions a type
            yield node
    elif kind in languages.BINDINGS:
        value = _value(node)
        if value and value.type in languages.FUNCTION_VALUES:
            yield node
    elif kind in languages.PROTOTYPES:
        if any(declarator.type == "function_declarator" for declarator in _declarators(node)):
            yield node
    elif kind in languages.WRAPPERS and wrappers < _MAX_NESTING:
        for child in node.named_children:
            yield from _definitions(child, wrappers + 1)


def _variable_names(node: Node, wrappers: int = 0) -> Iterator[Node]:
    if node.type in languages.VARIABLES:
        name = _name(node)
        if name and name.type in ("identifier", "constant"):
            yield name
    elif node.type in languages.WRAPPERS and wrappers < _MAX_NESTING:
        for child in node.named_children:
            yield from _variable_names(child, wrappers + 1)


def _declarators(node: Node) -> Iterator[Node]:
    """C nests a name inside its pointers and parameter lists. Give each layer, and the name last."""
    layer = node.child_by_field_name("declarator")
    while layer:
        yield layer
        if layer.type in ("reference_declarator", "parenthesized_declarator") and layer.named_child_count:
            layer = layer.named_children[-1]
        else:
            layer = layer.child_by_field_name("declarator")


def _name(node: Node) -> Node | None:
    if name := node.child_by_field_name("name") or node.child_by_field_name("left"):
        return name
    if declarators := list(_declarators(node)):
        return declarators[-1]
    implemented = node.child_by_field_name("type")  # Rust's `impl Trait for Type<T>`
    return implemented and (implemented.child_by_field_name("type") or implemented)


def _value(binding: Node) -> Node | None:
    return binding.child_by_field_name("value") or binding.child_by_field_name("right")


def _body(node: Node) -> Node | None:
    owner = _value(node) if node.type in languages.BINDINGS else node
    return owner.child_by_field_name("body") if owner else None


def _last_row(node: Node) -> int:
    """Some nodes, such as Rust's documentation comments, take in the line end that follows them."""
    row, column = node.end_point
    return row if column else max(row - 1, node.start_point[0])


def _imported(statement: str) -> list[str]:
    if quoted := _QUOTED.findall(statement):
        return [double or single for double, single in quoted]
    match = _IMPORTED.match(statement)
    return [match[1].rstrip(":\\")] if match else []
