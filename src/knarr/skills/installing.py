"""Installs skills. A sync stores in batches, but half a skill is no use, so each gets one transaction."""

from collections.abc import Collection, Sequence

from knarr.errors import Conflict, Error, Invalid, NotFound, Unavailable
from knarr.ingest import folder
from knarr.results import Skipped
from knarr.skills import library, manifest
from knarr.skills.offers import Offer, Origin
from knarr.skills.results import Skill, SkillsAdded
from knarr.store import Identity, Store, Transaction, nodes
from knarr.store.nodes import Node
from knarr.tree import directories, files, moving
from knarr.uri import Uri

MAX_FILES = 5000
MAX_BYTES = 256 * 2**20


def add(
    store: Store, who: Identity, offers: Sequence[Offer], shelf: Uri, only: Collection[str], replace: bool
) -> SkillsAdded:
    """A skill that cannot be installed spoils no other. If none can be, the first one's error is raised."""
    named = [(offer.validate().name, offer) for offer in offers]
    if missing := set(only) - {name for name, _ in named}:
        offered = ", ".join(name for name, _ in named if name) or "none with a name"
        raise NotFound(f"The source has no skill called {', '.join(sorted(missing))}. It has: {offered}.")
    installed: dict[str, Skill] = {}
    skipped: list[Skipped] = []
    errors: list[Error] = []
    for name, offer in named:
        if only and name not in only:
            continue
        try:
            if name in installed:
                raise Conflict(f"Another skill in the source is called {name!r} too.")
            installed[name] = _install(store, who, offer, shelf, replace)
            skipped += offer.skipped
        except (Invalid, Conflict, Unavailable) as error:
            errors.append(error)
            skipped.append(Skipped(offer.path or name, str(error).rstrip(".")))
    if not installed:
        raise errors[0]
    return SkillsAdded(tuple(installed.values()), tuple(skipped))


def origin_of(tx: Transaction, skill: Node) -> Origin | None:
    row = tx.row("relations.skill_origin", node=skill.id)
    return Origin(*row) if row else None


def _install(store: Store, who: Identity, offer: Offer, shelf: Uri, replace: bool) -> Skill:
    said = offer.validate()
    if not said.valid:
        reasons = " ".join(error.message for error in said.errors)
        raise Invalid(f"The skill {said.name or offer.folder or 'given'} is not valid. {reasons}")
    root = shelf / said.name
    prepared = {root / name: files.prepare(root / name, content) for name, content in _contents(offer).items()}
    for uri in prepared:
        directories.check_writable(who, uri)

    with store.change(who, "skill", root) as tx:
        directory = directories.ensure(tx, root)
        stored = nodes.below(tx, directory)
        known = origin_of(tx, directory)
        is_refresh = known and offer.origin and known.location == offer.origin.location
        if not replace and not is_refresh and _would_lose(stored, prepared, offer):
            raise Conflict(f"There is another skill at {root}. Update it, or add this with replace=True (--replace).")
        if offer.is_whole:
            _remove_others(tx, stored, prepared)
        for uri, file in prepared.items():
            files.put(tx, uri, file)
        if offer.origin:
            tx.run("relations.set_skill_origin", node=directory.id, **offer.origin._asdict())
        return library.read(tx, directory)


def _contents(offer: Offer) -> dict[str, bytes]:
    for each in offer.skipped:
        if isinstance(each, folder.Unreadable):
            raise Unavailable(f"The skill would lack {each.path}: {each.reason}.")
    try:
        if len(offer.files) > MAX_FILES or sum(path.stat().st_size for path in offer.files.values()) > MAX_BYTES:
            raise Invalid(f"A skill can have at most {MAX_FILES:,} files and {MAX_BYTES // 2**20} MB.")
        contents = {name: path.read_bytes() for name, path in offer.files.items()}
    except OSError as error:
        raise Unavailable(f"Cannot read {error.filename}: {error.strerror}.") from None
    for name in [name for name, content in contents.items() if folder.holds_private_key(content)]:
        del contents[name]
        offer.skipped.append(Skipped(f"{offer.path}/{name}".removeprefix("./"), folder.SECRET))
    return contents | {manifest.FILE_NAME: offer.manifest}


def _would_lose(stored: list[Node], prepared: dict[Uri, files.Prepared], offer: Offer) -> bool:
    contents = {uri: file.body.content for uri, file in prepared.items()}
    at_stake = (node for node in stored if not node.is_dir and (offer.is_whole or node.address in contents))
    return any(node.content != contents.get(node.address) for node in at_stake)


def _remove_others(tx: Transaction, stored: list[Node], kept: Collection[Uri]) -> None:
    folders = {uri.parts[:depth] for uri in kept for depth in range(len(uri.parts))}
    for node in reversed(stored):  # children before their parents
        if not (node.address.parts in folders if node.is_dir else node.address in kept):
            moving.remove(tx, node)
