import argparse
import os
import sys

from ..agents import Workspace
from ..mcp_server import build_server
from ..motion.library import Library
from .options import add_model, settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--folder",
        metavar="DIR",
        help="the one folder that the tools read and write (default: $KINESIC_FOLDER, or your data folder)",
    )
    parser.add_argument(
        "--http", action="store_true", help="serve streamable HTTP at /mcp, not stdio"
    )
    parser.add_argument("--host", default="127.0.0.1", help="any but loopback needs $KINESIC_TOKEN")
    parser.add_argument("--port", type=int, default=8765, help="default: 8765; 0 takes a free one")
    add_model(parser)


def run(options: argparse.Namespace) -> int:
    library = Library(options.gestures)
    workspace = Workspace(
        options.folder, model=options.model, settings=settings(options), library=library
    )
    server = build_server(workspace)
    if not options.http:
        server.run()
        return 0

    from ..mcp_server.http_server import mcp_app
    from ..viewer.web.guard import TOKEN_VARIABLE
    from ..viewer.web.server import serve

    def announce(url: str) -> None:
        print(
            f"Serving MCP at {url}/mcp, with files in {workspace.folder}",
            file=sys.stderr,
            flush=True,
        )

    serve(mcp_app(server), options.host, options.port, os.environ.get(TOKEN_VARIABLE), announce)
    return 0
