"""Letting one run at a time write to a folder."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from ..motion import KinesicError


@contextmanager
def sole_writer(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Make the folder, and wait for any other run in it to end. `on_wait` is told once.

    The lock is SQLite's, on a file of its own: every system has it, and frees it when a process
    is killed.
    """
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock = stack.enter_context(closing(sqlite3.connect(folder / ".lock", timeout=0.25)))
            if not _take(lock):
                on_wait()
                while not _take(lock):
                    pass
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise KinesicError(
                f"Cannot write to {folder}: {cause}. Choose a writable folder with room."
            ) from None
        yield


def _take(lock: sqlite3.Connection) -> bool:
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
