import json
from dataclasses import replace

import numpy as np
import pytest

from kinesic.acting.moves import library_move
from kinesic.cli import main
from kinesic.motion import KinesicError, load, save, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, FEET
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import Library, compose
from kinesic.motion.library.loops import gain, heading, placed
from support.clips import NOD, document
from support.data import DATA, needs_data
from support.motion_files import brief
from support.skeletons import fbx_text
from support.sweeps import sweep

OURS = Library([])


def named(name, gesture):
    return replace(OURS[gesture].perform().clip(), name=name)


def own(folder):
    return [gesture.name for gesture in Library([folder]) if not gesture.built_in]


def fidgeting(seconds):
    """A capture: it starts far from the origin, turned aside, and does not end as it began."""
    times = np.linspace(0, seconds, 4 * seconds + 1)
    clip = document(
        float(seconds),
        head_turn=[[t, 20 * np.sin(t * 1.3) + t] for t in times.tolist()],
        right_elbow_flexion=[[t, 50 + 30 * np.sin(t * 2.1)] for t in times.tolist()],
    ).clip()
    clip = placed(clip, slice(None), 2.0)
    return replace(
        clip, root=clip.root + np.array([3, 0, -2]) + np.outer(clip.times, (0.002, 0, 0))
    )


@pytest.mark.parametrize("kind", sweep(["VRMA", "bvh", "glb"], 1))
def test_a_motion_file_is_a_gesture_with_the_files_name(tmp_path, kind):
    save(named("take", "salute"), tmp_path / f"Secret_Sign.{kind}")
    assert own(tmp_path) == ["secret-sign"]
    made = compose("secret sign, sadly", Library([tmp_path]))
    assert score(made, ["right_hand above shoulder"]).intent_met
    assert made.data["duration"] > 1.3 * OURS["salute"].written["duration"]


def test_an_fbx_file_is_a_gesture(tmp_path):
    pytest.importorskip("ufbx")
    (tmp_path / "flourish.fbx").write_text(brief(fbx_text))
    assert Library([tmp_path])["flourish"].perform().clip().frames == 3


def test_each_animation_of_a_file_has_a_name_and_a_mapping_is_no_gesture(tmp_path):
    clips = [named("Armature|BigCheer", "cheer"), named("Idle_Loop", "idle"), named("Duck", "bow")]
    save(clips, tmp_path / "hero.glb")
    save(named("x", "squat"), tmp_path / "duck.bvh")
    (tmp_path / "hero.rig.json").write_text("{}")
    assert sorted(own(tmp_path)) == ["big-cheer", "duck", "hero-duck", "idle"]
    library = Library([tmp_path])
    for request, ours in {"hero duck": "bow", "duck": "squat", "big cheer": "cheer"}.items():
        assert score(compose(request, library), OURS[ours].expectations()).intent_met


def test_a_file_is_read_when_it_is_first_needed_and_named_if_it_cannot_be(tmp_path, caplog):
    path = save(named("x", "bow"), tmp_path / "curtsey.bvh")
    path.write_text(path.read_text().partition("MOTION")[0][:-40])
    (tmp_path / "junk.glb").write_text("not a model")
    library = Library([tmp_path])
    assert compose("nod", library).valid
    assert "junk.glb cannot be used" in caplog.text
    assert "curtsey" not in caplog.text
    for name in ("curtsey", "junk"):
        with pytest.raises(KinesicError, match=rf"{name}\.\w+ cannot be used"):
            compose(name, library)
    assert library_move("curtsey", library) is None
    assert "curtsey.bvh cannot be used" in caplog.text
    assert main(["gestures", "--check", "--gestures", str(tmp_path)]) == 1


def test_a_recording_answers_to_the_built_in_gestures_phrases_and_hands(tmp_path):
    save(OURS["salute"].perform(side="left"), tmp_path / "Waving.bvh")
    library = Library([tmp_path])
    for request, side in {"wave hello": "left", "wave with the right hand": "right"}.items():
        assert score(compose(request, library), [f"{side}_index near temple"]).intent_met


def test_a_recording_is_read_again_when_its_mapping_changes(tmp_path):
    save(named("x", "nod"), tmp_path / "assent.bvh")
    assert compose("assent", Library([tmp_path])).valid
    (tmp_path / "assent.RIG.JSON").write_text('{"unit": 0}')
    with pytest.raises(KinesicError, match="metres in one unit"):
        compose("assent", Library([tmp_path]))


def test_any_name_asks_for_its_file(tmp_path):
    for name in ("animation.bvh", "walk 3 steps.bvh"):
        save(document(**{"head_bend": [[0, 0], [1, 20], [2, 0]]}), tmp_path / name)
    for name in ("animation", "walk 3 steps"):
        assert compose(name, Library([tmp_path])).data["duration"] == pytest.approx(2)


@pytest.mark.parametrize(
    ("kind", "steps"), sweep([("glb", 3), ("glb", 8), ("json", 8), ("json", 3)], 2)
)
def test_a_walk_made_on_the_spot_travels_at_the_pace_of_its_feet(tmp_path, kind, steps):
    save(replace(OURS["walk"].loop(), contacts=None), tmp_path / f"walk.{kind}")
    library = Library([tmp_path])
    made = compose(f"walk {steps} steps", library)
    assert (score(made).details(), len(Measures(made.clip()).steps())) == ([], steps)
    once, twice = (gain(OURS["walk"].perform(count=n).clip())[2] for n in (1, 2))
    way = (0, 0, (steps - 1) * (twice - once) / 2)
    assert gain(made.clip()) == pytest.approx(way, rel=0.12, abs=0.1)
    assert np.ptp(made.clip().body.positions[-1, FEET, 2]) < 0.02
    assert gain(compose("go for a walk", library).clip())[2] > 2


def test_a_captured_walk_plays_as_it_is_or_for_so_many_steps(tmp_path):
    captured = placed(OURS["walk"].perform(count=4).clip().cut(0.9, 4.7), slice(0, 1), 2.5)
    save(captured, tmp_path / "Walking.bvh")
    library = Library([tmp_path])
    assert not library["walk"].built_in
    assert compose("walk", library).clip().duration == pytest.approx(captured.duration, abs=0.05)
    made = compose("walk 12 steps", library).clip()
    assert len(Measures(made).steps()) == 12
    assert abs(gain(made)[0]) < 0.05 * gain(made)[2]


def test_a_loop_has_no_seam_stays_in_place_and_faces_forward(tmp_path):
    save(fidgeting(10), tmp_path / "talk.bvh")
    loop = Library([tmp_path])["talk"].loop()
    assert loop.loop
    assert loop.duration > 5
    assert loop.fps == pytest.approx(30)
    joints = loop.body.positions
    assert joints[-1] == pytest.approx(joints[0], abs=1e-6)
    steps = np.diff(joints, axis=0)
    jolts = np.linalg.norm(steps - np.roll(steps, 1, axis=0), axis=-1).max(axis=1)
    assert jolts[0] <= jolts[1:].max()
    assert np.abs(joints[:, FEET].mean(axis=1)[:, [0, 2]]).max() < 0.05
    assert abs(heading(loop, slice(None))) < 0.01
    assert score(loop).details() == []


def test_a_built_in_gestures_loop_is_its_cycle():
    loop = OURS["wave"].loop()
    assert loop.duration == pytest.approx(0.5, abs=0.04)
    assert score(loop, ["always right_hand above shoulder"]).intent_met
    assert gain(OURS["walk"].loop()) == pytest.approx((0, 0, 0), abs=1e-6)


def test_only_the_users_own_gestures_can_be_long_moves(tmp_path):
    save(fidgeting(14), tmp_path / "speech.glb")
    (tmp_path / "vigil.json").write_text(json.dumps(NOD | {"duration": 20}))
    library = Library([tmp_path])
    assert library_move("speech", library).phases.end >= 14 * 30
    assert library_move("vigil", library).name == "vigil"
    assert library_move("idle 3 times", library) is None


def test_animate_keeps_what_json_would_lose(tmp_path):
    clip = OURS["nod"].perform().clip()
    rotations, finger = clip.rotations.copy(), BONE["leftRingProximal"]
    rotations[:, finger] = rot.from_rotvec(np.array([0.0, 0.0, -1.4]))
    save(replace(clip, rotations=rotations), tmp_path / "own" / "sign.glb")
    output = tmp_path / "out.glb"
    assert main(["animate", "sign", "--gestures", str(tmp_path / "own"), "-o", str(output)]) == 0
    kept = load(output).clip().rotations[:, finger]
    assert rot.angle_between(kept, rotations[0, finger]).max() < 0.02


@needs_data
def test_a_games_character_gives_its_idle_and_its_walk(tmp_path):
    (tmp_path / "Soldier.glb").symlink_to(DATA / "characters" / "Soldier.glb")
    library = Library([tmp_path])
    assert np.ptp(library["idle"].loop().body.positions[:, FEET], axis=0).max() < 0.01
    walk = library["walk"].perform()
    assert score(walk).details() == []
    assert gain(walk.clip()) == pytest.approx((0, 0, 4.1), abs=0.2)
