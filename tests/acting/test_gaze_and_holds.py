import asyncio

import numpy as np
import pytest

from kinesic.agents.npc import Actor
from kinesic.motion import KinesicError, score
from support.acting import Clock, at, faults, gather, heading, performed

THINGS = {"table": [-2, 0.8, 2], "player": [1.5, 1.6, 1.5]}
LINE = "The orchard belonged to my aunt, and she let the whole village pick from it."


def looking(target, seconds=8):
    actor = Actor(things={"table": THINGS["table"]}, style={"gaze": 3}, clock=Clock())
    asyncio.run(actor.look_at(target))
    return actor.clip(0, seconds)


def are_crossed(clip):
    left, right = (at(clip, f"{side}Hand", clip.times) for side in ("left", "right"))
    return (left[:, 0] < right[:, 0]) & (left[:, 1] > 1.05)


def test_eyes_head_and_chest_share_a_turn_and_the_feet_stay():
    clip = looking([3, 1.6, 2])
    eyes, head, chest = (
        np.median(heading(clip, bone)[60:]) for bone in ("leftEye", "head", "upperChest")
    )
    assert eyes == pytest.approx(56, abs=4)
    assert eyes > head > chest + 10 > 20
    assert np.ptp(at(clip, "leftFoot", clip.times), axis=0).max() < 0.005


def test_the_feet_step_round_for_what_is_behind():
    clip = looking([-1, 1.6, -3])
    assert heading(clip, "leftEye")[-1] == pytest.approx(-162, abs=12)
    assert abs(heading(clip, "hips")[-1]) > 120
    assert faults(clip) == []


def test_a_point_that_goes_round_is_followed():
    turns = np.radians(np.arange(0, 171, 10))
    clip = looking([[i / 2, [3 * np.sin(a), 1.6, 3 * np.cos(a)]] for i, a in enumerate(turns)], 8.5)
    assert np.median(np.abs(heading(clip, "leftEye") - 20 * clip.times)) < 5
    assert faults(clip) == []


@pytest.mark.parametrize("target", ["chair", [1, 2], [[1, [0, 1, 1]], [0, [1, 1, 1]]], []])
def test_a_bad_target_is_refused(target):
    with pytest.raises(KinesicError):
        looking(target)


def test_a_listener_faces_the_player_most_of_the_time():
    eyes = heading(Actor(things=THINGS).perform_listening(60), "leftEye")
    assert 0.6 < np.mean(np.abs(eyes - 45) < 5) < 0.95


def test_it_looks_away_while_an_answer_is_awaited():
    async def converse(seed):
        async def slow():
            await asyncio.sleep(0.05)
            clock.time = 3.0
            yield "Well then."

        actor = Actor(seed=seed, clock=(clock := Clock()))
        await gather(actor.perform(slow()))
        return np.abs(heading(actor.clip(1.2, 2.8), "leftEye"))

    assert all(np.median(asyncio.run(converse(seed))) > 8 for seed in range(4))


@pytest.mark.parametrize(
    ("cue", "expect"),
    [
        ("point at the table with the left hand", "left_arm points at [-2, 0.8, 2]"),
        ("She points her finger towards the table.", "right_arm points at [-2, 0.8, 2]"),
        ("point-at-table", "right_arm points at [-2, 0.8, 2]"),
        ("look_at_the_table", "head points at [-2, 0.8, 2]"),
        ("look at me", "head points at [1.5, 1.6, 1.5]"),
        ("glances at the table", "head points at [-2, 0.8, 2]"),
    ],
)
def test_a_cue_aims_as_it_is_written(cue, expect):
    said = performed(f"You must know [gesture: {cue}] that one.", things=THINGS)
    assert (said.notes, score(said.clip, [expect]).intent_met) == ((), True)


@pytest.mark.parametrize(
    ("cue", "release"),
    [
        ("keep your arms crossed", "uncross your arms"),
        ("cross arms and hold it", "release"),
        ("keep-arms-crossed", "release"),
    ],
)
def test_a_pose_lasts_through_lines_and_listening_until_it_is_released(cue, release):
    actor = Actor(clock=Clock())
    actor.perform_line(f"[gesture: {cue}] No more.")
    held = [actor.perform_line(LINE).clip, actor.perform_listening(15)]
    assert all(are_crossed(clip).all() for clip in held)
    freed = actor.perform_line(f"[gesture: {release}] {LINE}").clip
    assert not are_crossed(freed)[45:].any()
    assert faults(actor.clip(0, actor.now() + 10)) == []


def test_a_held_pose_gives_way_to_a_gesture_and_comes_back():
    said = performed(f"[gesture: keep arms crossed] {LINE} [gesture: wave] Go. {LINE}")
    assert score(said.clip, ["right_hand above shoulder"]).intent_met
    assert are_crossed(said.clip)[-30:].all()


def test_the_game_can_release_a_pose():
    actor = Actor(clock=(clock := Clock()))
    actor.perform_line("[gesture: keep arms crossed] No.")
    clock.time = 10.0
    assert asyncio.run(actor.release())
    assert are_crossed(actor.clip(5, 10)).all()
    assert not are_crossed(actor.clip(12, 40)).any()
