import argparse
import json

from ..motion import KinesicError
from ..motion.errors import quote
from ..motion.library import Library
from ..terminal.options import add_gestures, add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="a topic or an action")
    parser.add_argument(
        "--gallery", metavar="FILE", help="write a Markdown page, with its pictures beside it"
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
