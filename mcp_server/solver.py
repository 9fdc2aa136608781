"""`Solver`: solves gestures in the background, so that a crowd does not wait for one of its own.

A gesture is solved once for each character. That takes up to a second, in which the process could
render for no one else.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, PriorityQueue
from weakref import WeakSet

from ..acting import solving
from ..acting.moves import Move, library_move
from ..acting.placed import Placed
from ..agents.npc import Actor
from ..agents.tools.computing import pickled, start_process
from ..motion import Clip, Document
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.library import Library
from ..motion.rigs.retargeting import on_rig

CROWD = 8
"""Up to so many actors in a process solve each gesture as they come to it."""
_AWAITED, _SLOW, _QUICK, _BORROWED = range(4)
"""The order of the work: a cue that waits, the library, and then what is playing on a stand-in."""
_MOST_WAITING, _IDLE_SECONDS = 2000, 10.0

_Job = tuple[int, int, Move, Rig, Future[None]]


class Solver:
    """In a crowd, a gesture plays as the mannequin's until it has been solved on its character.

    `headcount` gives the actors that the process has now.
    """

    def __init__(self, library: Library, headcount: Callable[[], int]) -> None:
        self._library, self._headcount = library, headcount
        self._jobs, self._serial = PriorityQueue[_Job](), count()
        self._rehearsed, self._repertoire = WeakSet[Rig](), list[Move]()
        self._lock, self._is_working = threading.Lock(), False

    def take_on(self, actor: Actor) -> None:
        rig = actor.character.rig
        actor.worker.stage.plan.as_ready = partial(self._as_ready, rig)
        actor.repertoire.rehearsal = partial(self._rehearsal, solving.stand_in(rig))
        if self._headcount() > CROWD:
            threading.Thread(target=self._rehearse_all, args=[rig], daemon=True).start()

    def _as_ready(self, rig: Rig, move: Move) -> Move:
        document = move.document
        if (
            self._headcount() <= CROWD
            or isinstance(move, Placed)
            or solving.is_solved(document, rig)
        ):
            return move
        if solving.stand_in(rig) is rig or not solving.is_solved(document, STANDARD_RIG):
            return move
        if self._jobs.qsize() < _MOST_WAITING:
            self._submit(_BORROWED, move, rig)
        return move.with_document(solving.borrowed(document, rig))

    def _rehearsal(self, rig: Rig, move: Move) -> "asyncio.Future[None] | None":
        if self._headcount() > CROWD and move.is_slow and not solving.is_solved(move.document, rig):
            return asyncio.wrap_future(self._submit(_AWAITED, move, rig))
        return None

    def _rehearse_all(self, rig: Rig) -> None:
        """Have the library solved on the rig that stands in for one."""
        with self._lock:
            if (rig := solving.stand_in(rig)) in self._rehearsed:
                return
            self._rehearsed.add(rig)
        moves = (library_move(g.name, self._library) for g in self._library if g.written)
        # A solve is kept for as long as its move is.
        self._repertoire = list(filter(None, moves))
        for move in self._repertoire:
            self._submit(_SLOW if move.is_slow else _QUICK, move, rig)

    def _submit(self, urgency: int, move: Move, rig: Rig) -> Future[None]:
        with self._lock:
            self._jobs.put((urgency, next(self._serial), move, rig, done := Future[None]()))
            if not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, name="kinesic-solver", daemon=True).start()
        return done

    def _work(self) -> None:
        """Feed one process until there is no more to do. It ends with its input."""
        with suppress(OSError), start_process(__name__) as process:
            while job := self._next():
                *_, move, rig, done = job
                # If the process is gone, the gesture's actor solves it after all.
                with suppress(OSError, EOFError, pickle.UnpicklingError):
                    if done.set_running_or_notify_cancel():
                        _solve_in(process, move.document, rig)
                if not done.cancelled():
                    done.set_result(None)

    def _next(self) -> _Job | None:
        with suppress(Empty):
            return self._jobs.get(timeout=_IDLE_SECONDS)
        with self._lock:
            self._is_working = not self._jobs.empty()
            return self._jobs.get() if self._is_working else None


def _solve_in(process: "subprocess.Popen[bytes]", document: Document, rig: Rig) -> None:
    assert process.stdin and process.stdout
    original: Clip | None = None
    for body in dict.fromkeys([STANDARD_RIG, rig]):
        if not solving.is_solved(document, body):
            process.stdin.write(pickled((document, body, original)))
            process.stdin.flush()
            solving.adopt(document, body, pickle.load(process.stdout))
        original = solving.solved(document, STANDARD_RIG, polish=True)


def main() -> None:
    """Be that process: a gesture in, and its clip out, each as a pickle."""
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            document, rig, original = pickle.load(sys.stdin.buffer)
            sys.stdout.buffer.write(pickled(on_rig(document, rig, polish=True, original=original)))
            sys.stdout.buffer.flush()
    os._exit(0)  # An ordinary exit would try again to write to a server that is gone.
