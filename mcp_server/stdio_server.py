"""Serving over standard input and output."""

import asyncio
import os
import signal
from concurrent.futures import ThreadPoolExecutor

from mcp.server.mcpserver import MCPServer


def run_on_stdio(server: MCPServer) -> None:
    """Serve until the input ends. A signal ends the process, once running calls have finished."""

    async def serve() -> None:
        loop, calls = asyncio.get_running_loop(), ThreadPoolExecutor()
        loop.set_default_executor(calls)

        def stop(number: int) -> None:
            calls.shutdown(cancel_futures=True)
            # The SDK reads in a thread, for which an ordinary exit would wait until the next line.
            os._exit(128 + number)

        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda number, _: loop.call_soon_threadsafe(stop, number))
        await server.run_stdio_async()

    asyncio.run(serve())
