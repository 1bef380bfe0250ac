"""Writing files: the parsing that needs no transaction, and then the rows."""

from dataclasses import dataclass, replace

from knarr import checks
from knarr.errors import Conflict, Invalid
from knarr.layers import model_texts
from knarr.layers.extractive import Summary, summarise_file
from knarr.layers.sampling import SKILL_FILE
from knarr.parse import Document, parse
from knarr.parse.decoding import decode
from knarr.relations import captions, references
from knarr.results import Written
from knarr.store import Identity, Store, Transaction, blobs, nodes, passages
from knarr.store.blobs import Blob
from knarr.store.clearance import WRITE
from knarr.store.nodes import Body, Node, Provenance
from knarr.store.passages import Cut, Place
from knarr.tree import directories
from knarr.tree.front_matter import MEMORY_HEADER
from knarr.uri import Uri

MODES = ("replace", "append", "create")
MAX_FILE_BYTES = 256 * 2**20
# PDF, zip and older Office files. Some of them pass for text, but words added to the end would be lost or do damage.
_DOCUMENT_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Prepared:
    """A file that is ready to be stored."""

    body: Body
    blobs: tuple[Blob, ...]
    cuts: list[Cut]
    overview: str
    problem: str = ""
    references: tuple[str, ...] = ()


def prepare(uri: Uri, content: str | bytes) -> Prepared:
    data = content.encode() if isinstance(content, str) else content
    if len(data) > MAX_FILE_BYTES:
        raise Invalid(f"{uri} would have {len(data):,} bytes, and the limit for a file is {MAX_FILE_BYTES:,}.")
    document = parse(uri.name, content)
    text = document.text.encode()
    if uri.kind == "memory":
        document = _without_bookkeeping(uri, document)
    summary = summarise_file(uri.name, document, len(data))

    packed = [blobs.pack(data)]
    if text != data and document.form != "binary":
        packed.append(blobs.pack(text))
    text_hash = None if document.form == "binary" else packed[-1].hash
    cuts = [Cut(p.text, p.heading, " ".join(p.defines), p.first_line, p.last_line) for p in document.passages]
    body = Body(document.form, len(data), packed[0].hash, text_hash, summary.abstract)
    if uri.kind == "memory":
        cuts = _line_by_line(text.decode()) or cuts
    # A file with no words still has one passage, so that its name can be found.
    cuts = cuts or [Cut("", "", "", 1, 1)]
    return Prepared(
        body, tuple(packed), cuts, summary.overview, document.problem, references.in_document(uri, document)
    )


def put(tx: Transaction, uri: Uri, file: Prepared, *, source: int | None = None, stamp: str | None = None) -> Node:
    """Store a file over whatever file is at `uri`. The same content again is no change."""
    tx.clearance.check(uri, WRITE)
    with_words = _with_model_text(tx, uri, file)
    file = with_words or file
    body = file.body._replace(source=source, stamp=stamp)
    node = nodes.find(tx, uri)
    if node and node.is_dir:
        raise Conflict(f"{uri} is a directory. Name a file inside it.")
    if node and (node.content, node.text, node.form) == (body.content, body.text, body.form):
        tx.run("nodes.set_source", id=node.id, source=source, stamp=stamp)
        if with_words:  # it may have just been renamed
            index(tx, node, file.cuts, Summary(body.abstract, file.overview))
            references.record(tx, node, file.references)
        return node

    parent = directories.ensure(tx, uri.parent, source)
    for blob in file.blobs:
        blobs.put(tx, blob)
    if not node or node.abstract != body.abstract:
        directories.mark_stale(tx, parent)
    node = nodes.update(tx, node, body) if node else nodes.create(tx, uri, parent.id, body)
    index(tx, node, file.cuts, Summary(body.abstract, file.overview))
    references.record(tx, node, file.references)
    return node


def put_unsearched(tx: Transaction, uri: Uri, text: str, abstract: str) -> Node:
    """Store one of knarr's own records, which can be read but has no passages."""
    blob = blobs.pack(text.encode())
    blobs.put(tx, blob)
    body = Body("record", len(text.encode()), blob.hash, blob.hash, abstract)
    node = nodes.find(tx, uri)
    return nodes.update(tx, node, body) if node else nodes.create(tx, uri, nodes.get(tx, uri.parent).id, body)


def index(tx: Transaction, node: Node, cuts: list[Cut], summary: Summary) -> None:
    """Store what derives from a file's content."""
    uri = node.address
    _summarise(tx, node, summary, sum(len(cut.text) for cut in cuts))
    passages.replace(tx, node.id, Place(node.owner, uri.peer, uri.kind, node.form, node.parent, uri.name), cuts, tx.now)
    if uri.kind == "memory" and node.text:
        from knarr.tree import memory_files

        memory_files.record(tx, node, blobs.get(tx, node.text).decode())


def renew_summary(tx: Transaction, node: Node) -> None:
    """Take up a model's summary of the file's present text, or ask for one."""
    _summarise(tx, node, Summary(node.abstract, nodes.overview(tx, node) or ""), characters_in(tx, node))


def characters_in(tx: Transaction, node: Node) -> int:
    count: int = tx.value("layers.characters", id=node.id)
    return count


def take_model_text(tx: Transaction, node: Node) -> None:
    """Make what a model saw or heard in a file its text. The file stays its source's, so a sync passes over it."""
    file = _with_model_text(tx, node.address, Prepared(node.body, (), [], ""))
    if file and file.body.text != node.text:
        for blob in file.blobs:
            blobs.put(tx, blob)
        node = nodes.update(tx, node, file.body._replace(source=node.source, stamp=node.stamp))
        index(tx, node, file.cuts, Summary(file.body.abstract, file.overview))
        captions.renew(tx, [node.id])  # what other files say of an image is among its passages
        directories.mark_stale(tx, nodes.get(tx, node.address.parent))


def write(store: Store, who: Identity, uri: Uri, content: str | bytes, mode: str, if_version: int | None) -> Written:
    checks.choice("mode", mode, MODES)
    if isinstance(content, bytes | bytearray | memoryview):
        content = bytes(content)
    else:
        checks.text("content", content, blank=True)
    if if_version is not None:
        checks.number("if_version", if_version, 0)
    directories.check_writable(who, uri)

    file = None if mode == "append" else prepare(uri, content)
    with store.change(who, mode, uri) as tx:
        if mode != "replace" or if_version is not None:
            existing = nodes.find(tx, uri)
            _check_expected(uri, existing, mode, if_version)
            if mode == "append" and existing and not existing.is_dir:
                content = _appended(tx, existing, content)
        node = put(tx, uri, file or prepare(uri, content))
    return Written(node.uri, node.version, node.size)


def stored_content(tx: Transaction, node: Node) -> str | bytes:
    """A file's content in the form in which preparing it again gives the same text."""
    assert node.content is not None
    data = blobs.get(tx, node.content)
    return data.decode() if node.text == node.content else data


def _summarise(tx: Transaction, node: Node, by_rules: Summary, characters: int) -> None:
    summary, writer = model_texts.for_file(tx, node, by_rules, characters)
    nodes.set_summary(tx, node, summary.abstract, summary.overview, Provenance(writer))
    if summary.abstract != node.abstract or node.name == SKILL_FILE:  # which is its folder's overview
        directories.mark_stale(tx, nodes.get(tx, node.address.parent))


def _with_model_text(tx: Transaction, uri: Uri, file: Prepared) -> Prepared | None:
    """The file with the words that a model has found for its bytes, if any."""
    written = model_texts.media_job(uri.name) and model_texts.get(tx, model_texts.media_key(file.body.content))
    if not written or not written.text:
        return None
    words = prepare(uri.parent / "words.md", written.text)
    body = file.body._replace(form=words.body.form, text=words.body.text, abstract=words.body.abstract)
    return replace(file, body=body, blobs=file.blobs + words.blobs, cuts=words.cuts, overview=words.overview)


def _check_expected(uri: Uri, existing: Node | None, mode: str, if_version: int | None) -> None:
    if existing and mode == "create":
        raise Conflict(f'{uri} exists already. Use mode="replace" or "append" to change it.')
    if if_version is not None and if_version != (existing.version if existing else 0):
        now = f"is at version {existing.version}" if existing else "does not exist"
        raise Conflict(f"{uri} {now}, and you expected version {if_version}. Read it again, and redo your change.")


def _appended(tx: Transaction, node: Node, addition: str | bytes) -> str | bytes:
    before = stored_content(tx, node)
    if isinstance(addition, bytes):
        return (before.encode() if isinstance(before, str) else before) + addition
    if isinstance(before, str):
        return before + addition
    text = None if before.startswith(_DOCUMENT_SIGNATURES) else decode(before)
    if text is None or node.text is None or model_texts.media_job(node.name):
        raise Invalid(f"{node.uri} is not text, so only bytes can be appended to it.")
    if _is_utf8(before):
        return before + addition.encode()  # its line ends and byte-order mark stay
    # UTF-8 added to another encoding would be neither, so the whole becomes UTF-8.
    return (text + addition).encode()  # as bytes, so that a table is still converted


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()  # UTF-16 can pass for it, but for its zeros
    except UnicodeDecodeError:
        return False


def _line_by_line(markdown: str) -> list[Cut]:
    """In a file that facts share, such as the profile, each is found and dated by itself."""
    header = MEMORY_HEADER.match(markdown)
    if not header or "\nfacts:" not in header[0]:
        return []
    lines = enumerate(markdown[header.end() :].split("\n"), header[0].count("\n") + 1)
    return [Cut(line.strip(), "", "", number, number) for number, line in lines if line.strip()]


def _without_bookkeeping(uri: Uri, document: Document) -> Document:
    """A memory's front matter is no part of what it says. Blank lines keep the line numbers right."""
    header = MEMORY_HEADER.match(document.text)
    if not header:
        return document
    statement = parse(uri.name, "\n" * header[0].count("\n") + document.text[header.end() :])
    return replace(statement, text=statement.text.lstrip("\n"))
