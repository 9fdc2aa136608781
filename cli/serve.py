import argparse
import os
from functools import partial
from typing import TYPE_CHECKING

from ..motion import KinesicError
from .hosting import add_hosting, address_of, announce, host, starting, workspace_of
from .options import add_voice, voice_of

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from ..hosting.peers import Peers

MOST_WORKERS = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hosting(parser, port=8766)
    add_voice(parser, several=True)
    parser.add_argument(
        "--workers",
        type=int,
        default=min(_usable_cores(), MOST_WORKERS),
        metavar="N",
        help="the processes that act characters (default: one for each core, here %(default)s)",
    )
    parser.add_argument(
        "--replica", metavar="NAME", help="put this in characters' ids, for a proxy to route by"
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let pages from there call, such as http://localhost:5173; may repeat",
    )


def run(options: argparse.Namespace) -> int:
    if not 1 <= options.workers <= MOST_WORKERS:
        raise KinesicError(f"--workers is {options.workers}. Give 1 to {MOST_WORKERS}.")
    # The page holds no secret, and asks for the token when it needs one.
    allowed = {"open_paths": ["/"], "origins": options.allow_origin, "uploads": ["/characters"]}
    if options.workers == 1:
        app, announcement = _load(options)
        host(app, options, announcement, **allowed)
        return 0

    from ..hosting.supervisor import supervise
    from ..hosting.tally import Tally
    from ..mcp_server.owners import COUNTED, key_of

    tally = Tally(COUNTED, options.workers)
    supervise(partial(_load, options), key_of, tally, *address_of(options), announce, **allowed)
    return 0


def _load(options: argparse.Namespace, peers: "Peers | None" = None) -> "tuple[ASGIApp, str]":
    workspace = workspace_of(options)
    with starting():
        from ..mcp_server.engine import engine_app
        from ..mcp_server.roster import Roster
        from ..mcp_server.speeding_up import speed_up

        voices = [voice_of(options, name) for name in options.voice or ()]
        roster = Roster(
            workspace, replica=options.replica, voices=voices, peers=peers, on_crowd=speed_up
        )
        app = engine_app(workspace, roster, warms_up=True)
        # A missing key, or a broken gesture file, should stop the server and not its first player.
        model = workspace.model.name
        about = f"{len(list(workspace.library))} gestures, and {model}"
    if model == "offline":
        about += ", whose lines are scripted (choose a language model with --model)"
    return app, f"Chat and engine routes at {{url}}/ with {about}"


def _usable_cores() -> int:
    # From Python 3.13 on, this is os.process_cpu_count.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
