"""What other files say of an image becomes passages of the image, so that those words find it."""

from collections.abc import Iterable

from knarr.store import Transaction, nodes, passages
from knarr.store.passages import Cut, Place

HEADING = "Shown as"  # tells these passages from the image's own
MOST_CAPTIONS = 16  # a logo may be on every page


def renew(tx: Transaction, images: Iterable[int]) -> None:
    for image in filter(None, (nodes.by_id(tx, id) for id in images)):
        said = tx.column("relations.captions", id=image.id, owner=image.owner, limit=MOST_CAPTIONS)
        stored = passages.cuts_of(tx, image.id)
        if set(said) != {cut.text for cut in stored if cut.heading == HEADING}:
            cuts = [cut for cut in stored if cut.heading != HEADING]
            cuts += [Cut(caption, HEADING, "", 1, 1) for caption in dict.fromkeys(said)]
            uri = image.address
            place = Place(image.owner, uri.peer, uri.kind, image.form, image.parent, uri.name)
            passages.replace(tx, image.id, place, cuts, tx.now)
