"""`recorded:DIR`: answers that a model gave earlier, replayed from files."""

from pathlib import Path

from ...motion.errors import quote
from ...motion.files.disk import read_text, slug
from .base import Answer, ModelError, NoAnswer, Question


class RecordedModel:
    """Looks for NAME/REPEAT.json and then NAME.json, in DIR/FORMAT and then in DIR.

    NAME is the task's id, or else the request in lower case with hyphens. A correction is in
    NAME.round2.json and so on, and stated expectations in NAME.expectations.json. `.txt` will do
    for `.json`.
    """

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).expanduser()
        self.name = f"recorded:{folder}"
        if not (folder and self._folder.is_dir()):
            raise ModelError(f"There is no folder {quote(folder, 200)}. Name one, as recorded:DIR.")

    def ask(self, question: Question) -> Answer:
        names = [
            slug(text.lower())
            for text in (question.task, question.request)
            if text and slug(text.lower())
        ]
        suffix = f".round{question.round}" if question.round > 1 else ""
        suffix = ".expectations" if question.wants == "expectations" else suffix
        # One answer must not stand in for several repeats.
        stems = [
            stem
            for name in names
            for stem in [f"{name}/{question.repeat}", *([name] if question.repeat == 1 else [])]
        ]
        for folder in (self._folder / question.format, self._folder):
            for path in (
                folder / f"{stem}{suffix}{end}" for stem in stems for end in (".json", ".txt")
            ):
                if path.is_file():
                    return Answer(read_text(path))
        expected = self._folder / f"{stems[-1] if stems else 'NAME'}{suffix}.json"
        raise NoAnswer(
            f"No answer to {quote(question.request)} was recorded. Put one in {expected}."
        )

    async def ask_async(self, question: Question) -> Answer:
        return self.ask(question)
