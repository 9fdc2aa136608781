"""Computing for an event loop: light work on a thread, and heavy work in a process of its own.

Heavy work on a thread would share the interpreter's lock with every other caller, and could not be
stopped. The standard library's pools cannot stop one job either, and they and anyio's run the
program's main module again in each process.
"""

import asyncio
import io
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from ...motion import KinesicError
from ...motion.body.rig import STANDARD_RIG, Rig
from ..allowance import Allowance, Overdrawn
from ..cores import use_any_core
from ..workspace import Workspace

T = TypeVar("T")

MOST_PROCESSES = 4
# Calls that wait their turn here take no thread from characters, which use the default pool.
_THREADS = ThreadPoolExecutor(4, thread_name_prefix="kinesic-call")
_WAITERS = ThreadPoolExecutor(MOST_PROCESSES, thread_name_prefix="kinesic-process")
_PROGRAM = """
import os
if hasattr(os, "nice"):
    os.nice(10)
from {module} import main
main()
"""
"""It gives way to the server's own work from the start, since its imports take half a second."""


async def compute(
    function: Callable[..., T], workspace: Workspace, *arguments: Any, is_alone: bool = False
) -> T:
    """Return `function(workspace, *arguments)`. To cancel this stops the work.

    The function must `spend` before it does anything heavy or lasting, and all must be picklable.
    A caller who `is_alone` on the event loop has light work done there, and waits for no thread.
    """
    allowance, work = Allowance(), partial(function, workspace, *arguments)
    try:
        with suppress(Overdrawn):
            if is_alone:
                return allowance.run(work)
            return await asyncio.wrap_future(_THREADS.submit(allowance.run, work))
    finally:
        allowance.withdraw()
    return await compute_apart(function, workspace, *arguments)


def finish_calls() -> None:
    """Wait for the calls that are running on threads, and begin no other."""
    _THREADS.shutdown(cancel_futures=True)


async def compute_apart(function: Callable[..., T], workspace: Workspace, *arguments: Any) -> T:
    """As `compute`, for work that is known to be heavy."""
    over: Future[None] = Future()
    try:
        job = function, workspace, arguments
        return await asyncio.wrap_future(_WAITERS.submit(_in_a_process, job, over))
    finally:
        over.set_result(None)


def pickled(value: object) -> memoryview:
    """Return a pickle in which the standard rig and the mannequin stay the ones that they are."""
    from ...motion.rigs.character import MANNEQUIN

    pickler = pickle.Pickler(file := io.BytesIO(), protocol=5)
    pickler.dispatch_table = {
        Rig: lambda rig: "STANDARD_RIG" if rig is STANDARD_RIG else rig.__reduce_ex__(5),
        type(MANNEQUIN): lambda _: "MANNEQUIN",
    }
    pickler.dump(value)
    return file.getbuffer()


def start_process(module: str, *, in_spare_time: bool = False) -> "subprocess.Popen[bytes]":
    """Run a module's `main` at low priority, with a pipe to it and one from it."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(module=module)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        # Ctrl-C is for the server, which gives its calls time to end. A new session would keep it
        # away too, but Linux shares the cores evenly among sessions, however nice they are.
        process_group=0,
    )
    use_any_core(process.pid, in_spare_time=in_spare_time)
    return process


def _in_a_process(job: tuple[Any, Workspace, Any], over: Future[None]) -> Any:
    with start_process(f"{__package__}.worker") as process:
        assert process.stdin and process.stdout
        over.add_done_callback(lambda _: process.terminate())
        try:
            process.stdin.write(pickled(job))
            process.stdin.flush()
            result, error, unwritten = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            with suppress(OSError):
                process.stdin.close()
            raise KinesicError(
                "The process that worked on this call was ended, as happens when memory runs out. "
                "Try again, or with a shorter clip."
            ) from None
    job[1].store.adopt(unwritten)
    if error:
        raise error
    return result
