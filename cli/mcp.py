import argparse

from .hosting import add_hosting, host, starting, workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--http", action="store_true", help="serve streamable HTTP, not stdio")
    add_hosting(parser, port=8765)


def run(options: argparse.Namespace) -> int:
    workspace = workspace_of(options)
    with starting():
        from ..mcp_server.server import counting_server
        from ..mcp_server.speeding_up import speed_up_if_busy

        server = counting_server(workspace, speed_up_if_busy)
    if not options.http:
        from ..mcp_server.stdio_server import run_on_stdio

        run_on_stdio(server)
        return 0

    from ..mcp_server.http_server import mcp_app

    host(mcp_app(server), options, f"Serving MCP at {{url}}/mcp, with files in {workspace.folder}")
    return 0
