import argparse
import asyncio
import sys
from pathlib import Path

from ..agents import load_model
from ..agents.models import NoAnswer, Outage
from ..agents.npc import Actor, Done, Gesture, Note, Npc, Playback, Speech
from ..agents.npc.repertoire import inventor
from ..motion import KinesicError, save
from ..motion.library import Library
from .batch import printable
from .options import add_acting, add_character, add_model, add_things, character_of, settings
from .output import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--persona", default="A friendly villager.", metavar="TEXT")
    add_character(parser)
    add_things(parser)
    add_acting(parser)
    parser.add_argument(
        "--remember", metavar="DIR", help="a gesture folder in which to keep new ones"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="save the whole conversation's motion"
    )
    parser.set_defaults(fps=None, in_place=False)
    add_model(parser)


def run(options: argparse.Namespace) -> int:
    if options.output:
        check_output(options, Path(options.output))
    character = character_of(options, warns=True)
    library = Library(options.gestures)
    model = load_model(options.model, settings(options), library)
    # Nothing plays in a terminal, so each turn begins where the last one ended.
    played = [0.0]
    actor = Actor(
        animator=inventor(model),
        library=library,
        things=dict(options.thing),
        deadline=30,
        remember_in=options.remember,
        clock=lambda: played[0],
        character=character,
        mood=options.mood,
        style=options.style,
        seed=options.seed,
    )
    npc, playback = Npc(options.persona, model, actor=actor), Playback()
    if npc.scripted:
        print("offline's lines are scripted. Choose a language model with --model.")
    print("Type to talk; an empty line ends.")
    try:
        with asyncio.Runner() as runner:
            while message := _read_line():
                try:
                    played[0] = runner.run(_answer(npc, message, playback)) + 0.5
                except (NoAnswer, Outage) as error:
                    print(f"\n{error}", file=sys.stderr)
    finally:
        if options.output and played[0]:
            clip = playback.clip(0, played[0], "conversation")
            print(f"Wrote {save(clip, options.output, character=character)}")
    return 0


def _read_line() -> str:
    try:
        return input("you> ").strip()
    except EOFError:
        return ""
    except UnicodeDecodeError:
        raise KinesicError("That line is not in the terminal's encoding. Type it again.") from None


async def _answer(npc: Npc, message: str, playback: Playback) -> float:
    """Print a turn's words and then its gestures, and return when it ends."""
    asides, end = [], npc.actor.now()
    print("npc> ", end="", flush=True)
    async for event in npc.reply(message):
        playback.add(event)
        if isinstance(event, Speech):
            print(printable(event.text), end="", flush=True)
        elif isinstance(event, Gesture):
            asides.append(f"{event.start:.1f}-{event.end:.1f} s: {event.name} ({event.source})")
        elif isinstance(event, Note):
            asides.append(event.message)
        elif isinstance(event, Done):
            end = event.end
    print("", *(f"     {printable(aside)}" for aside in asides), sep="\n")
    return end
