"""Writing a report's three files."""

import os
from concurrent.futures import Executor
from pathlib import Path

from ...motion import KinesicError
from ...motion.disk import require_writable, write_whole
from ..playback import Playables
from ..results import Results
from .digest import Digest
from .exports import as_csv, as_json
from .gallery import gallery
from .html import as_html


def write_report(
    results: Results,
    out: str | os.PathLike[str],
    executor: Executor | None = None,
    playables: Playables | None = None,
) -> Path:
    """Write a report's files, and return the page's path.

    `out` is an .html file, or a folder for report.html. The CSV and the JSON go beside the page.
    Most of the time goes on solving the clips, which an `executor` can share out, unless a run has
    just made their `playables`.
    """
    page = Path(out)
    if page.suffix.lower() in (".csv", ".json") and not page.is_dir():
        raise KinesicError(f"Name the page, as {page.with_suffix('.html')}. {page} goes beside it.")
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        page /= "report.html"
    require_writable(page)
    digest = Digest.of(results)
    write_whole(page.with_suffix(".csv"), as_csv(results))
    write_whole(page.with_suffix(".json"), as_json(digest))
    return write_whole(page, as_html(digest, gallery(digest, executor, playables)))
