"""Fixtures for every test: real stores in temporary folders, kept apart from the user's own settings and data."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pytest
from helpers import Cli, ScriptedEmbedder
from scripted import ScriptedServer

import knarr

if TYPE_CHECKING:
    from serving import Served


@pytest.fixture(autouse=True, scope="session")
def _isolated_user(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """A home of its own. Only the Hugging Face cache is the user's, so that the model downloads once."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME") or str(cache / "huggingface"))
        for name in [name for name in os.environ if name.startswith("KNARR_")]:
            patch.delenv(name)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(home))
        patch.setenv("XDG_CONFIG_HOME", str(home / "config"))
        patch.setenv("XDG_DATA_HOME", str(home / "data"))
        yield


@pytest.fixture
def store(tmp_path: Path) -> Path:
    """The folder of this test's store. The fixtures below all open it."""
    return tmp_path / "store"


@pytest.fixture
def open_store(store: Path) -> Iterator[Callable[..., knarr.Database]]:
    """`knarr.open` on this test's store. What it opens is closed when the test ends."""
    with ExitStack() as opened:
        yield lambda **options: opened.enter_context(knarr.open(store, **options))


@pytest.fixture
def db(open_store: Callable[..., knarr.Database]) -> knarr.Database:
    """The store with the real embedding model."""
    return open_store()


@pytest.fixture
def embedder() -> ScriptedEmbedder:
    return ScriptedEmbedder()


@pytest.fixture
def scripted_db(open_store: Callable[..., knarr.Database], embedder: ScriptedEmbedder) -> knarr.Database:
    """The store with `embedder` as its model."""
    return open_store(embedder=embedder)


@pytest.fixture
def words_db(open_store: Callable[..., knarr.Database]) -> knarr.Database:
    """The store with no model, where a hit always means that a word matched."""
    return open_store(embedder=None)


@pytest.fixture
def server() -> Iterator[ScriptedServer]:
    """An OpenAI-compatible server that answers as the test tells it to."""
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def cli(store: Path) -> Cli:
    return Cli(store)


@pytest.fixture
def served(store: Path) -> Iterator["Served"]:
    """knarr's own server on this test's store, with no model. `serving.serve` takes one."""
    from serving import serve  # here, so that the library's tests do not load the server

    with serve(store) as running:
        yield running
