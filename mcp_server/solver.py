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
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, PriorityQueue

from ..acting.base import rehearse
from ..acting.moves import Move, library_move
from ..acting.placed import Placed
from ..acting.solving import adopt, borrowed, forms_of, is_solved
from ..agents.cores import GivingWay
from ..agents.npc import Actor
from ..agents.tools.computing import pickled, start_process
from ..motion import Document
from ..motion.body.rig import STANDARD_RIG, Rig
from ..motion.library import Library

_QUICK, _SLOW, _BORROWED = range(3)
"""The order of the work: the library on the mannequin, and then what has played as a stand-in."""
_MOST_WAITING, _IDLE_SECONDS = 2000, 10.0
_BACKGROUND = GivingWay("kinesic-solve", 16)

_Job = tuple[int, int, Move, Rig]


class Solver:
    """In a crowd, a gesture plays as the mannequin's until it has been solved on its character.

    Other actors solve each gesture as they come to it.
    """

    def __init__(self, library: Library, is_crowded: Callable[[], bool]) -> None:
        self._library, self._is_crowded = library, is_crowded
        self._jobs, self._serial = PriorityQueue[_Job](), count()
        self._repertoire: list[Move] | None = None
        """The library's moves. A solve is kept only for as long as its move is."""
        self._stand_ins: dict[tuple[Document, Rig], Document] = {}
        """What plays for each gesture that waits to be solved on a character."""
        self._lock, self._is_working = threading.Lock(), False

    def take_on(self, actor: Actor) -> None:
        actor.worker.stage.plan.as_ready = partial(self._as_ready, actor.character.rig)
        actor.repertoire.rehearsal = partial(self._rehearsal, actor.character.rig)
        if self._is_crowded() and self._repertoire is None:
            self._repertoire = []
            _BACKGROUND.submit(self._rehearse_all)

    def _as_ready(self, rig: Rig, move: Move) -> Move:
        if not self._is_crowded() or isinstance(move, Placed) or is_solved(move.document, rig):
            return move
        if stand_in := self._stand_ins.get((move.document, rig)):
            return move.with_document(stand_in)
        rehearse(move, STANDARD_RIG)
        if rig is STANDARD_RIG:
            return move
        stand_in = borrowed(move.document, rig)
        # An aim is seldom the same twice, and follows its target on any body.
        if not move.aim and len(self._stand_ins) < _MOST_WAITING:
            self._stand_ins[move.document, rig] = stand_in
            self._submit(_BORROWED, move, rig)
        return move.with_document(stand_in)

    def _rehearsal(self, rig: Rig, move: Move) -> "asyncio.Future[None] | None":
        """A cue cannot wait for the other process, which gets only the time that is left over."""
        rig = STANDARD_RIG if self._is_crowded() else rig
        if move.is_slow and not is_solved(move.document, rig):
            return asyncio.wrap_future(_BACKGROUND.submit(rehearse, move, rig))
        return None

    def _rehearse_all(self) -> None:
        moves = (library_move(g.name, self._library) for g in self._library if g.built_in)
        self._repertoire = list(filter(None, moves))
        for move in self._repertoire:
            self._submit(_SLOW if move.is_slow else _QUICK, move, STANDARD_RIG)

    def _submit(self, urgency: int, move: Move, rig: Rig) -> None:
        with self._lock:
            self._jobs.put((urgency, next(self._serial), move, rig))
            if not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, name="kinesic-solver", daemon=True).start()

    def _work(self) -> None:
        """Feed a process until there is no more to do. If it dies, another takes the next job."""
        while True:
            with (
                suppress(OSError, EOFError, pickle.UnpicklingError),
                start_process(__name__, in_spare_time=True) as process,
            ):
                while job := self._next():
                    _, _, move, rig = job
                    try:
                        _solve_in(process, move, rig)
                    finally:
                        self._stand_ins.pop((move.document, rig), None)
                return

    def _next(self) -> _Job | None:
        with suppress(Empty):
            return self._jobs.get(timeout=_IDLE_SECONDS)
        with self._lock:
            self._is_working = not self._jobs.empty()
            return self._jobs.get() if self._is_working else None


def _solve_in(process: "subprocess.Popen[bytes]", move: Move, rig: Rig) -> None:
    assert process.stdin and process.stdout
    if not is_solved(move.document, rig):
        process.stdin.write(pickled((move, rig, forms_of(move.document, STANDARD_RIG))))
        process.stdin.flush()
        adopt(move.document, rig, pickle.load(process.stdout))


def main() -> None:
    """Be that process: a move in, and what is kept of it out, each as a pickle."""
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            move, rig, originals = pickle.load(sys.stdin.buffer)
            adopt(move.document, STANDARD_RIG, originals)
            rehearse(move, rig)
            sys.stdout.buffer.write(pickled(forms_of(move.document, rig)))
            sys.stdout.buffer.flush()
    os._exit(0)  # An ordinary exit would try again to write to a server that is gone.
