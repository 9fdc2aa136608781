from dataclasses import replace

import numpy as np
import pytest

from kinesic.agents.npc import Actor
from kinesic.motion import save
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import Library
from support.acting import Clock, at, faults, performed
from support.clips import document
from support.data import DATA, needs_data

LINE = "The orchard belonged to my aunt, and she let the whole village pick from it."


def with_loop(folder, role):
    """A library whose loop for some role holds the left forearm high, and drifts forward."""
    keys = [[0, 125], [1, 135], [2, 125]]
    clip = document(2.0, left_elbow__flexion=keys, left_shoulder__flexion=[[0, 20], [2, 20]]).clip()
    save(replace(clip, root=clip.root + np.outer(clip.times, (0, 0, 0.02))), folder / f"{role}.bvh")
    return Library([folder])


def is_loop(clip):
    return np.median(Measures(clip).angle("left_elbow.flexion")) > 115


@pytest.mark.parametrize("role", ["idle", "talk", "listen"])
def test_a_users_loop_plays_in_its_role_in_place_and_under_the_heads_own_life(tmp_path, role):
    actor = Actor(library=with_loop(tmp_path, role), style={"amount": 0}, clock=Clock())
    talk = actor.perform_line(LINE).clip
    idle = actor.clip(20, 120)
    listen = actor.perform_listening(10)
    clips = {"idle": idle, "talk": talk, "listen": listen}
    assert [name for name, clip in clips.items() if is_loop(clip)] == (
        list(clips) if role == "idle" else [role]
    )
    assert np.abs(clips[role].root[:, ::2]).max() < 0.12
    assert np.ptp(Measures(clips[role]).angle("head.bend")) > 2


def test_a_long_recording_plays_whole_as_a_gesture(tmp_path):
    save(document(30.0, right_shoulder__flexion=100).clip(), tmp_path / "oath.bvh")
    said = performed("[gesture: oath] I swear it.", library=Library([tmp_path]))
    assert (said.gestures[0].source, said.clip.duration > 29) == ("library", True)
    assert at(said.clip, "rightHand", 15)[1] > 1.3


@needs_data
def test_a_games_own_idle_and_walk_carry_a_line(tmp_path):
    (tmp_path / "Soldier.glb").symlink_to(soldier := next(DATA.rglob("Soldier.glb")))
    actor = Actor(library=Library([tmp_path]), character=soldier, clock=Clock())
    assert faults(actor.perform_line(LINE).clip) == []
    assert np.ptp(actor.clip(0, 120).root[:, ::2], axis=0).max() < 0.15
    walk = actor.perform_line(f"[gesture: walk 6 steps] {LINE}").clip
    assert walk.root[-1, 2] - walk.root[0, 2] > 3
