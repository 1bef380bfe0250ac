"""Real text that every machine has, the standard library's source, and stores that hold it."""

import hashlib
import random
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import knarr
from knarr.parse import Document, parse

CHECKOUT = Path(__file__).parents[2]
CACHE = CHECKOUT / ".cache" / "speed"
LIBRARY = Path(sysconfig.get_path("stdlib"))
STORE_PASSAGES = 10_000
# Tables of data, and what only some installations have.
_LEFT_OUT = {"encodings", "pydoc_data", "test", "tests", "idlelib", "lib2to3", "site-packages", "dist-packages"}


@cache
def sources(passages: int) -> dict[Path, Document]:
    """Files drawn from all over the library, until they have this many passages."""
    paths = [path for path in sorted(LIBRARY.rglob("*.py")) if _LEFT_OUT.isdisjoint(path.relative_to(LIBRARY).parts)]
    random.Random(0).shuffle(paths)
    chosen, count = {}, 0
    for path in paths:
        chosen[path] = parse(path.name, path.read_bytes())
        count += len(chosen[path].passages)
        if count >= passages:
            return chosen
    raise SystemExit(f"{LIBRARY} has only {count:,} passages, and {passages:,} are needed.")


def copy_sources(passages: int, folder: Path) -> Path:
    for path in sources(passages):
        copy = folder / path.relative_to(LIBRARY)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
    return folder


def sentences(count: int) -> list[str]:
    """Distinct first sentences of docstrings. As queries, each has an answer in the large store."""
    leads = {heading.lead for document in sources(STORE_PASSAGES).values() for heading in document.outline}
    return random.Random(0).sample(sorted(lead for lead in leads if 5 <= len(lead.split()) <= 20), count)


@contextmanager
def scratch() -> Iterator[Path]:
    """On the checkout's disk, because the system's temporary folder may be in memory, where a sync is free."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="scratch-") as folder:
        yield Path(folder)


@contextmanager
def large_store() -> Iterator[Path]:
    """A copy of the fully embedded store, so that no measurement changes what the next one sees."""
    built = CACHE / f"store-{_fingerprint()}"
    with scratch() as folder:
        if not built.exists():
            print(f"Embedding {STORE_PASSAGES:,} passages, once…", file=sys.stderr)
            with knarr.open(folder / "new") as db:
                db.add(copy_sources(STORE_PASSAGES, folder / "library"))
                wait_until_embedded(db, STORE_PASSAGES)
            (folder / "new").rename(built)
        yield shutil.copytree(built, folder / "store")


def wait_until_embedded(db: knarr.Database, passages: int) -> None:
    """Without its model knarr carries on with words alone, which is not what is to be measured."""
    db.wait()
    status = db.status()
    if status.notes or any(status.jobs.values()) or status.counts["passages"] < passages:
        raise SystemExit(f"The store does not hold {passages:,} embedded passages: {status}")


@cache
def _fingerprint() -> str:
    """Of what decides the store's content. An index that is out of date rebuilds itself."""
    package = Path(knarr.__file__).parent
    deciding = sorted([*package.glob("parse/*.py"), *package.glob("store/migrations/*.sql")])
    return hashlib.sha256(b"".join([sys.version.encode(), *map(Path.read_bytes, deciding)])).hexdigest()[:12]
