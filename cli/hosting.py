"""What the commands that run a server share."""

import argparse
import gc
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..agents import Workspace
from ..motion.library import Library
from .options import add_model, settings

if TYPE_CHECKING:
    from starlette.types import ASGIApp


def add_hosting(parser: argparse.ArgumentParser, port: int) -> None:
    parser.add_argument(
        "--folder",
        metavar="DIR",
        help="the one folder that is read and written (default: $KINESIC_FOLDER, or your own data)",
    )
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs $KINESIC_TOKEN")
    parser.add_argument(
        "--port", type=int, default=port, help=f"default: {port}; 0 takes a free one"
    )
    add_model(parser)


def workspace_of(options: argparse.Namespace) -> Workspace:
    library = Library(options.gestures)
    return Workspace(
        options.folder, model=options.model, settings=settings(options), library=library
    )


@contextmanager
def starting() -> Iterator[None]:
    """Pause garbage collection while a server loads, then exempt what it loaded for good.

    The SDKs make hundreds of thousands of objects that live as long as the process. Scanning them
    slows the start, and later would pause every request at once.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def host(
    app: "ASGIApp", options: argparse.Namespace, announcement: str, **allowed: Collection[str]
) -> None:
    """Serve until interrupted. `{url}` in the announcement stands for the address.

    `allowed` has the guard's `open_paths`, `origins` and `uploads`.
    """
    from ..hosting.server import serve

    serve(app, *address_of(options), lambda url: announce(url, announcement), **allowed)


def address_of(options: argparse.Namespace) -> tuple[str, int, str]:
    """Return the host, the port and the token."""
    from ..hosting.guard import TOKEN_VARIABLE

    return options.host, options.port, os.environ.get(TOKEN_VARIABLE, "").strip()


def announce(url: str, announcement: str) -> None:
    print(announcement.replace("{url}", url, 1), file=sys.stderr, flush=True)
