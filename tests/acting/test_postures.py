from itertools import permutations

import pytest

from kinesic.acting.postures import EDGES, Posture, posture_of, route
from kinesic.agents.npc import Actor
from kinesic.motion import score
from kinesic.motion.library import Library, compose
from support.acting import faults
from support.sweeps import sweep, thorough

DOWN = {Posture.SEATED: "sit down", Posture.KNEELING: "drop to knee", Posture.LYING: "lie down"}


@pytest.mark.parametrize("edge", EDGES, ids=EDGES.values())
def test_an_edges_clip_runs_between_its_postures(edge):
    clip = compose(EDGES[edge], Library([])).clip()
    assert (posture_of(clip, 0), posture_of(clip, -1)) == edge


def test_a_route_is_the_fewest_edges():
    assert route(Posture.SEATED, Posture.SEATED) == []
    assert route(Posture.SEATED, Posture.LYING) == ["stand-up", "lie-down"]


@pytest.mark.parametrize(("first", "second"), sweep(permutations(DOWN, 2), 3))
def test_the_body_gestures_in_a_posture_and_finds_its_way_to_the_next(first, second):
    actor = Actor(clock=lambda: 0.0)
    actor.perform_line(f"[gesture: {DOWN[first]}]")
    nod = actor.perform_line("Oh [gesture: nod] yes.")
    assert posture_of(nod.clip, -1) is actor.posture is first
    assert score(nod.clip, ["head.bend oscillates 2+ times by 5", "hips stay still"]).intent_met
    moved = actor.perform_line(f"[gesture: {DOWN[second]}]")
    assert [gesture.name for gesture in moved.gestures] == route(first, second)
    assert posture_of(moved.clip, -1) is second
    assert not faults(moved.clip)


@pytest.mark.parametrize("posture", DOWN)
def test_standing_up_takes_the_way_that_starts_where_the_body_is(posture):
    actor = Actor(clock=lambda: 0.0)
    actor.perform_line(f"[gesture: {DOWN[posture]}]")
    (gesture,) = actor.perform_line("[gesture: stand up]").gestures
    assert gesture.name == EDGES[posture, Posture.STANDING]


@thorough
def test_a_request_gets_up_from_the_floor_after_lying_down():
    clip = compose("lie down, then get up", Library([])).clip()
    assert posture_of(clip, clip.frames // 2) is Posture.LYING
    assert posture_of(clip, -1) is Posture.STANDING
    assert not faults(clip)
