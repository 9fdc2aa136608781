import argparse
from dataclasses import asdict

from ..motion import Document, describe
from ..motion.formats.problems import list_problems
from .batch import Report, for_each_file
from .options import add_files

add_arguments = add_files


def run(options: argparse.Namespace) -> int:
    return for_each_file(options, _examine)


def _examine(document: Document) -> Report:
    clip = document.clip()
    events = describe(clip)
    fields = {"duration": clip.duration, "events": [asdict(event) for event in events]}
    return Report(
        fields, f"{clip.duration:g} s", [*map(str, events), *list_problems(document.problems)]
    )
