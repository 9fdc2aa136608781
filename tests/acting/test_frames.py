import sys
from functools import cache

import numpy as np
import pytest

from kinesic.acting import offsets
from kinesic.acting.frames import perform
from kinesic.acting.pulses import CONTROL, controls
from kinesic.acting.strain import past_limits
from kinesic.acting.talk.forms import ARM
from kinesic.agents.npc import Actor, Thing
from kinesic.motion import rotations as rot
from kinesic.motion.blending import PARTS
from kinesic.motion.body.bones import BODY_BONES, FEET
from kinesic.motion.body.channels import CHANNELS
from kinesic.motion.body.joints import FROM_T_POSE
from kinesic.motion.body.limits import clamp
from kinesic.motion.body.posing import pose
from kinesic.motion.body.rig import STANDARD_RIG
from kinesic.motion.clip import Poses
from kinesic.motion.clip.targets import miss
from support.acting import Clock, reshaped

LINE = "The orchard belonged to my aunt, and *she* let the whole village pick from it. Did you?"
THINGS = {"player": (1, 1.6, 2), "mug": Thing((-0.2, 1.05, 0.42), (0.08, 0.1, 0.08), "hold")}


@cache
def staged(line, listens=0, **options):
    actor = Actor(things=THINGS, clock=Clock(), **options)
    actor.perform_line(line)
    if listens:
        actor.perform_listening(listens)
    return actor.worker.stage


def frames(stage, first, last, **options):
    return perform(stage.plan, stage.base, stage.base.footing, first, last, **options)


@pytest.mark.parametrize(
    "temper", [{}, {"mood": "tired", "style": "casual"}, {"mood": "happy", "legs": "game"}], ids=str
)
def test_a_frame_is_the_same_in_any_window(temper):
    stage = staged(f"{LINE} {LINE}", listens=12, facing=30, seed=5, **temper)
    whole = frames(stage, 0, 700).poses
    for first in range(0, 690, 23):
        part, same = frames(stage, first, first + 4).poses[1:-1], whole[first + 1 : first + 4]
        assert rot.angle_between(part.rotations, same.rotations).max() < 1e-3
        assert np.allclose(part.root, same.root, atol=1e-9)
        for name, values in same.curves.items():
            assert np.allclose(part.curves.get(name, 0.0), values, atol=1e-3), name


@pytest.mark.parametrize("shape", [{"size": 0.9}, {"size": 0.6, "head": 1.8, "legs": 0.6}], ids=str)
def test_a_far_body_has_no_face_but_the_same_feet_and_outline(shape):
    stage = staged(
        f"[gesture: scratch head] {LINE} [gesture: wave] Go.", character=reshaped(**shape)
    )
    near, far = (frames(stage, 0, 240, detailed=detailed) for detailed in (True, False))
    apart = np.linalg.norm(near.body.positions - far.body.positions, axis=2)
    assert apart[:, FEET].max() < 1e-3 < apart.max() < 0.1
    assert near.poses.curves and near.goals
    assert not (far.poses.curves or far.goals)


def test_a_far_hand_still_gets_to_what_it_takes():
    far = frames(staged("[gesture: pick up mug] Mine."), 0, 90, detailed=False)
    (touch,) = far.goals
    assert miss(touch, far, slice(far.frame_at(touch.start), far.frame_at(touch.end))).max() < 0.012


def test_a_window_takes_no_more_calls_for_a_long_past():
    def calls(lines):
        actor, count = Actor(clock=Clock(), style={"gaze": 3}), iter(range(10**9))
        for _ in range(lines):
            actor.perform_line("So it is [gesture: nod] and so it was, they say.")
        now = round(30 * actor.now())
        frames(actor.worker.stage, now, now + 90)
        before = sys.getprofile()
        sys.setprofile(lambda *_: next(count))
        frames(actor.worker.stage, now, now + 90)
        sys.setprofile(before)
        return next(count)

    assert calls(16) < 1.15 * calls(6)


def test_controls_give_the_offsets_of_the_pose_that_they_make():
    moved = controls(dict.fromkeys([*ARM, "clavicle.elevation", "knee.flexion", "hip.rotation"], 1))
    moved += [name.startswith(("pelvis", "spine", "head", "root")) for name in CONTROL]
    sizes = [40 if channel.unit == "degrees" else 1.5 for channel in CHANNELS.values()]
    values = np.random.default_rng(0).uniform(-1, 1, (50, len(CONTROL))) * moved
    values[:, : len(sizes)] *= sizes
    root = values[:, [CONTROL[f"root.{way}"] for way in ("left", "lift", "forward")]]
    posed = Poses(pose(values[:, : len(sizes)]), offsets.standing(STANDARD_RIG).root[0] + root)
    assert np.allclose(offsets.of_controls(values), offsets.of_poses(posed, STANDARD_RIG))


def test_the_bones_that_are_past_their_limits_are_those_that_a_clamp_moves():
    upper = [bone for bone in range(BODY_BONES) if not PARTS["legs"][bone]]
    for angles in np.random.default_rng(0).normal(0, 22, (30, 2, BODY_BONES, 3)):
        rotations = FROM_T_POSE.join(angles)[:, upper]
        turned = rot.angle_between(clamp(rotations, upper), rotations).max(axis=0)
        moved, past = {*np.compress(turned > 1e-3, upper)}, {*past_limits(angles)}
        # A spine or a neck is clamped whole.
        assert moved <= past and all(bone <= 5 for bone in past - moved)
