import argparse
import os
import sys

from ...hosting.guard import TOKEN_VARIABLE
from ...hosting.server import serve
from ..rating.app import rating_app
from ..results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", metavar="DIR", help="runs to rate; choices are kept in the first"
    )
    parser.add_argument("--rater", default="", metavar="NAME", help="who is rating, if several do")
    parser.add_argument(
        "--host", default="127.0.0.1", help=f"default: 127.0.0.1; others need {TOKEN_VARIABLE} set"
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free one")


def run(options: argparse.Namespace) -> int:
    def announce(url: str) -> None:
        print(f"Rate clips at {url}", flush=True)
        print("Stop with Ctrl-C; `evals report` then ranks by your choices.", file=sys.stderr)

    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    app = rating_app(Results.read(options.folders), options.rater, locked=bool(token))
    # Behind a token the page itself must load, to ask for it.
    serve(app, options.host, options.port, token, announce, open_paths=["/"])
    return 0
