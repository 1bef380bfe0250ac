"""The command that serves HTTP."""

from functools import partial

import click

from knarr import opening, settings
from knarr.cli.app import _shared_options, knarr


@knarr.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback needs a root key.")
@click.option("--port", type=click.IntRange(0, 65535), default=1933, show_default=True, help="0 takes a free one.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes.")
@click.option("--rate", type=click.IntRange(1), help="Most requests a second from one caller to one worker.")
@_shared_options
def serve(host: str, port: int, workers: int, rate: int | None) -> None:
    """Serve the store over HTTP, with MCP at /mcp and the reference at /docs.

    \b
    Example:
      knarr serve --port 1933 --workers 2
    """
    from knarr.server import limits, running

    given = click.get_current_context().meta
    if "knarr.account" in given or "knarr.user" in given:
        raise click.UsageError("A server takes the account and the user from each request.")
    store = given.get("knarr.store") or settings.load().store
    if store.lower().startswith(("http://", "https://")):
        raise click.UsageError("The store is another server. Name the folder to serve with --store.")
    running.serve(partial(opening.open, store), host, port, workers, rate or limits.REQUESTS_PER_SECOND)
