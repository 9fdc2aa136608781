"""The HTTP clients that all of a provider's models share, so that a turn needs no handshake."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from functools import cache
from importlib import import_module
from typing import Any

import anyio
import httpx2

from .whole_replies import Restate, as_stream, is_whole


@cache
def http_clients(package: str, restate: Restate, proxy: str | None) -> dict[str, Any]:
    """Return the arguments that give a LangChain model its two clients."""
    sdk = import_module(package)
    anyio.get_available_backends()  # Or the first answer would wait for these imports.
    settings = {"verify": httpx2.create_ssl_context()} | ({"proxy": proxy} if proxy else {})
    pools = _Pools(lambda: sdk.DefaultAsyncHttpxClient(**settings))

    class Client(sdk.DefaultHttpxClient):
        def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
            response = super().send(request, **options)
            if not is_whole(request, response):
                return response
            return as_stream(request, response.read(), restate)

    class AsyncClient(sdk.DefaultAsyncHttpxClient):
        async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
            response = await (await pools.current()).send(request, **options)
            if not is_whole(request, response):
                return response
            return as_stream(request, await response.aread(), restate)

    return {"http_client": Client(**settings), "http_async_client": AsyncClient(**settings)}


class _Pools:
    """A client for each event loop, since a connection fails in any but the one that opened it."""

    def __init__(self, make: Callable[[], httpx2.AsyncClient]) -> None:
        self._make = make
        self._lives: dict[asyncio.AbstractEventLoop, AsyncGenerator[httpx2.AsyncClient]] = {}

    async def current(self) -> httpx2.AsyncClient:
        loop = asyncio.get_running_loop()
        if loop not in self._lives:
            self._lives[loop] = self._live(loop)
        return await anext(self._lives[loop])

    async def _live(self, loop: asyncio.AbstractEventLoop) -> AsyncGenerator[httpx2.AsyncClient]:
        # A loop tells no one of its end, but it does close its generators.
        client = self._make()
        try:
            while True:
                yield client
        finally:
            del self._lives[loop]
            await client.aclose()
