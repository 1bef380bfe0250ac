"""Where a page or a download goes in the tree."""

import hashlib
import mimetypes
import re
from email.message import Message
from urllib.parse import unquote, urlsplit

from knarr.ingest.locations import masked

HTML = ("text/html", "application/xhtml+xml")
_LONGEST_BYTES = 200
_DEEPEST = 16
_EXTENSIONS = {
    "application/octet-stream": "",
    "application/xhtml+xml": ".html",
    "application/xml": ".xml",
    "application/rss+xml": ".rss",
    "application/atom+xml": ".atom",
    "application/epub+zip": ".epub",
    "application/gzip": ".tar.gz",
    "application/x-gzip": ".tar.gz",
    "application/x-zip-compressed": ".zip",
    "application/yaml": ".yaml",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "text/markdown": ".md",
}
# An ending that names a format, which those of scripts on the server and of version numbers do not.
_FORMAT = re.compile(r"\.(?!(php|aspx?|jsp|cgi|do)\Z)[a-z][a-z0-9]{0,7}\Z", re.IGNORECASE)


def path_for(url: str, media_type: str, disposition: str = "") -> str:
    """The path below the site's folder, with an extension that tells the parser what it holds."""
    parts = urlsplit(masked(url))
    *folders, name = [unquote(part) for part in parts.path.split("/")]
    offered = _offered_name(disposition)
    name = offered or name or "index"
    if media_type in HTML:
        name += "" if name.lower().endswith((".html", ".htm", ".xhtml")) else ".html"
    elif not _FORMAT.search(name):
        name += _EXTENSIONS.get(media_type, mimetypes.guess_extension(media_type) or "")
    if parts.query and not offered:
        first, dot, rest = name.partition(".")
        name = f"{first}-{_digest(parts.query)}{dot}{rest}"
    return "/".join(map(safe_name, [*filter(None, folders[:_DEEPEST]), name]))


def safe_name(name: str) -> str:
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", name).encode(errors="replace").decode()
    if len(name.encode()) > _LONGEST_BYTES:
        return f"{name[:30]}-{_digest(name)}-{name[-12:]}"
    return name if name.strip(".") else "_"


def _offered_name(disposition: str) -> str:
    header = Message()
    header["Content-Disposition"] = disposition
    return re.split(r"[/\\]", header.get_filename() or "")[-1]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
