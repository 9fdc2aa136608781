"""Cues that the library lacks: gestures that a model writes, and stand-ins."""

import asyncio

import pytest

from kinesic.agents import Animator
from kinesic.agents.models import Outage
from kinesic.agents.npc import (
    Actor,
    Done,
    Gesture,
    Note,
    Speech,
)
from kinesic.motion import score
from kinesic.motion.library import Library
from support.acting import Clock, Writer, gather, of
from support.clips import BACKWARD_KNEE, NOD

THINGS = {"door": [3, 1.2, 1], "old well": [-2, 0.3, 2]}


def test_a_new_gesture_is_made_played_and_remembered(tmp_path):
    writer = Writer(NOD)
    actor = Actor(animator=Animator(writer), deadline=60, remember_in=tmp_path)
    first, again = (
        actor.perform_line(f"[gesture: {cue}] Hi.") for cue in ("tip your hat", "Tips his hat")
    )
    assert (first.gestures[0].source, again.gestures[0].source, writer.asked) == (
        "invented",
        "remembered",
        1,
    )
    assert score(again.clip, ["head.bend oscillates twice by 15"]).intent_met
    later = Actor(library=Library([tmp_path])).perform_line("[gesture: tip your hat] Hi.")
    assert later.gestures[0].source == "library"


@pytest.mark.parametrize(
    "writer",
    [
        Writer(NOD, seconds=3600),
        Writer(Outage("down")),
        Writer(RuntimeError("bug")),
        Writer(BACKWARD_KNEE),
        Writer({}),
    ],
    ids=["hangs", "outage", "crashes", "implausible", "invalid"],
)
def test_a_model_that_fails_to_make_a_gesture_costs_only_that_gesture(writer):
    async def converse():
        actor = Actor(
            animator=Animator(writer), deadline=0.2 if writer.seconds else 60, clock=Clock()
        )
        line = "[gesture: wave a flag] " + "One, " * 9 + "[gesture: nod] ten."
        events = await gather(actor.perform(line))
        await actor.aclose()
        return events, asyncio.all_tasks()

    events, tasks = asyncio.run(converse())
    assert [(g.name[:4], g.source) for g in of(Gesture, events)] == [
        ("nod", "library"),
        ("wave", "fallback"),
    ]
    assert of(Gesture, events)[1].start == 0
    assert events.index(of(Speech, events)[-1]) < events.index(of(Note, events)[0])
    assert (type(events[-1]), len(tasks)) == (Done, 1)


def test_a_gesture_that_is_late_is_there_next_time():
    async def converse():
        actor = Actor(
            animator=Animator(Writer(NOD, seconds=0.3)), deadline=0, clock=(clock := Clock())
        )
        first = await gather(actor.perform("[gesture: curtsey] Hi."))
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
        clock.time = 10.0
        return first + await gather(actor.perform("[gesture: curtsey] Hi."))

    assert [gesture.source for gesture in of(Gesture, asyncio.run(converse()))] == [
        "fallback",
        "remembered",
    ]


def test_a_reader_who_leaves_stops_the_stream_and_the_animator():
    closed = []

    async def endless():
        try:
            yield "[gesture: curtsey] Hello "
            await asyncio.sleep(3600)
        finally:
            closed.append(True)

    async def converse():
        events = Actor(animator=Animator(writer := Writer(NOD, seconds=3600))).perform(endless())
        await anext(events)
        while not writer.asked:
            await asyncio.sleep(0.01)
        await events.aclose()
        return asyncio.all_tasks()

    assert (len(asyncio.run(converse())), closed) == (1, [True])


def test_a_new_gesture_plays_though_it_cannot_be_saved(tmp_path, caplog):
    (tmp_path / "file").touch()
    actor = Actor(animator=Animator(Writer(NOD)), deadline=60, remember_in=tmp_path / "file")
    assert actor.perform_line("[gesture: curtsey] Hi.").gestures[0].source == "invented"
    assert "was not saved" in caplog.text


def test_pointing_at_an_unknown_thing_says_that_it_is_unknown():
    line = Actor(things=THINGS).perform_line("Go [gesture: point at the window] there.")
    assert '"window" is not in things' in str(line.notes[0])


@pytest.mark.parametrize(
    ("cue", "played"),
    [
        ("point at the food", "point-aside"),
        ("gesture towards a table", "point-aside"),
        ("look at the cat", "look-aside"),
    ],
)
def test_an_aim_at_an_unknown_thing_still_points_or_looks(cue, played):
    (gesture,) = Actor(things=THINGS).perform_line(f"Go [gesture: {cue}] there.").gestures
    assert (gesture.name, gesture.source) == (played, "fallback")


def test_a_new_gesture_keeps_its_place_before_the_library_gesture_that_follows_it():
    actor = Actor(animator=Animator(Writer(NOD, seconds=0.2)), deadline=60)
    said = actor.perform_line("[gesture: tip your hat] [gesture: shake head] Not today.")
    first, second = sorted(said.gestures, key=lambda gesture: gesture.start)
    assert (first.source, second.name) == ("invented", "shake-head")
