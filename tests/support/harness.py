"""A tiny suite, and scripted answers to it, for the tests of `evals run`."""

import json
import sqlite3
from contextlib import closing

from .clips import BACKWARD_KNEE, NOD, anatomical

SUITE = """
description = "Three ways to ask for a nod."

[[task]]
id = "yes"
request = "Say yes with the head."
expect = ["head.bend oscillates 2 times"]
tags = ["head"]

[[task]]
id = "agree"
request = "Agree without a word."
expect = ["head.bend oscillates 2 times"]
tags = ["head"]

[[task]]
id = "reach"
request = "Reach for the ceiling."
expect = ["hand above head"]
tags = ["arms"]
"""
GOOD = json.dumps(NOD)
"""Sound, and right for all but `reach`."""
IMPLAUSIBLE = json.dumps(BACKWARD_KNEE)
UNKNOWN_CHANNEL = json.dumps(anatomical(head__wobble=20))


def request_of(request):
    """Return the task's request from what the server was sent."""
    return next(turn.text for turn in request.messages if turn.role == "user").split("\n")[0]


def is_correction(request):
    return any(turn.role == "assistant" for turn in request.messages)


def stored_answers(folder):
    """Return the text of every answer in a store, which must be sound, without kinesic's help."""
    with closing(sqlite3.connect(folder / "run.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [json.loads(row)["text"] for (row,) in db.execute("SELECT answer FROM answers")]
