"""Serving over standard input and output."""

import asyncio
import os
import signal

from mcp.server.mcpserver import MCPServer
from uvicorn.loops.auto import auto_loop_factory

from ..agents.tools.computing import finish_calls


def run_on_stdio(server: MCPServer) -> None:
    """Serve until the input ends. A signal ends the process, and leaves no file half written."""

    async def serve() -> None:
        loop = asyncio.get_running_loop()

        def stop(number: int) -> None:
            finish_calls()
            # The SDK reads in a thread, for which an ordinary exit would wait until the next line.
            os._exit(128 + number)

        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda number, _: loop.call_soon_threadsafe(stop, number))
        await server.run_stdio_async()

    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        runner.run(serve())
