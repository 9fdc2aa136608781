import base64
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.motion import Clip
from kinesic.motion.body.bones import BONES, PARENTS
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.clip.packing import pack, unpack

ROTATIONS = Rotation.random(3 * len(BONES), rng=0).as_quat().reshape(3, -1, 4)
TALL = Rig(1.2 * STANDARD_RIG.positions)


@pytest.mark.parametrize("frames", [3, 700])
def test_forward_kinematics_agrees_with_scipy_bone_by_bone(frames):
    rotations = Rotation.random(frames * len(BONES), rng=0).as_quat().reshape(frames, -1, 4)
    root = np.random.default_rng(0).normal(size=(frames, 3))
    world = Clip("random", 1.0, rotations, root).world
    turned, placed = {}, {}
    for bone, parent in enumerate(PARENTS):
        own = Rotation.from_quat(rotations[:, bone])
        turned[bone] = turned[parent] * own if bone else own
        placed[bone] = (
            placed[parent] + turned[parent].apply(STANDARD_RIG.offsets[bone]) if bone else root
        )
        np.testing.assert_allclose(world.positions[:, bone], placed[bone], atol=1e-12)
        np.testing.assert_allclose(world.rotations[:, bone], turned[bone].as_quat(), atol=1e-12)


def test_a_clip_cannot_be_changed_even_through_the_arrays_that_made_it():
    root = np.zeros((3, 3))
    clip = Clip("random", 1.0, ROTATIONS, root)
    root += 1
    assert not clip.root.any()
    with pytest.raises(ValueError, match="read-only"):
        clip.rotations[0] = 0


def test_resampling_keeps_the_duration_and_the_ends():
    clip = Clip("random", 1.0, ROTATIONS, np.eye(3)).resample(60)
    assert (clip.frames, clip.duration) == (61, 1.0)
    np.testing.assert_allclose(clip.root[[0, 30, 60]], np.eye(3))


def test_arrays_of_the_wrong_shape_are_named():
    with pytest.raises(ValueError, match=r"\(3, 20, 4\)"):
        Clip("short", 1.0, ROTATIONS[:, :20], np.eye(3))


def test_a_clip_is_posed_again_only_if_its_frames_or_its_rig_change():
    clip = Clip("random", 1.0, ROTATIONS, np.eye(3))
    assert replace(clip, name="other", loop=True).body is clip.body
    for change in ({"root": -np.eye(3)}, {"rotations": ROTATIONS[::-1]}, {"rig": TALL}):
        changed = replace(clip, **change)
        assert not np.allclose(changed.body.positions, clip.body.positions)


@pytest.mark.parametrize(
    "change",
    [
        lambda clip: clip.shifted(np.eye(3)),
        lambda clip: clip.with_feet(ankles=ROTATIONS[:, :2]),
        lambda clip: clip.with_feet(toes=ROTATIONS[:, :2]),
    ],
    ids=["shifted", "ankles", "toes"],
)
def test_a_change_that_keeps_some_of_the_posing_equals_posing_anew(change):
    clip = Clip("random", 1.0, ROTATIONS, np.eye(3), rig=TALL)
    before = clip.underside.points.copy(), clip.body.rotations.copy()
    changed = change(clip)
    anew = Clip("anew", 1.0, changed.rotations, changed.root, rig=TALL)
    np.testing.assert_allclose(changed.body.positions, anew.body.positions, atol=1e-12)
    np.testing.assert_allclose(changed.body.rotations, anew.body.rotations, atol=1e-12)
    np.testing.assert_allclose(changed.underside.bearing, anew.underside.bearing, atol=1e-12)
    np.testing.assert_equal((clip.underside.points, clip.body.rotations), before)


def test_packed_frames_that_are_not_finite_are_refused():
    packed = pack(Clip("random", 1.0, ROTATIONS, np.eye(3)))
    signalling = base64.b64encode(bytes.fromhex("0100807f") * 9).decode()
    with pytest.raises(ValueError, match="not finite"):
        unpack(packed | {"root": signalling})
