import argparse
from contextlib import suppress
from pathlib import Path

from ..agents import Animator, load_model
from ..agents.animator import DEFAULT_ROUNDS, Animation
from ..agents.models import NoAnswer
from ..motion import describe, score
from ..motion.disk import slug
from ..motion.files.export import EXTENSIONS, export_loss
from ..motion.formats.registry import DEFAULT_FORMAT
from ..motion.library import Library, UnknownGesture
from ..motion.library.compose import perform_plan, plan, plan_notes
from ..motion.rigs.omissions import left_out
from ..motion.rigs.retargeting import on_rig
from ..prompts import DEFAULT_VARIANT, VARIANTS
from ..terminal.options import add_json
from .batch import Report, show
from .options import add_expect, add_format, add_model, character_of, expectations, settings
from .output import add_output, check_output, write_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help='such as "wave twice, then bow"')
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        help=f"ends in {' or '.join(EXTENSIONS)} (default: a new .glb named for TEXT)",
    )
    add_format(parser, about=f"the format that the model writes (default: {DEFAULT_FORMAT})")
    parser.add_argument(
        "--prompt",
        default=DEFAULT_VARIANT,
        metavar="P",
        help=f"{', '.join(VARIANTS)} or your own Jinja file (default: {DEFAULT_VARIANT})",
    )
    parser.add_argument(
        "--rounds",
        type=int,
        default=DEFAULT_ROUNDS,
        metavar="N",
        help=f"corrections at most (default: {DEFAULT_ROUNDS})",
    )
    add_expect(parser)
    parser.add_argument(
        "--own-expectations",
        action="store_true",
        help="have the model state expectations first, and hold it to them",
    )
    add_output(parser)
    add_json(parser)
    add_model(parser)


def run(options: argparse.Namespace) -> int:
    request = " ".join(options.text)
    output = Path(options.output) if options.output else _unused_name(request)
    check_output(options, output)
    character = character_of(options)  # Both before any answer is paid for.
    library, expect = Library(options.gestures), [each.text for each in expectations(options)]
    animator = Animator(
        load_model(options.model, settings(options), library),
        format=options.format or DEFAULT_FORMAT,
        prompt=options.prompt,
        rounds=options.rounds,
        own_expectations=options.own_expectations,
    )
    as_frames = animator.model.name == "offline" and output.suffix.lower() != ".json"
    try:
        played = _from_own_files(request, library, expect) if as_frames else None
        animation = played or animator.animate(request, expect)
    except NoAnswer as error:
        if animator.model.name == "offline":
            raise NoAnswer(f"{error} Name one with --model, or see `kinesic gestures`.") from None
        raise
    write_output(options, [animation.document], output, character)

    clip, judged, notes = animation.clip(), animation.score, list(animation.notes)
    notes += export_loss(clip, output)
    if character:
        expect = [verdict.expectation for verdict in judged.verdicts]
        judged = score(animation.document, expect, character=character)
        notes += left_out(character, clip)
        clip = on_rig(animation.document, character.rig)
    model, tries = animator.model.name, len(animation.attempts) or 1
    source = "from the gesture library" if model == "offline" else f"by {model}, best of {tries}"
    identity = {"file": str(output), "format": animation.document.format, "model": model}
    fields = judged.to_json() | {"attempts": tries, "notes": notes}
    lines = [*map(str, describe(clip)), *judged.details(), *notes]
    show(options, identity, f"Wrote {output} ({source})", Report(fields, judged.summary(), lines))
    return 0 if judged.plausible else 1


def _from_own_files(request: str, library: Library, expect: list[str]) -> Animation | None:
    """Return the animation if it plays any of the user's motion files. JSON would thin them."""
    with suppress(UnknownGesture):
        steps = plan(request, library)
        if not all(choice.gesture.written for step in steps for choice in step):
            document = perform_plan(steps)
            return Animation(document, score(document, expect), (), tuple(plan_notes(steps)))
    return None


def _unused_name(request: str) -> Path:
    stem = slug(request.lower(), 40) or "clip"
    path, number = Path(f"{stem}.glb"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.glb")
    return path
