"""Links, the relations that files make by their text, and images found by what is said of them."""

import json
import random

import pytest
from helpers import RESOURCES, make_folder, uris

import knarr

P = f"{RESOURCES}/p"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(40)
PROJECT = {
    "README.md": "See [it](docs/my%20guide.md#top), [web](https://example.org/a.md), `[no](web/util.ts)` and [d][x].\n"
    "\n```\n[no](web/app.ts)\n```\n\n[x]: docs/\n",
    "docs/my guide.md": "[back](../README.md) and [myself](<my guide.md>)",
    "docs/index.md": "Nothing.",
    "src/pkg/__init__.py": "from . import a\n",
    "src/pkg/a.py": "import os\nfrom pkg.sub import (\n    b as c,\n    Thing,\n)\n",
    "src/pkg/sub/b.py": "def f():\n    from ..a import g\n",
    "tests/test_a.py": "import pkg.a\n",
    "web/app.ts": "import {u} from './util.js'\nconst l = require('./lib')\nimport react from 'react'\n",
    "web/util.ts": "export const u = 1\n",
    "web/lib/index.js": "export * from '../util'\n",
    "own.py": "import p.tests.test_a\n",
    "c/main.c": '#include "x.h"\n',
    "include/x.h": "int x;\n",
    "j/org/A.java": "import org.B;\nclass A {}\n",
    "j/org/B.java": "class B {}\n",
    "rs/lib.rs": "mod one;\n",
    "rs/one.rs": "use crate::two::Thing;\n",
    "rs/two/mod.rs": "pub struct Thing;\n",
}
EDGES = {
    ("README.md", "docs/my guide.md"),
    ("README.md", "docs/index.md"),
    ("docs/my guide.md", "README.md"),
    ("src/pkg/__init__.py", "src/pkg/a.py"),
    ("src/pkg/a.py", "src/pkg/sub/b.py"),
    ("src/pkg/sub/b.py", "src/pkg/a.py"),
    ("tests/test_a.py", "src/pkg/a.py"),
    ("web/app.ts", "web/util.ts"),
    ("web/app.ts", "web/lib/index.js"),
    ("web/lib/index.js", "web/util.ts"),
    ("own.py", "tests/test_a.py"),
    ("c/main.c", "include/x.h"),
    ("j/org/A.java", "j/org/B.java"),
    ("rs/lib.rs", "rs/one.rs"),
    ("rs/one.rs", "rs/two/mod.rs"),
}


def edges(db, root):
    found = ((entry.uri, each.uri) for entry in db.tree(root) for each in db.relations(entry.uri, "out"))
    return {(source.removeprefix(f"{root}/"), target.removeprefix(f"{root}/")) for source, target in found}


@pytest.mark.parametrize("seed", range(4))
def test_links_and_imports_relate_files_in_whatever_order_they_arrive(words_db, seed):
    words_db.write(f"{RESOURCES}/pkg/sub.py", "other = 'project'")
    for name in random.Random(seed).sample(list(PROJECT), len(PROJECT)):
        words_db.write(f"{P}/{name}", PROJECT[name])
    assert edges(words_db, P) == EDGES


def test_relations_survive_moves_and_copies_and_go_with_removals(words_db, tmp_path):
    db, moved = words_db, f"{RESOURCES}/moved"
    copy = db.stat("viking://~/resources").uri + "/copy"
    db.add(make_folder(tmp_path / "p", PROJECT))
    db.link(f"{P}/web", f"{P}/docs", "described in")
    db.mv(P, moved)
    db.mv(f"{moved}/web/util.ts", f"{moved}/tools.ts")
    db.cp(moved, copy, recursive=True)
    expected = {(a, b.replace("web/util", "tools")) for a, b in EDGES} | {("web", "docs")}
    assert edges(db, moved) == edges(db, copy) == expected

    db.rm(f"{moved}/docs", recursive=True)
    db.write(f"{moved}/web/app.ts", "export {}")
    assert db.relations(f"{moved}/README.md") == db.relations(f"{moved}/web") == []
    assert uris(db.relations(f"{moved}/tools.ts")) == [f"{moved}/web/lib/index.js"]
    db.mv(f"{copy}/docs", f"{moved}/docs")
    assert f"{moved}/docs/index.md" in uris(db.relations(f"{moved}/README.md"))


def test_a_link_has_a_reason_and_two_ends(words_db):
    a, b = words_db.write(f"{P}/a.md", "A").uri, words_db.write(f"{P}/b.md", "[a](a.md)").uri
    words_db.link(a, b, "first")
    words_db.link(a, [b], "explains")
    assert [(r.direction, r.reason, r.automatic) for r in words_db.relations(b)] == [
        ("out", "links to", True),
        ("in", "explains", False),
    ]
    assert json.loads(words_db.read(f"{P}/.relations.json"))[0]["reason"] == "explains"
    words_db.unlink(a, b)
    with pytest.raises(knarr.NotFound, match="no link"):
        words_db.unlink(a, b)
    with pytest.raises(knarr.Invalid, match="Edit the file"):
        words_db.unlink(b, a)
    with pytest.raises(knarr.NotFound):
        words_db.link(a, [b, f"{P}/missing.md"])
    assert words_db.relations(a, "out") == []


def test_a_private_node_shows_in_nobody_elses_relations_or_searches(open_store):
    ann, bob = (open_store(user=name, embedder=None) for name in ("ann", "bob"))
    image = f"{P}/x.png"
    note = ann.write("viking://~/resources/note.md", f"![walrus]({image})").uri
    bob.write(image, PNG)
    ann.link(image, note, "secret")
    bob.cp(image, f"{P}/y.png")
    assert uris(ann.relations(image)) == [note, note]
    assert bob.relations(image) == ann.relations(f"{P}/y.png") == bob.find("walrus") == []
    assert json.loads(bob.read(f"{P}/.relations.json")) == []
    for call in (lambda: bob.link(image, note), lambda: bob.relations(note), lambda: bob.tag(note, "a=b")):
        with pytest.raises(knarr.Forbidden):
            call()

    ann.mv(note, f"{P}/note.md")
    assert image in uris(bob.find("walrus"))
    ann.mv(f"{P}/note.md", note)
    assert bob.find("walrus") == []


def test_an_image_is_found_by_the_text_that_refers_to_it(words_db):
    db, page, image = words_db, f"{P}/page.md", f"{P}/img/1.png"
    db.write(page, "Gulls fly. The harbour ![a longship](img/1.png) at dawn. Herring swim.")
    db.write(image, PNG)
    assert [image in uris(db.find(word)) for word in ("longship", "harbour", "dawn", "gulls", "herring")] == [
        *[True] * 3,
        *[False] * 2,
    ]
    db.write(page, 'The keel is oak.\n\n<img alt="planks" src="img/1.png">')
    db.write(image, PNG + b"\0")
    db.mv(image, image := f"{P}/2.png")
    assert db.find("longship") == [] and image in uris(db.find("keel")) and image in uris(db.find("planks"))
    db.rm(page)
    assert db.find("keel") == []


def test_commands(cli, words_db):
    a, b = (words_db.write(f"{P}/{name}.md", "rope").uri for name in "ab")
    cli("link", a, b, "--reason", "why")
    assert cli("relations", b) == f"<- {a}: why\n"
    assert cli("tag", a, "team=x") == "team=x\n"
    assert uris(cli.json("ls", P, "--tag", "team=x", "--since", "1h")) == [a]
