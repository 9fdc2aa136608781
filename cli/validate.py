import argparse

from ..motion import Document
from ..motion.formats.problems import list_problems
from .batch import Report, for_each_file, problems_of
from .options import add_files

add_arguments = add_files


def run(options: argparse.Namespace) -> int:
    return for_each_file(options, _examine)


def _examine(document: Document) -> Report:
    fields = {"valid": document.valid, "problems": problems_of(document)}
    if not document.readable:
        fields["error"] = document.problems[0].message
    headline = "valid" if document.valid else "not valid"
    return Report(fields, headline, list_problems(document.problems), document.valid)
