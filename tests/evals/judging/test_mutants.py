"""A seeded share of what benchmarks/judge.py measures in full."""

from random import Random

import pytest

from kinesic.evals.suites import Task
from support.clips import goal, prop, step, support, written
from support.mutants import MUTATORS, mutate
from support.solutions import solutions, tasks_of, unmet
from support.sweeps import IS_THOROUGH

TRIES = {"study": 8, "npc": 8, "hard": 2} if IS_THOROUGH else {"npc": 1}
"""Mutants from each mutator."""


@pytest.mark.parametrize(("suite", "tries"), TRIES.items())
def test_nearly_all_mutants_fail(suite, tries):
    tasks, made, survivors = tasks_of(suite), 0, []
    for name, mutator in (each for kind in MUTATORS.values() for each in kind.items()):
        if (suite, name) == ("hard", "8 times as slow"):
            continue  # Each is over a minute of the whole body to solve.
        left = tries
        for key in Random(name).sample(sorted(tasks), len(tasks)):
            right = Random(key + name).choice(list(solutions(key).values()))
            if clip := mutate(mutator, tasks[key], right):
                made, left = made + 1, left - 1
                survivors += [] if unmet(clip, tasks[key]) else [f"{key}: {name}"]
            if not left:
                break
    assert made >= 12.5 * tries
    assert len(survivors) <= 0.05 * made, survivors


def test_a_count_is_changed_by_one_with_the_prop_and_the_support_kept():
    path = {"shape": "circle", "radius": 0.08, "times": 3}
    stirring = written(
        4,
        goals=[goal("right_hand", 0.7, 3.3, point=[-0.2, 0.85, 0.3], path=path)],
        props=[prop("stick", [0.25])],
        supports=[support("hips", "seat", 0, 4)],
    )
    for name, laps in (("one fewer", 2), ("one more", 4)):
        expect = f"hand circles {laps} times while hand holds prop while hips rest on seat"
        task = Task("stir", "Seated, stir three times.", (expect,))
        assert not unmet(mutate(MUTATORS["count"][name], task, stirring), task)


def test_a_reversal_takes_the_steps_and_their_stairs_with_it():
    climb = written(2.5, steps=[step("left", 0.3, 0.8, up=0.2), step("right", 0.3, 1.5, up=0.2)])
    expect = ("feet rest on step then feet rest on floor", "hips move back by 20 cm")
    task = Task("down", "Step back off a stair.", expect, ("legs", "sequences"))
    assert not unmet(mutate(MUTATORS["order"]["reversed"], task, climb), task)
    assert unmet(climb.clip(), task)


def test_only_a_change_that_is_wrong_for_the_request_makes_a_mutant():
    key = "study/7"
    task, right = tasks_of("study")[key], solutions(key)["second"]
    for kind in ("side", "count", "order", "direction"):
        assert not any(mutate(mutator, task, right) for mutator in MUTATORS[kind].values())
