"""Open the zip of XML parts that a Word, PowerPoint, Excel or EPUB file is, within limits."""

import io
import posixpath
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat
from zipfile import ZipFile

from knarr.parse import limits
from knarr.parse.limits import Unreadable

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Link(NamedTuple):
    kind: str
    target: str


def is_package(data: bytes) -> bool:
    return data.startswith(b"PK")


def read_xml(source: bytes | str) -> Element:
    """Give a tree whose tags have no namespaces, which differ between versions of one format.

    An attribute in a namespace keeps a leading colon, since `id` and `r:id` occur side by side.
    """

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag.rpartition(":")[2], {key[max(key.rfind(":"), 0) :]: attributes[key] for key in attributes})

    def refuse_entity(*_: object) -> None:
        raise Unreadable("it declares XML entities, which are never expanded")

    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse_entity
    parser.Parse(source, True)
    return builder.close()


def attribute(element: Element, path: str, name: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get(name, "")


def resolve(part: str, reference: str) -> str:
    """The name of the part to which `part` refers."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(reference))).lstrip("/")


def of_kind(links: Iterable[Link], kind: str) -> list[str]:
    return [link.target for link in links if link.kind == kind]


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(_OLE_SIGNATURE):
            is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
            raise Unreadable(limits.ENCRYPTED if is_encrypted else "it is in the format of Office 2003 or earlier")
        self._zip = ZipFile(io.BytesIO(data))
        self._room = min(limits.MAX_UNPACKED_BYTES, max(limits.ALWAYS_UNPACKED_BYTES, len(data) * limits.MAX_EXPANSION))
        self._too_large = Unreadable(f"it unpacks to more than {self._room:,} bytes, the limit for a file of its size")
        parts = self._zip.infolist()
        self.names = {part.filename for part in parts}
        if len(parts) > limits.MAX_PARTS:
            raise Unreadable(f"it has more than {limits.MAX_PARTS:,} parts")
        if sum(part.file_size for part in parts) > self._room:
            raise self._too_large
        if any(part.flag_bits & 1 for part in parts):
            raise Unreadable(limits.ENCRYPTED)

    def read(self, name: str) -> bytes:
        """Every reading counts towards the limit, so referring to one part many times gains nothing."""
        size = self._zip.getinfo(name).file_size
        self._room -= size
        if self._room < 0:
            raise self._too_large
        with self._zip.open(name) as part:
            return part.read(size)

    def xml(self, name: str) -> Element:
        return read_xml(self.read(name))

    def links(self, part: str) -> dict[str, Link]:
        """What a part of an Office file refers to, by identifier. The part "" is the file itself."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self.names:
            return {}
        return {
            link.attrib["Id"]: Link(link.attrib["Type"].rpartition("/")[2], resolve(part, link.attrib["Target"]))
            for link in self.xml(listing)
            if link.get("TargetMode") != "External"
        }

    def main_part(self) -> str:
        return of_kind(self.links("").values(), "officeDocument")[0]
