"""`recorded:DIR`: answers that a model gave earlier, replayed from files."""

import os
import unicodedata
from functools import lru_cache
from pathlib import Path

from ...motion.disk import read_text, slug
from ...motion.errors import quote
from .base import Answer, ModelError, NoAnswer, Question


class RecordedModel:
    """Looks for NAME/REPEAT.json and then NAME.json, in DIR/FORMAT and then in DIR.

    NAME is the task's id, or else the request with hyphens between its words. A correction is in
    NAME.round2.json and so on, and stated expectations in NAME.expectations.json. `.txt` will do
    for `.json`, and letter case does not matter.
    """

    def __init__(self, folder: str) -> None:
        self._folder = Path(os.path.expanduser(folder))  # noqa: PTH111
        self.name = f"recorded:{folder}"
        if not (folder and os.path.isdir(self._folder)):  # noqa: PTH112
            raise ModelError(f"There is no folder {quote(folder, 200)}. Name one, as recorded:DIR.")

    def ask(self, question: Question) -> Answer:
        texts = question.task or "", question.request
        names = [name for text in texts if (name := slug(_plain(text)))]
        suffix = f".round{question.round}" if question.round > 1 else ""
        suffix = ".expectations" if question.wants == "expectations" else suffix
        # One answer must not stand in for several repeats.
        stems = [
            stem
            for name in names
            for stem in [f"{name}/{question.repeat}", *([name] if question.repeat == 1 else [])]
        ]
        files = [f"{stem}{suffix}{end}" for stem in stems for end in (".json", ".txt")]
        for file in [*(f"{question.format}/{file}" for file in files), *files]:
            if path := _find(self._folder, file):
                return Answer(read_text(path))
        expected = self._folder / f"{stems[-1] if stems else 'NAME'}{suffix}.json"
        raise NoAnswer(
            f"No answer to {quote(question.request)} was recorded. Put one in {expected}."
        )

    async def ask_async(self, question: Question) -> Answer:
        return self.ask(question)


def _find(folder: Path, file: str) -> Path | None:
    """Return a file below a folder, in whatever letter case and form of accents it was saved."""
    path = folder
    try:
        for name in Path(file).parts:
            exact = path / name
            path = exact if exact.exists() else path / _names(path, path.stat().st_mtime_ns)[name]
        return path if path.is_file() else None
    except (KeyError, OSError):
        return None


@lru_cache(maxsize=64)
def _names(folder: Path, changed: int) -> dict[str, str]:
    return {_plain(name): name for name in sorted(os.listdir(folder))}  # noqa: PTH208


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()
