import argparse
import json

from ..motion import KinesicError, score
from ..motion.errors import quote
from ..motion.library import Gesture, Library
from ..terminal.options import add_gestures, add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a topic or an action")
    parser.add_argument(
        "--gallery", metavar="FILE", help="write a Markdown page, with its pictures beside it"
    )
    parser.add_argument(
        "--check", action="store_true", help="read each of your own files whole, and say what fails"
    )
    add_gestures(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    query = " ".join(options.query)
    found = Library(options.gestures).search(query)
    if not found:
        raise KinesicError(
            f"No gesture matches {quote(query)}. Run `kinesic gestures` to see them all."
        )
    if options.gallery:
        from ..viewer.gallery import write_gallery

        print(f"Wrote {write_gallery(found, options.gallery)}")
        return 0
    if options.check:
        return _check([gesture for gesture in found if not gesture.built_in])
    width = max(len(gesture.name) for gesture in found)
    for gesture in found:
        if options.json:
            fields = {
                name: getattr(gesture, name) for name in ("name", "description", "tags", "side")
            }
            print(json.dumps(fields | {"expect": gesture.expectations()}))
        else:
            print(f"{gesture.name:{width}}  {gesture.description}")
    return 0


def _check(gestures: list[Gesture]) -> int:
    if not gestures:
        raise KinesicError("None of these gestures is your own. Name a folder with --gestures.")
    failed = 0
    for gesture in gestures:
        try:
            made = gesture.perform()
            print(f"{gesture.name}: {made.clip().duration:.1f} s, {score(made).summary()}")
        except KinesicError as error:
            failed += 1
            print(f"{gesture.name}: {error}")
    return 1 if failed else 0
