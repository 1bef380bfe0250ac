"""The installed skills. They are ordinary folders of the tree, so a SKILL.md that is simply written there counts."""

from knarr.errors import NotFound
from knarr.skills import manifest
from knarr.skills.results import Skill
from knarr.store import Identity, Transaction, nodes
from knarr.store.nodes import Node
from knarr.tree import reading
from knarr.uri import Uri, check_name, home

SHARED = Uri(("agent", "skills"))


def shelves(who: Identity, shared: bool | None) -> list[Uri]:
    """Where to look. The user's own skills come first, so one of them stands in for a shared one of its name."""
    private = home(who.user) / "skills"
    return [private, SHARED] if shared is None else [SHARED if shared else private]


def folder_of(tx: Transaction, name: str, shared: bool | None) -> Node:
    check_name("The skill's name", name)
    for shelf in shelves(tx.who, shared):
        if nodes.find(tx, shelf / name / manifest.FILE_NAME):
            return nodes.get(tx, shelf / name)
    raise NotFound(f"There is no skill called {name!r}. List the skills to see what there is.")


def every(tx: Transaction, shared: bool | None) -> list[Skill]:
    folders = [folder for shelf in shelves(tx.who, shared) for folder in nodes.children(tx, nodes.get(tx, shelf))]
    with_manifest = [folder for folder in folders if nodes.find(tx, folder.address / manifest.FILE_NAME)]
    return sorted((read(tx, folder) for folder in with_manifest), key=lambda skill: (skill.shared, skill.name))


def read(tx: Transaction, folder: Node) -> Skill:
    uri = folder.address
    file = nodes.get(tx, uri / manifest.FILE_NAME)
    text = "" if file.is_dir else reading.text_of(tx, file)
    said = manifest.validate(text.encode())
    return Skill(
        name=folder.name,
        uri=folder.uri,
        shared=not folder.owner,
        description=said.description or file.abstract,
        instructions=said.instructions if said.name or said.description else text,
        files=tuple(node.uri.removeprefix(uri.prefix) for node in nodes.below(tx, folder) if not node.is_dir),
        tags=said.tags,
        allowed_tools=said.allowed_tools,
    )
