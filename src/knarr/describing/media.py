"""The jobs that find words for images, scanned pages and recordings."""

import io
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PIL import Image as Pillow
from PIL import ImageOps, UnidentifiedImageError

from knarr.describing import prompts
from knarr.describing.asking import ask
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.layers import model_texts
from knarr.layers.model_texts import ModelText
from knarr.models.chat import Image
from knarr.models.ledger import Cost
from knarr.store import Identity, blobs, nodes
from knarr.store.jobs import Claim
from knarr.tree import files

# Hosted models scale a larger image down themselves.
LONGEST_SIDE = 1568
ICON_SIDE = 32
_LINE_WIDTH = 120
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
_PAGE_HEADING = "## Page {}"
_PAGE_MARK = re.compile(r"^## Page (\d{1,9})$", re.MULTILINE)


def find_words(engine: Engine, job: Claim) -> None:
    with engine.store.read(job.who) as tx:
        node = nodes.by_id(tx, job.node)
        if not node or not node.content or model_texts.media_job(node.name) != job.kind:
            return
        if not model_texts.may_describe(tx, node, job.kind):
            return
        key, data = model_texts.media_key(node.content), blobs.get(tx, node.content)
        written = model_texts.get(tx, key)
        parsed = blobs.get(tx, node.text).decode() if node.text else ""

    if written is None:
        suffix = model_texts.suffix(node.name)
        if job.kind == "transcribe":
            text = _transcript(engine, job.who, data, suffix)
        else:
            text = (_with_scanned_pages if suffix == "pdf" else _with_caption)(engine, job.who, data, parsed)
        written = ModelText(engine.describers[job.kind].model, text)

    with engine.store.change(job.who, job.kind, node.address, cause=job.change) as tx:
        model_texts.put(tx, key, written)
        if node := nodes.by_id(tx, job.node):
            files.take_model_text(tx, node)


def caption(engine: Engine, who: Identity, data: bytes) -> ModelText:
    if engine.vision is None:
        raise Invalid("Searching by an image needs a vision model. Set vision_model.")
    return _look(engine, who, data, "image", prompts.IMAGE, prompts.IMAGE_COST)


def _with_caption(engine: Engine, who: Identity, data: bytes, parsed: str) -> str:
    if max(_size_of(data)) <= ICON_SIDE:
        return ""
    return f"{_marked(caption(engine, who, data), 'the image')}\n{parsed}".strip() + "\n"


def _with_scanned_pages(engine: Engine, who: Identity, data: bytes, parsed: str) -> str:
    """The parsed text with each scanned page in its place, or "" if there is none. Pages are cached one by one."""
    from knarr.parse.pdf import scanned_pages

    scanned = {
        number: _marked(_look(engine, who, image, "page", prompts.PAGE, prompts.PAGE_COST), "the scanned page")
        for number, image in scanned_pages(data)
    }
    if not scanned:
        return ""
    opening, *rest = _PAGE_MARK.split(parsed)
    pages: dict[int, str] = {}
    for number, text in zip(map(int, rest[::2]), rest[1::2], strict=True):
        pages[number] = pages.get(number, "") + text
    blocks = [opening]
    for number in sorted(pages | scanned):
        blocks += [_PAGE_HEADING.format(number), scanned.get(number, ""), pages.get(number, "")]
    return "\n\n".join(filter(None, map(str.strip, blocks))) + "\n"


def _transcript(engine: Engine, who: Identity, data: bytes, suffix: str) -> str:
    assert engine.transcriber is not None
    call = partial(engine.transcriber.text, data, suffix)
    heard = ask(engine, who, "transcribe", f"speech {blobs.hash_of(data)}", prompts.recording_cost(len(data)), call)
    # A transcript comes as one line, and passages are addressed by their lines.
    lines = "\n".join(textwrap.fill(line, _LINE_WIDTH) for line in heard.text.splitlines())
    return _marked(heard._replace(text=lines), "the recording") if lines else ""


def _look(engine: Engine, who: Identity, data: bytes, task: str, system: str, cost: Cost) -> ModelText:
    def call() -> str:
        assert engine.vision is not None
        return engine.vision.text(system, f"Here is the {task}.", max_tokens=cost.output_tokens, images=[_jpeg(data)])

    return ask(engine, who, "caption", f"{task} {blobs.hash_of(data)}", cost, call)


def _marked(written: ModelText, origin: str) -> str:
    """The mark comes last, so that an abstract begins with what was seen or heard."""
    return f"{written.text}\n\n[Written by the model {written.model} from {origin}.]\n"


def _size_of(data: bytes) -> tuple[int, int]:
    with _opened(data) as picture:
        return picture.size


def _jpeg(data: bytes) -> Image:
    """Upright, small enough, in a format that every server reads, and without metadata such as where it was taken."""
    with _opened(data) as picture:
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(picture).convert("RGBA")
    flat = Pillow.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    encoded = io.BytesIO()
    flat.save(encoded, "JPEG", quality=88)
    return Image("image/jpeg", encoded.getvalue())


@contextmanager
def _opened(data: bytes) -> Iterator[Pillow.Image]:
    try:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as picture:
            yield picture
    except (OSError, ValueError, SyntaxError, Pillow.DecompressionBombError) as error:
        cause = "its format is unknown" if isinstance(error, UnidentifiedImageError) else str(error).rstrip(".")
        raise Invalid(f"The image cannot be read: {cause}") from None
