"""How `run` and `rescore` end: what is unfinished, the table, and the report's path."""

from pathlib import Path

from ..runner import Progress
from .progress import print_outcome


def conclude(folder: Path, progress: Progress, as_json: bool) -> int:
    print_outcome(progress)
    return 1 if progress.left else 0
