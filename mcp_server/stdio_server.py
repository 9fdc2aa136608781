"""Serving over standard input and output."""

import asyncio
import os
import signal
from collections.abc import Callable
from functools import partial

from mcp.server.mcpserver import MCPServer
from uvicorn.loops.auto import auto_loop_factory

from ..agents.tools.computing import finish_calls


def run_on_stdio(server: MCPServer) -> None:
    """Serve until the input ends. A signal ends the process, and leaves no file half written."""

    async def serve() -> None:
        _on_signals(partial(asyncio.get_running_loop().call_soon_threadsafe, _stop))
        await server.run_stdio_async()
        _on_signals(_stop)  # The exit may have to wait for a thread, when the loop is gone.

    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        runner.run(serve())


def _on_signals(stop: Callable[[int], object]) -> None:
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda number, _: stop(number))


def _stop(number: int) -> None:
    finish_calls()
    # The SDK reads in a thread, for which an ordinary exit would wait until the next line.
    os._exit(128 + number)
