"""The SDK's real client, made synchronous, on each transport."""

import os
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from helpers import PATIENCE
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Tool


class Host:
    def __init__(self, portal: BlockingPortal, client: Client) -> None:
        self._portal, self.client = portal, client

    def tools(self) -> list[Tool]:
        return self._portal.call(self.client.list_tools).tools

    def attempt(self, tool: str, **arguments: Any) -> tuple[bool, str]:
        """Whether it failed, and its text."""
        result = self._portal.call(self.client.call_tool, tool, arguments)
        return result.is_error, result.content[0].text

    def __call__(self, tool: str, **arguments: Any) -> str:
        failed, text = self.attempt(tool, **arguments)
        assert not failed, text
        return text

    def refuses(self, tool: str, **arguments: Any) -> str:
        failed, text = self.attempt(tool, **arguments)
        assert failed, f"{tool}: {text}"
        return text


@contextmanager
def connect(server: Any, mode: str = "legacy") -> Iterator[Host]:
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode, read_timeout_seconds=PATIENCE)) as client,
    ):
        yield Host(portal, client)


def stdio(store: Path | str, **variables: str) -> StdioServerParameters:
    env = os.environ | {"KNARR_STORE": str(store), "KNARR_EMBEDDER": "none"} | variables
    return StdioServerParameters(command=sys.executable, args=["-m", "knarr", "mcp"], env=env)


@asynccontextmanager
async def http(url: str, key: str | None = None) -> AsyncIterator[Any]:
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=PATIENCE, trust_env=False) as client,
        streamable_http_client(f"{url}/mcp", http_client=client) as streams,
    ):
        yield streams
