import argparse
from dataclasses import replace

from ...motion.formats.registry import FORMATS
from ...prompts import VARIANTS
from ...terminal.options import MODEL_HELP, add_connection, add_gestures
from ..executors import open_executor
from ..grid import DEFAULT_CALLS, Grid, read_grid
from ..plan import make_plan
from ..playback import MOST_PLAYED
from ..progress import Progress
from ..runner import run_plan
from ..suites import built_in_suites
from .dry_run import add_dry_run, show_plan
from .grid_options import add_field, add_price, add_scoring, given_fields
from .outcome import add_outcome, conclude, preload
from .progress import ProgressLine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a TOML file of these options; flags override it"
    )
    add_field(parser, "out", "DIR", "the folder to store in and resume (default: eval-runs/SUITE)")
    add_dry_run(parser)
    add_outcome(parser)

    grid = parser.add_argument_group("grid", "Each may repeat, and every combination is run.")
    add_field(grid, "model", "M", MODEL_HELP)
    add_field(grid, "format", "F", ", ".join(FORMATS))
    add_field(grid, "prompt", "P", f"{', '.join(VARIANTS)}, npc (for dialogue) or a Jinja file")
    add_field(grid, "rounds", "N", "corrections at most")
    add_field(grid, "temperature", "T", "a number, or default for the provider's")
    add_field(grid, "reasoning_effort", "LEVEL", "such as low, or default for the provider's")
    add_field(grid, "schema", "on|off", "whether to hold answers to the JSON Schema")
    grid.add_argument(
        "--no-schema", dest="schema", action="append_const", const=False, help="as --schema off"
    )
    about = f"tool calls at most (default: 0, and {DEFAULT_CALLS} with no N)"
    add_field(grid, "tools", "N", about, alone="on")
    add_field(grid, "repair", "on|off", "whether to repair clips before scoring", alone="on")
    add_field(grid, "polish", "on|off", "whether to polish clips before scoring", alone="on")
    add_field(grid, "character", "FILE", "a character to score on, or default for the mannequin")

    tasks = parser.add_argument_group("tasks")
    add_field(tasks, "suite", "S", f"{', '.join(built_in_suites())} or your own TOML or JSON file")
    add_field(tasks, "repeats", "N", "answers to each task (default: as the suite says)")
    add_field(tasks, "limit", "N", "only the first N tasks")
    add_field(tasks, "seed", "N", "for the order of asking, and the report's intervals")

    asking = parser.add_argument_group("asking")
    asking.add_argument(
        "--batch",
        action="store_const",
        const=True,
        help="use OpenAI's and Anthropic's batch routes: half the price, within a day",
    )
    asking.add_argument(
        "--forget-batches",
        action="store_true",
        help="give up the batches that earlier runs sent, and pay for their questions again",
    )
    add_field(asking, "concurrency", "N", "questions in the air at once")
    add_field(asking, "retries", "N", "further tries after a rate limit or a server error")
    add_field(asking, "max_cost", "USD", "the most that this command may spend")
    add_price(asking)
    add_connection(asking)
    add_gestures(asking)
    add_scoring(parser)
    parser.set_defaults(timeout=None)


def run(options: argparse.Namespace) -> int:
    given = given_fields(options)
    grid = replace(read_grid(options.file) if options.file else Grid(), **given)
    plan = make_plan(grid, given)
    if options.dry_run:
        show_plan(plan, options.json, options.detect)
        return 0
    line = ProgressLine()

    def watch(progress: Progress) -> None:
        line(progress)
        if progress.finished and not (progress.stopping or options.no_report):
            preload()

    with open_executor(plan.size, grid.workers, grid.scheduler) as (executor, width):
        with line:
            to_play = 0 if options.no_report else MOST_PLAYED
            progress = run_plan(
                plan,
                executor,
                width,
                watch,
                to_play,
                without_earlier_batches=options.forget_batches,
            )
        return conclude(options, plan.folder, progress, executor)
