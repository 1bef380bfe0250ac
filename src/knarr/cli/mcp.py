"""The command that serves MCP on standard input and output."""

from knarr.cli import wording
from knarr.cli.app import command
from knarr.database import Database


@command(wording.nothing)
def mcp(db: Database) -> None:
    """Serve the store's tools to an MCP host, on standard input and output.

    Example: claude mcp add --scope user knarr -- knarr mcp
    """
    from knarr.mcp.server import serve_stdio

    serve_stdio(db)
