"""A crowd's gestures are solved in another process, and the mannequin's stand in meanwhile."""

import threading
import time

import numpy as np
import pytest

from kinesic.acting import solving
from kinesic.acting.base import rehearse
from kinesic.acting.moves import library_move
from kinesic.agents.npc import Actor
from kinesic.mcp_server import solver
from kinesic.motion import score
from kinesic.motion.body.bones import STANDARD_POSITIONS
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.library import Library
from kinesic.motion.retarget import load_character
from support.characters import character

LIBRARY = Library([])


@pytest.fixture
def crowded(monkeypatch, tmp_path):
    """Make actors of a new character, in a process that has a crowd."""
    monkeypatch.setattr(solver, "_IDLE_SECONDS", 0.1)
    monkeypatch.setattr(solver.Solver, "_rehearse_all", lambda *_: None)
    (path := tmp_path / f"{tmp_path.name}.glb").write_bytes(character().to_bytes())
    helper, body = solver.Solver(LIBRARY, lambda: True), load_character(path)

    def actor():
        helper.take_on(made := Actor(character=body, library=LIBRARY))
        return made

    return actor


def no_solving_here(monkeypatch):
    monkeypatch.setattr(solving, "on_rig", lambda *_, **__: pytest.fail("it was solved here"))


def test_a_gesture_plays_at_once_and_is_exact_once_it_has_been_solved(crowded, monkeypatch):
    line, move = "Well, [gesture: salute] yes, sir.", library_move("salute", LIBRARY)
    solving.solved(move.document, STANDARD_RIG, polish=True)
    no_solving_here(monkeypatch)
    first = (actor := crowded()).perform_line(line)
    give_up = time.monotonic() + 120
    while not solving.is_solved(move.document, actor.character.rig):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    later = crowded().perform_line(line)
    assert score(later.clip, later.gestures[0].expect).intent_met
    apart = np.linalg.norm(first.clip.body.positions - later.clip.body.positions, axis=2)
    assert 0 < apart.max() < 0.15


def test_a_slow_gesture_that_nobody_has_solved_is_kept_off_the_threads_that_render(
    crowded, monkeypatch
):
    threads, on_rig = [], solving.on_rig

    def watched(*arguments, **options):
        threads.append(threading.current_thread().name)
        return on_rig(*arguments, **options)

    monkeypatch.setattr(solving, "on_rig", watched)
    line = crowded().perform_line("Ah, [gesture: drink with the left hand] good.")
    assert line.clip.props and threads == ["kinesic-solve_0"]


@pytest.mark.parametrize("name", ["walk", "sit-down"])
def test_a_borrowed_move_of_the_legs_keeps_to_the_floor(name):
    rig = Rig(STANDARD_POSITIONS * 0.85)
    clip = solving.solved(solving.borrowed(library_move(name, LIBRARY).document, rig), rig, True)
    assert clip.rig is rig and score(clip).plausible


def test_a_gesture_is_one_move_however_it_is_worded():
    assert library_move("hand on heart", LIBRARY) is library_move("hand-on-heart", LIBRARY)


def test_a_move_of_the_legs_is_lent_with_its_join_to_the_pose_of_rest():
    move, rig = library_move("step-back", LIBRARY), Rig(STANDARD_POSITIONS * 0.85)
    rehearse(move, STANDARD_RIG)
    own = solving.forms_of(move.document, STANDARD_RIG)
    assert solving.forms_of(solving.borrowed(move.document, rig), rig).keys() == own.keys()
    assert ("from standing", True) in own
