"""Running the `kinesic` command's servers as users do."""

import asyncio
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import httpx2
import uvicorn

from kinesic.hosting.sockets import Socket

KINESIC = [sys.executable, "-m", "kinesic.cli"]


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: str = ""
    """All that it printed after its address. Known once it has stopped."""


@contextmanager
def started(*arguments, workers=1, **variables):
    """Start a server on a free loopback port, and stop it afterwards as Ctrl-C would.

    `workers` is for `serve`. None leaves them to the command.
    """
    if arguments[0] == "serve" and workers:
        arguments += "--workers", workers
    command = [*KINESIC, *map(str, arguments), *([] if "--port" in arguments else ["--port", "0"])]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with (
        subprocess.Popen(command, env=os.environ | variables, **streams) as process,
        ThreadPoolExecutor(1) as reader,
    ):
        try:
            announcement = process.stdout.readline()
            url = re.search(r"http://[^\s,]+", announcement)
            assert url, announcement + process.stdout.read()
            log = reader.submit(process.stdout.read)
            yield (server := Server(url[0], process))
            process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            server.log = log.result(timeout=60)
        finally:
            process.kill()
    assert "Traceback" not in server.log, server.log


@contextmanager
def running(*arguments, **variables):
    """The same, for a caller who needs only the URL."""
    with started(*arguments, **variables) as server:
        yield server.url


@asynccontextmanager
async def in_this_loop(app):
    """Serve an app in the running event loop, and give a client of it."""
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None, ws=Socket))
    serving = asyncio.create_task(server.serve())
    while not server.started:
        await asyncio.sleep(0.01)
    url = f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    try:
        async with httpx2.AsyncClient(base_url=url, timeout=120, trust_env=False) as client:
            yield client
    finally:
        server.should_exit = True
        await serving
