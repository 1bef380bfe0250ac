"""`knarr.open`: from a location and the settings to a database."""

import os
from enum import Enum
from pathlib import Path

from knarr import settings
from knarr.database import Database
from knarr.engine import Engine
from knarr.errors import Invalid
from knarr.models import configured as models
from knarr.models.embedder import Embedder, Model
from knarr.store import Identity
from knarr.uri import check_name

_UNNAMED = settings.Settings(store="")


class _Default(Enum):
    FROM_SETTINGS = 0


def open(
    location: str | os.PathLike[str] | None = None,
    *,
    account: str | None = None,
    user: str | None = None,
    api_key: str | None = None,
    embedder: Embedder | str | _Default | None = _Default.FROM_SETTINGS,
) -> Database:
    """Open the store in a folder, which is created if it is new, or on a server at an http:// or https:// URL.

    What is not given comes from the settings, and a server's `api_key` from KNARR_API_KEY.
    `embedder` is a hub name, a folder, an object that follows `Embedder`, or None to search by words alone.
    """
    configured = settings.load()
    who = Identity(
        check_name("The account", configured.account if account is None else account),
        check_name("The user", configured.user if user is None else user),
    )
    location = configured.store if location is None else location
    if isinstance(location, str) and location.lower().startswith(("http://", "https://")):
        if not isinstance(embedder, _Default):
            raise Invalid("A server has its own embedder. Choose it in the server's settings.")
        # A name that nobody chose is left to the server, or to the key.
        account = who.account if account or who.account != _UNNAMED.account else None
        user = who.user if user or who.user != _UNNAMED.user else None
        return _on_server(location, os.environ.get("KNARR_API_KEY") if api_key is None else api_key, account, user)
    if api_key is not None:
        raise Invalid("api_key is for a server. A store in a folder is guarded by the folder's permissions.")
    folder = _folder(location)
    model = _model(models.embedder(configured) if isinstance(embedder, _Default) else embedder)

    engine = Engine(
        folder,
        model,
        settings=configured,
        chat=models.chat(configured),
        reranker=models.reranker(configured),
        vision=models.vision(configured),
        transcriber=models.transcriber(configured),
    )
    try:
        return Database(engine, who, owns_engine=True)
    except BaseException:
        engine.close()
        raise


def _on_server(url: str, api_key: str | None, account: str | None, user: str | None) -> Database:
    from knarr.remote.client import RemoteDatabase
    from knarr.remote.connection import Connection

    return RemoteDatabase(Connection(url, api_key, account, user))


def _folder(location: str | os.PathLike[str]) -> Path:
    if not isinstance(location, str | os.PathLike) or not os.fspath(location) or "\0" in os.fspath(location):
        raise Invalid(f"A store is opened by the path of its folder, not by {location!r}.")
    scheme, is_url, _ = os.fspath(location).partition("://")
    if is_url:
        raise Invalid(f"A store is a folder or an http:// or https:// server. knarr cannot open {scheme}:// addresses.")
    folder = Path(location).expanduser().resolve()
    if folder.is_file():
        raise Invalid(f"{location} is a file, and a store is a folder.")
    return folder


def _model(embedder: Embedder | str | None) -> Model | None:
    chosen = models.local_embedder(embedder) if isinstance(embedder, str) else embedder
    return None if chosen is None else Model(chosen)
