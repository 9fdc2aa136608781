import argparse

from ..mcp_server.engine import engine_app
from .hosting import add_hosting, host, workspace_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hosting(parser, port=8766)


def run(options: argparse.Namespace) -> int:
    workspace = workspace_of(options)
    # A missing key, or a broken gesture file, should stop the server now and not its first player.
    model = workspace.model.name
    about = f"{len(list(workspace.library))} gestures, and {model}"
    if model == "offline":
        about += ", whose lines are scripted (choose a language model with --model)"
    host(engine_app(workspace), options, f"Chat and engine routes at {{url}}/ with {about}")
    return 0
