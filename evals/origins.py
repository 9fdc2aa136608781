"""Telling a run of a built-in suite from one of a user's file that has the same name."""

from dataclasses import replace

from .store import Store, digest, task_key
from .suites import Suite, built_in_suites, load_suite

_FIRST_RELEASE = {
    "npc": "dee97cfb593ec7414daace62465a02b4",
    "repeats": "8b4ec366b5863c57303c8060107320f7",
    "study": "9839fe57eedf2ea5ff8ec269931b5088",
}
"""The fingerprints of the first release's suites, whose runs do not note their origin."""


def note_origin(store: Store, suite: Suite, *, built_in: bool = False) -> None:
    """Record that a suite is a built-in one, if it is."""
    if built_in or (suite.name in built_in_suites() and suite == load_suite(suite.name)):
        store.keep("built-in", _fingerprint(suite), True)


def built_in_successor(store: Store) -> Suite | None:
    """Return a run's built-in suite with today's version of each task, or None if it is a user's.

    A task whose request has changed since stays as it was asked.
    """
    stored = store.suite()
    mark = _fingerprint(stored)
    built_in = _FIRST_RELEASE.get(stored.name) == mark or store.record("built-in", mark, bool)
    if not (built_in and stored.name in built_in_suites()):
        return None
    present = {task.asked: task for task in load_suite(stored.name).tasks}
    return replace(stored, tasks=tuple(present.get(t.asked, t) for t in stored.tasks))


def _fingerprint(suite: Suite) -> str:
    if suite.is_dialogue:
        return digest([task_key(task) for task in suite.tasks])
    return digest([(task.id, task.request, task.expect) for task in suite.tasks])
