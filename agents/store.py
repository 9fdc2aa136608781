"""Clips by content hash, in a bounded folder that several processes can share."""

import hashlib
import json
import logging
import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..motion import Clip, Document, KinesicError
from ..motion.clip.packing import pack, unpack
from ..motion.disk import write_whole
from ..motion.document import Imported, parse_in_place
from .allowance import spend

VERSION = 1
MOST_CLIPS, MOST_BYTES = 5000, 256 * 2**20
_ID = re.compile(r"clip_[0-9a-f]{16}")
_ABANDONED_SECONDS = 3600
_LONGEST_SECONDS, _FARTHEST_METRES = 3600, 1e12
_IN_ORDER = json.JSONEncoder(sort_keys=True, check_circular=False, default=str)
_HOLDING = threading.Lock()
_LOG = logging.getLogger(__name__)


class NoSuchClip(KinesicError):
    pass


class ClipStore:
    """Keeps the most recently used clips, valid or not, each in a file named by its id.

    Files appear whole and never change, so no process needs a lock. Each process looks at the
    bounds whenever it has added a twentieth of them. Clips that cannot be written are kept in
    memory, within an eighth of the bounds, where only this process finds them.
    """

    def __init__(
        self, folder: Path, most_clips: int = MOST_CLIPS, most_bytes: int = MOST_BYTES
    ) -> None:
        self._folder, self._most_clips, self._most_bytes = folder, most_clips, most_bytes
        self._added, self._writing = 1.0, True
        self._unwritten: dict[str, str] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_unwritten": self.unwritten}

    @property
    def unwritten(self) -> dict[str, str]:
        """The records that are only in this process's memory, by id."""
        with _HOLDING:
            return dict(self._unwritten)

    def adopt(self, unwritten: dict[str, str]) -> None:
        """Take over the records that another process could not write."""
        for clip_id, text in unwritten.items():
            if clip_id not in self._unwritten:
                self._write(clip_id, text)

    def put(self, document: Document) -> str:
        """Store a clip as it was written, and return its id."""
        record = {"version": VERSION, "format": document.format, "clip": document.written}
        if isinstance(document, Imported):
            record["motion"] = pack(document.motion)
            record["notes"] = [problem.message for problem in document.problems]
        digest = hashlib.sha256(_IN_ORDER.encode(record).encode())
        clip_id = f"clip_{digest.hexdigest()[:16]}"
        try:
            os.utime(self._path(clip_id))
        except OSError:
            self._write(clip_id, _text(record))
        return clip_id

    def get(self, clip_id: str, format: str | None = None) -> Document:
        """Return a stored clip, in the format that it was stored with unless one is stated."""
        if not _ID.fullmatch(clip_id):
            raise KinesicError(
                'That is not a whole clip_id. One is "clip_" and 16 hexadecimal digits.'
            )
        path = self._path(clip_id)
        try:
            text = self._unwritten.get(clip_id) or _read(path)
            spend(clip_bytes=len(text))
            record = json.loads(text)
            if record["version"] > VERSION:
                raise KinesicError(f"{clip_id} was stored by a newer kinesic. Upgrade this one.")
            document = _document(record, format)
        except (FileNotFoundError, NotADirectoryError):
            raise _expired(clip_id) from None
        except OSError as error:
            raise KinesicError(
                f"Cannot read {path}: {error.strerror}. Try again, or send the clip itself."
            ) from None
        except (ValueError, KeyError, TypeError, RecursionError):
            with suppress(OSError):
                path.unlink()  # Damaged; while it is there, `put` would not write it again.
            raise _expired(clip_id) from None
        with suppress(OSError):
            os.utime(path)
        return document

    def _path(self, clip_id: str) -> Path:
        return self._folder / f"{clip_id}.json"

    def _share(self, text: str) -> float:
        """Return how much of the bounds a clip takes."""
        return max(1 / self._most_clips, len(text) / self._most_bytes)

    def _write(self, clip_id: str, text: str) -> None:
        try:
            write_whole(self._path(clip_id), text)
        except KinesicError as error:
            if self._writing:
                _LOG.warning("%s Until then, new clip_ids work on this process alone.", error)
            self._writing = False
            self._hold(clip_id, text)
            return
        self._writing, self._added = True, self._added + self._share(text)
        if self._added >= 0.05:
            self._added = 0.0
            self._forget_oldest(keep=self._path(clip_id).name)

    def _hold(self, clip_id: str, text: str) -> None:
        with _HOLDING:
            self._unwritten.pop(clip_id, None)
            while self._unwritten and sum(map(self._share, self._unwritten.values())) > 1 / 8:
                del self._unwritten[next(iter(self._unwritten))]
            self._unwritten[clip_id] = text

    def _forget_oldest(self, keep: str) -> None:
        # Another process may remove any file at any moment.
        files = []
        with suppress(OSError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    status = entry.stat()
                    if entry.name.startswith("clip_"):
                        files.append(
                            (entry.name == keep, status.st_mtime, status.st_size, entry.path)
                        )
                    elif entry.name.endswith(".part"):  # Left by a process that was killed.
                        _remove_unless_used(entry.path, time.time() - _ABANDONED_SECONDS)
        total = 0
        for count, (kept, used, size, path) in enumerate(sorted(files, reverse=True), start=1):
            total += size
            if not kept and (count > self._most_clips or total > self._most_bytes):
                _remove_unless_used(path, used)


def _text(record: dict[str, Any]) -> str:
    """Pydantic writes numbers five times as fast, but not the half of a character that JSON may."""
    from pydantic_core import PydanticSerializationError, to_json

    try:
        return to_json(record, ensure_ascii=True, fallback=str).decode()
    except PydanticSerializationError:
        return json.dumps(record, separators=(",", ":"), default=str)


def _read(path: Path) -> bytes:
    """Return a record's bytes. A named pipe in its place would never answer, and is damage."""
    if path.is_fifo():
        raise ValueError("not a file")
    return path.read_bytes()


def _document(record: dict[str, Any], format: str | None) -> Document:
    if "motion" in record:
        notes = map(str, record.get("notes", ()))
        return Imported.of(str(record["format"]), _motion(record["motion"]), notes)
    return parse_in_place({**record["clip"]}, format or str(record["format"]))


def _motion(packed: dict[str, Any]) -> Clip:
    """Unpack frames, which no validator will see. Raises ValueError if they are damaged."""
    clip = unpack(packed)
    sound = (
        isinstance(clip.name, str)
        and 1e-4 < clip.duration <= _LONGEST_SECONDS
        and np.allclose(np.linalg.norm(clip.rotations, axis=-1), 1, atol=0.01)
        and (np.abs(clip.root) < _FARTHEST_METRES).all()
        and clip.animated.shape == clip.rotations.shape[1:2]
        and (clip.contacts is None or len(clip.contacts) == clip.frames)
    )
    if not sound:
        raise ValueError("damaged frames")
    return clip


def _expired(clip_id: str) -> NoSuchClip:
    return NoSuchClip(
        f"{clip_id} has expired, or was never made here. Send the clip itself again, or repeat "
        "the call that made it."
    )


def _remove_unless_used(name: str, since: float) -> None:
    with suppress(OSError):
        if (path := Path(name)).stat().st_mtime <= since:
            path.unlink()
