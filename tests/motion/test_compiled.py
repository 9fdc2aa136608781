"""Each compiled twin gives what its routine gives."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from kinesic import motion
from kinesic.motion import convert, curves, parse, score
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FORWARD, LEFT, UP
from kinesic.motion.body import collision, ik
from kinesic.motion.body.joints import FROM_T_POSE, SwingTwist
from kinesic.motion.body.kinematics import WorldPose
from kinesic.motion.compiled import TWINS
from kinesic.motion.library import Library
from kinesic.motion.twins import IN_USE
from support.sweeps import thorough

GESTURES = ["wave", "walk", "waltz", "leap-forward", "salute", "cross-arms", "slash", "sit-up"]


@pytest.fixture(autouse=True)
def back_to_numpy():
    yield
    IN_USE.clear()


def written(gesture):
    return Library([])[gesture].perform().data


def arrays_of(result):
    if isinstance(result, WorldPose):
        return result.positions, result.rotations
    return result if isinstance(result, tuple) else (result,)


def assert_alike(ours, theirs, name):
    for one, other in zip(arrays_of(ours), arrays_of(theirs), strict=True):
        if name == "penetrations":
            one, other = np.maximum(one, 0), np.maximum(other, 0)
        assert np.shape(one) == np.shape(other), name
        np.testing.assert_allclose(one, other, rtol=0, atol=1e-6, err_msg=name)


def test_the_routines_that_are_marked_are_those_that_have_a_twin():
    source = "".join(f.read_text("utf-8") for f in Path(motion.__file__).parent.rglob("*.py"))
    assert sorted(re.findall(r"@twinned\s+def (\w+)", source)) == sorted(TWINS)


def test_every_twin_agrees_with_its_routine_on_each_call_that_scoring_makes():
    compared = set()
    owners = rot, curves, ik, collision, SwingTwist, WorldPose, motion.arrays
    owners += motion.body.kinematics, motion.body.support

    def comparing(name):
        routine = next(vars(owner)[name] for owner in owners if name in vars(owner)).__wrapped__

        def both(*arguments):
            assert_alike(TWINS[name](*arguments), result := routine(*arguments), name)
            compared.add(name)
            return result

        return both

    IN_USE.update({name: comparing(name) for name in TWINS})
    for gesture in GESTURES:
        score(parse(written(gesture)))
    score(convert(parse(written("wave")), "full-deg"))
    assert compared == set(TWINS)


HALF_TURNS = np.eye(4)[:3, None].repeat(len(FROM_T_POSE.axes), axis=1)
KEY_TIMES, KEYS = np.array([0.0, 0.3, 1.0, 2.0]), np.array([[0.0, 1], [2, 1], [-1, 5], [0, 1]])
STRAIGHT = rot.identity(1), rot.identity(1), -0.4 * UP, -0.4 * UP, LEFT
DEGENERATE = {
    "opposite directions": lambda: rot.arc(np.eye(3) + 0.1, -np.eye(3) - 0.1),
    "opposite along an axis": lambda: rot.arc(np.eye(3), -np.eye(3)),
    "no direction": lambda: rot.arc(np.zeros(3), UP),
    "no turn": lambda: rot.from_rotvec(np.zeros((2, 3))),
    "no axis": lambda: rot.about(np.zeros(3), np.ones(2)),
    "no rotations": lambda: rot.multiply(rot.identity(0), rot.identity(0)),
    "q and -q": lambda: rot.angle_between(rot.IDENTITY, -rot.IDENTITY),
    "half turns": lambda: FROM_T_POSE.split(HALF_TURNS),
    "unwrapping": lambda: FROM_T_POSE.split(HALF_TURNS, unwrap=True),
    "target out of reach": lambda: ik.reach(*STRAIGHT, 2 * FORWARD[None]),
    "target at the root": lambda: ik.reach(*STRAIGHT, np.zeros((1, 3))),
    "target along the pole": lambda: ik.swivel(rot.identity(1), LEFT, -UP[None], -UP[None]),
    "no blur": lambda: curves.smooth(KEYS, 0),
    "a blur longer than the clip": lambda: curves.smooth(KEYS, 9.5),
    "a hill under a frame wide": lambda: curves.envelope(KEYS[:, 0], 0.5),
    "one key": lambda: curves.interpolate(KEY_TIMES[:1], KEYS[:1], KEY_TIMES),
    "a loop": lambda: curves.interpolate(KEY_TIMES, KEYS[::-1], np.arange(9) / 4, loop=True),
    "times outside, in no order": lambda: curves.interpolate(KEY_TIMES, KEYS, np.r_[3, -1, 0.5, 2]),
}


@pytest.mark.parametrize("case", DEGENERATE)
def test_twins_agree_in_degenerate_cases(case):
    expected = DEGENERATE[case]()
    IN_USE.update(TWINS)
    assert_alike(DEGENERATE[case](), expected, case)


@pytest.mark.parametrize("gesture", GESTURES)
def test_a_clip_plays_and_scores_alike_with_the_twins(gesture):
    before, after = parse(written(gesture)), parse(written(gesture))
    expected = score(before)
    IN_USE.update(TWINS)
    assert score(after).to_json() == expected.to_json()
    apart = rot.angle_between(after.clip().rotations, before.clip().rotations)
    assert np.degrees(apart).max() < 0.2


@thorough
def test_processes_that_fill_one_cache_together_all_run_though_one_is_killed_at_it(tmp_path):
    program = f"""if True:
        from kinesic.motion import compiled, library, parse, score, twins
        twins.IN_USE.update(compiled.TWINS)
        for gesture in {GESTURES}:
            score(parse(library.Library([])[gesture].perform().data))
    """

    def start():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", program], env=environment)

    with start() as killed:
        while len(list(tmp_path.rglob("*.nbc"))) < 10:
            assert killed.poll() is None
            time.sleep(0.05)
        others = [start(), start(), start()]
        killed.kill()
    assert [process.wait() for process in others] == [0, 0, 0]
    assert start().wait() == 0
