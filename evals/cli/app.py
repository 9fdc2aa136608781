"""The table of the `evals` command's subcommands."""

import argparse
import atexit
import gc
from collections.abc import Sequence

from ...terminal.commands import dispatch

# Each command is a module here with `add_arguments` and `run`, imported only if it is the one run.
COMMANDS = {
    "run": "ask models for a suite's clips, then score, store and report them",
    "rescore": "score a run's stored answers again, with no model",
    "report": "rank runs' conditions on one HTML page, with CSV and JSON",
    "compare": "test a run against its baseline, and fail on a regression",
    "rate": "choose between clips blind, on a local page",
    "stats": "compare the columns of any table",
    "transitions": "measure each blending method against motion capture",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if all went well, 1 for bad input, and 2 for wrong usage."""
    if arguments is None:
        # The process is ours. The SDKs define so many classes that looking among them for garbage
        # takes a quarter of their time to load, and half a second more at exit.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    about = "Find which model, format and prompt animates best."
    parser = argparse.ArgumentParser(prog="evals", description=about)
    return dispatch(parser, "kinesic.evals.cli", COMMANDS, arguments)
