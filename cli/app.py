"""The table of the `kinesic` command's subcommands."""

import argparse
from collections.abc import Sequence

from ..terminal.commands import dispatch

# Each command is a module here with `add_arguments` and `run`, imported only if it is the one run.
COMMANDS = {
    "animate": "turn text into a checked animation",
    "validate": "check that clips are well formed",
    "score": "say what is wrong with clips' motion",
    "describe": "say what the body does, in timed sentences",
    "repair": "mend what can be mended without a model",
    "blend": "join clips one after another, or layer one over another",
    "preview": "draw a contact sheet (PNG) or a moving picture (GIF)",
    "view": "play clips side by side in the browser",
    "convert": "write clips in another format, or as GLB, VRMA, BVH or Unity's .anim",
    "rig": "show how a character's skeleton is understood",
    "dataset": "turn a folder of animations into clips, bundles and fine-tuning data",
    "gestures": "search the gesture library, or draw its gallery",
    "perform": "give a spoken line, or a sheet of them, its gestures",
    "chat": "talk with a character in the terminal",
    "serve": "serve characters to game engines, and a page to chat on",
    "skin": "give a bare humanoid mesh a skeleton and weights",
    "skin-score": "say how well a skinned character deforms",
    "skin-dataset": "make the synthetic data set for skinning",
    "skin-train": "train the networks for joints and weights",
    "mcp": "serve the tools to a chat client",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The status is 0 if all went well, 1 for bad input, and 2 for wrong usage."""
    about = "A body for LLM-driven game characters."
    parser = argparse.ArgumentParser(prog="kinesic", description=about)
    return dispatch(parser, "kinesic.cli", COMMANDS, arguments)
