"""Running a function on many items in a few threads, taking one item at a time."""

import threading
from collections.abc import Callable, Iterable
from typing import TypeVar

_Item = TypeVar("_Item")
_TICK_SECONDS = 0.2


class Stopped(Exception):
    """Raised by `work` to give up its item when the run is stopping. It is not reported."""


def work_through(
    items: Iterable[_Item],
    work: Callable[[_Item], None],
    threads: int,
    stop: threading.Event,
    on_tick: Callable[[], None],
) -> None:
    """Call `work` on each item in `threads` threads, and `on_tick` here several times a second.

    An error or Ctrl-C sets `stop`, and is raised once the running calls have ended, since they
    may be waiting for answers that are already paid for. A second Ctrl-C does not wait.
    """
    remaining, taking = iter(items), threading.Lock()
    errors: list[BaseException] = []

    def take_and_work(done: threading.Event) -> None:
        try:
            while not stop.is_set():
                with taking:
                    item = next(remaining, None)
                if item is None:
                    break
                work(item)
        except Stopped:
            pass
        except BaseException as error:
            errors.append(error)
            stop.set()
        finally:
            done.set()

    def wait() -> None:
        # Ctrl-C in `Thread.join` leaves a live thread marked as ended, before Python 3.13.
        for done in started:
            while not done.wait(_TICK_SECONDS):
                on_tick()

    started: list[threading.Event] = []
    try:
        for _ in range(threads):
            done = threading.Event()
            # An executor's threads would be waited for at exit, whatever the user pressed.
            threading.Thread(target=take_and_work, args=(done,), daemon=True).start()
            started.append(done)
        wait()
    except BaseException:
        stop.set()
        wait()
        raise
    if errors:
        raise errors[0]
