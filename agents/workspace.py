"""What the tools may touch: one folder, its clips, a gesture library, and one model."""

import math
import os
import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..motion import Document, KinesicError, load
from ..motion.disk import to_utf8
from ..motion.document import parse_in_place
from ..motion.errors import quote
from ..motion.files.kinds import has_reader, split_animation
from ..motion.formats.anatomical.goals import goals_of
from ..motion.library import Library
from .allowance import spend
from .models import DEFAULT_MODEL, Model, Settings, load_model
from .store import ClipStore

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from ..motion.rigs.character import Character

FOLDER_VARIABLE = "KINESIC_FOLDER"
_LONGEST_NAME = 255
_WHOLE_BODY = 4
"""How many times the work a second takes when props or supports move all joints together."""
_FILE_NAME = re.compile(r"[^{}\n]{1,300}\.[A-Za-z]{3,4}(#[^\n]{1,200})?")


class Workspace:
    """`folder` defaults to KINESIC_FOLDER, or else to the user's data folder.

    Whoever sets the tools up chooses `model`; their callers cannot spend on another.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        model: "str | Model | BaseChatModel" = DEFAULT_MODEL,
        settings: Settings | None = None,
        library: Library | None = None,
    ) -> None:
        folder = folder or os.environ.get(FOLDER_VARIABLE) or _data_folder()
        self.folder = Path(folder).expanduser().resolve()
        if self.folder.is_file():
            raise KinesicError(f"{self.folder} is a file. Name a folder for the tools to work in.")
        self.library = library or Library()
        self._model, self._settings = model, settings
        self.store = ClipStore(self.folder / ".clips")

    def __getstate__(self) -> dict[str, Any]:
        """A model cannot be sent to another process, but its name can."""
        state = {name: value for name, value in vars(self).items() if name != "model"}
        return state | {"_model": self.model_name}

    @property
    def model_name(self) -> str | None:
        """The name from which the model is loaded, unless it was given as an object."""
        return self._model if isinstance(self._model, str) else None

    @cached_property
    def model(self) -> Model:
        return load_model(self._model, self._settings, self.library)

    def path(self, name: str) -> Path:
        """Return the resolved path of a caller's file name. One outside the folder is refused."""
        if len(to_utf8(name)) > _LONGEST_NAME:
            raise KinesicError(f"{quote(name)} is too long for a file's name. Shorten it.")
        try:
            path = (self.folder / name.replace("\\", "/")).resolve()
            parts = path.relative_to(self.folder).parts
        except (ValueError, OSError, RuntimeError):
            parts = ()
            path = self.folder
        if not parts or any(part.startswith(".") for part in parts):
            raise KinesicError(
                f"{quote(name, 200)} is outside the folder {self.folder}, or hidden in it. Give a "
                'plain name, such as "wave.glb", and copy any file that is to be read there.'
            )
        # To open a named pipe is to wait until someone writes to it.
        if os.path.exists(path) and not (path.is_file() or path.is_dir()):  # noqa: PTH110
            raise KinesicError(
                f"{quote(name, 200)} is a pipe, a socket or a device. Name an ordinary file."
            )
        return path

    def document(
        self,
        clip: dict[str, Any] | str,
        format: str | None = None,
        changes: dict[str, Any] | str | None = None,
    ) -> Document:
        """Read a tool's clip argument: an object, JSON text, a `clip_id` or a file's name."""
        document = self._read(clip, format, changes)
        spend_on(document)
        return document

    def _read(
        self, clip: dict[str, Any] | str, format: str | None, changes: dict[str, Any] | str | None
    ) -> Document:
        if isinstance(clip, dict) and isinstance(clip.get("clip_id"), str):
            own_changes = {name: value for name, value in clip.items() if name != "clip_id"}
            document = self._read(clip["clip_id"], format, own_changes)
        elif isinstance(clip, str) and _FILE_NAME.fullmatch(clip.strip()):
            name, animation = split_animation(clip.strip())
            path = self.path(name)
            # In another tool's file, a few keys can stand for any length of motion.
            spend(clip_bytes=math.inf if has_reader(path) and _size(path) else _size(path))
            document = load(path, format, animation=animation)
        elif isinstance(clip, str) and re.fullmatch(r"clip_\w*", name := clip.strip().strip('"')):
            document = self.recall(name, format)
        else:
            document = parse_in_place(clip, format)
        return document.patch(changes) if changes and document.readable else document

    def character(self, name: str | None) -> "Character | None":
        """Read the character that a caller names, which must be a file in the folder."""
        if not name:
            return None
        from ..motion.files.characters import load_character

        path = self.path(name.strip())
        spend(character_bytes=_size(path))
        return load_character(path)

    def remember(self, document: Document) -> str | None:
        """Return a clip's id, or None if there was nothing in it to keep."""
        return self.store.put(document) if document.readable else None

    def recall(self, clip_id: str, format: str | None = None) -> Document:
        return self.store.get(clip_id, format)


def spend_on(document: Document) -> None:
    """Count the work of playing a clip against the call's allowance."""
    if document.valid:
        seconds = document.data.get("duration") or document.draft.pose.duration
        whole_body = document.data.get("props") or document.data.get("supports")
        spend(
            seconds=seconds * (_WHOLE_BODY if whole_body else 1), goals=len(goals_of(document.data))
        )


def _size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113


def _data_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("kinesic", appauthor=False)
