"""The process that does one heavy job for `compute_apart`: a pickle in, and a pickle out."""

import logging
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO

from .computing import pickled

_TIDYING_SECONDS = 1.0


def main() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    # The server warns of a full disk itself, and only once.
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGTERM, _stop)
    try:
        with suppress(EOFError, BrokenPipeError):
            _work(answers)
    except Exception:
        traceback.print_exc()
    finally:
        # An ordinary exit would wait for any thread that is still computing.
        os._exit(0)


def _work(answers: BinaryIO) -> None:
    function, workspace, arguments = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_stop_with_the_server, daemon=True).start()
    result = error = None
    try:
        result = function(workspace, *arguments)
    except Exception as failure:
        error = failure
        error.add_note(traceback.format_exc())
    answers.write(pickled((result, error, workspace.store.unwritten)))
    answers.flush()


def _stop_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def _stop(*_: object) -> None:
    """Unwind, so that a file that is half written is removed, but do not take long over it."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Timer(_TIDYING_SECONDS, os._exit, [0]).start()
    raise SystemExit
