"""Letting one run at a time write to a folder."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..motion import KinesicError


@contextmanager
def sole_writer(folder: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Make the folder and lock it. If another run holds it, call `on_wait` once, and wait.

    The operating system holds the lock, so it is freed when a run is killed.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(lock.acquire(blocking=False))
            except Timeout:
                on_wait()
                stack.enter_context(lock.acquire())
        except OSError as error:
            raise KinesicError(
                f"Cannot write to {folder}: {error.strerror or error}. Choose a writable folder "
                "with room."
            ) from None
        yield
