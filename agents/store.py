"""Clips by content hash, in a bounded folder that several processes can share."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from ..motion import Document, KinesicError, parse
from ..motion.document import Imported
from ..motion.files.disk import write_whole
from ..motion.packing import pack, unpack

VERSION = 1
_ID = re.compile(r"clip_[0-9a-f]{16}")


class ClipStore:
    """Keeps the most recently used clips, valid or not, each in a file named by its id.

    Files appear whole and never change, so no process needs a lock. Each process looks at the
    bounds whenever it has added a twentieth of them.
    """

    def __init__(self, folder: Path, most_clips: int = 5000, most_bytes: int = 256 * 2**20) -> None:
        self._folder, self._most_clips, self._most_bytes = folder, most_clips, most_bytes
        self._added = 1.0

    def put(self, document: Document) -> str:
        """Store a clip as it was written, and return its id."""
        record = {"version": VERSION, "format": document.format, "clip": document.written}
        if isinstance(document, Imported):
            record["motion"] = pack(document.motion)
            record["notes"] = [problem.message for problem in document.problems]
        digest = hashlib.sha256(json.dumps(record, sort_keys=True, default=str).encode())
        clip_id = f"clip_{digest.hexdigest()[:16]}"
        path = self._folder / f"{clip_id}.json"
        try:
            os.utime(path)
        except OSError:
            text = json.dumps(record, separators=(",", ":"), default=str)
            write_whole(path, text)
            self._added += max(1 / self._most_clips, len(text) / self._most_bytes)
            if self._added >= 0.05:
                self._added = 0.0
                self._forget_oldest(keep=path)
        return clip_id

    def get(self, clip_id: str, format: str | None = None) -> Document:
        """Return a stored clip, in the format that it was stored with unless one is stated."""
        if not _ID.fullmatch(clip_id):
            raise KinesicError(
                'That is not a whole clip_id. One is "clip_" and 16 hexadecimal digits.'
            )
        path = self._folder / f"{clip_id}.json"
        try:
            record = json.loads(path.read_bytes())
            version, written, stored_format = record["version"], record["clip"], record["format"]
            motion = unpack(record["motion"]) if version == VERSION and "motion" in record else None
        except (OSError, ValueError, KeyError, TypeError):
            with suppress(OSError):
                path.unlink()  # Damaged; while it is there, `put` would not write it again.
            raise KinesicError(
                f"{clip_id} has expired, or was never made here. Send the clip itself again."
            ) from None
        if version != VERSION:
            raise KinesicError(f"{clip_id} was stored by a newer kinesic. Upgrade this one.")
        with suppress(OSError):
            os.utime(path)
        if motion:
            return Imported.of(stored_format, motion, record.get("notes", ()))
        return parse(written, format or stored_format)

    def _forget_oldest(self, keep: Path) -> None:
        files = []
        for path in self._folder.glob("clip_*.json"):
            with suppress(OSError):  # Another process may have removed it.
                status = path.stat()
                files.append((path == keep, status.st_mtime_ns, status.st_size, path))
        total = 0
        for count, (kept, _, size, path) in enumerate(sorted(files, reverse=True), start=1):
            total += size
            if not kept and (count > self._most_clips or total > self._most_bytes):
                with suppress(OSError):
                    path.unlink()
