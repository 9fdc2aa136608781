import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinesic.motion import Clip
from kinesic.motion.body.bones import BONES, PARENTS
from kinesic.motion.body.rig import STANDARD_RIG

ROTATIONS = Rotation.random(3 * len(BONES), rng=0).as_quat().reshape(3, -1, 4)


@pytest.mark.parametrize("frames", [3, 2100])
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
