"""Model-written answers that are wrong on purpose, and others that are right but unusual."""

import pytest

from kinesic.evals.judge.extras import little_else
from kinesic.motion import load
from kinesic.motion.intent.measures import Measures
from support.clips import both, goal, prop, step, support, written
from support.data import DATA, needs_data
from support.solutions import tasks_of, unmet
from support.sweeps import sweep

TASKS = {key.partition("/")[2]: task for key, task in tasks_of("study", "npc").items()}


def held(value, start=0.6, end=1.9):
    return [[max(start - 0.55, 0), 0], [start, value], [end, value], [end + 0.55, 0]]


def swung(one, other, times=3, start=0.6, beat=0.22):
    swings = [[start + beat * n, other if n % 2 else one] for n in range(2 * times)]
    return [[max(start - 0.55, 0), 0], *swings, [swings[-1][0] + 0.5, 0]]


def pose(side="right", start=0.6, end=1.9, **angles):
    return {f"{side}_{name}": held(value, start, end) for name, value in angles.items()}


def poses(**angles):
    return pose("left", **angles) | pose("right", **angles)


def answer(*parts, seconds=2.6, **lists):
    return seconds, {name: keys for part in parts for name, keys in part.items()}, lists


def touch(part, target, **fields):
    return goal(part, 0.7, 1.8, target=target, **fields)


CLOSED = {"index__curl": 1, "fingers__curl": 1, "thumb__curl": 1}
FINGER = CLOSED | {"index__curl": -1}
WAVE = pose(
    shoulder__abduction=65, shoulder__flexion=30, shoulder__rotation=70, elbow__pronation=70
)
WAVE |= {"right_elbow__flexion": swung(110, 70)}
POINT = pose(shoulder__flexion=85, **FINGER)
STOP = {
    "shoulder__flexion": 70,
    "elbow__flexion": 30,
    "elbow__pronation": 85,
    "wrist__flexion": -65,
}
OFFER = {"shoulder__flexion": 35, "elbow__flexion": 55, "elbow__pronation": -85}
HANDS_UP = {"shoulder__abduction": 75, "shoulder__rotation": 80, "elbow__flexion": 100}
SHAKE = pose(shoulder__flexion=38) | {"right_elbow__flexion": swung(62, 42)}
NOD = {"head__bend": swung(20, 0, 2, 0.4, 0.3)}
SQUAT = poses(hip__flexion=95, knee__flexion=110, ankle__dorsiflexion=20)
HOP = {"root__lift": [[0.5, 0], [0.72, 0.25], [0.94, 0]]}
KICK = {"right_hip__flexion": [[0, 0], [0.5, -20], [0.75, 60], [1.4, 0]]}
KICK |= {"right_knee__flexion": [[0, 0], [0.5, 75], [0.75, 8], [1.4, 0]]}
ON_HIP = touch("left_hand", "left_hip")

WRONG = {
    "1: the whole body turns, and not the head": answer(
        {"pelvis__turn": swung(60, -60, 1, beat=1)}
    ),
    "2: arms up in a deep squat": answer(poses(shoulder__flexion=170), SQUAT),
    "3: a leg is lifted at leisure": answer(
        {"right_hip__flexion": [[0, 0], [1.5, 55], [3, 0]]}, seconds=3
    ),
    "3: a kick, and then a spin": answer(KICK, {"pelvis__turn": [[1.5, 0], [2.6, 360]]}),
    "4: a palm that says stop": answer(pose(**STOP)),
    "4: a thumb up": answer(pose(shoulder__flexion=80, **CLOSED | {"thumb__curl": -1})),
    "4: while the other arm is overhead": answer(POINT, pose("left", shoulder__abduction=170)),
    "4: on one leg": answer(POINT, pose("left", hip__flexion=90, knee__flexion=90)),
    "4: and then to the sky, the side and the hip": answer(
        {
            "right_shoulder__flexion": [
                [0, 0],
                [0.5, 85],
                [1.2, 85],
                [1.8, 0],
                [2.3, 0],
                [2.9, -45],
                [3.6, 170],
                [4.4, 0],
            ],
            "right_shoulder__abduction": [[1.2, 0], [1.8, 90], [2.3, 170], [2.9, 0]],
        },
        seconds=4.5,
    ),
    "7: a shaken fist": answer(WAVE, pose(**CLOSED)),
    "7: while bowing to the ground": answer(WAVE, {"spine__bend": held(60)}),
    "7: and then half a minute of nothing": answer(WAVE, seconds=30),
    "11: in a squat": answer(NOD, SQUAT),
    "11: while hopping": answer(NOD, HOP),
    "11: a tremor": answer({"head__bend": swung(12, -12, 12, beat=0.04)}),
    "12: while shaking the head hard": answer(
        poses(clavicle__elevation=30), {"head__turn": swung(45, -45)}
    ),
    "16: the foot slides": answer({"root__forward": held(0.3)}),
    "19: a deep bow": answer({"spine__bend": held(70)}),
    "21: while spinning": answer(
        poses(knee__flexion=40, hip__flexion=20), {"pelvis__turn": [[0, 0], [2.6, 360]]}
    ),
    "26: while lying down": answer(poses(shoulder__flexion=90), {"pelvis__bend": [[0, -90]]}),
    "29: while hovering": answer(poses(shoulder__abduction=90), {"root__lift": held(0.4)}),
    "32: up to the ceiling": answer(
        pose(hip__flexion=70, knee__flexion=85), {"root__lift": held(1.2)}
    ),
    "40: fists in the eyes": answer(
        poses(**CLOSED), goals=[touch(f"{s}_hand", "eyes") for s in ("left", "right")]
    ),
    "halt: a fist": answer(pose(**STOP, **CLOSED)),
    "offer: a fist": answer(pose(**OFFER, **CLOSED)),
    "offer: with the face turned away": answer(pose(**OFFER), {"head__turn": held(80)}),
    "surrender: flexed biceps": answer(poses(**HANDS_UP, **CLOSED)),
    "cheer: a slow stretch": answer(
        both(shoulder__flexion=[[0, 0], [3, 165], [3.5, 165], [6.5, 0]]), seconds=6.5
    ),
    "welcome: with fists": answer(poses(shoulder__abduction=70, **CLOSED)),
    "salute: a fist at the temple": answer(
        pose(**CLOSED), goals=[touch("right_hand", "right_temple")]
    ),
    "handshake: while kicking": answer(SHAKE, KICK),
    "hang-head: with both arms up": answer(
        {"head__bend": held(40)}, poses(shoulder__abduction=130)
    ),
    "tilt-head: while pointing": answer({"head__side_bend": held(22)}, POINT),
    "look-around: a shake of the head": answer({"head__turn": swung(35, -35, 3, beat=0.2)}),
    "nod-twice: on a step a metre high": answer(
        NOD, supports=[support("feet", "step", 0, 2.6, height=1.2)]
    ),
}

RIGHT = {
    "1: with the shoulders going along": answer(
        {"head__turn": swung(55, -55, 1, beat=1), "spine__turn": swung(15, -15, 1, beat=1)}
    ),
    "2: on tiptoe, arched and looking up": answer(
        poses(shoulder__flexion=170, ankle__dorsiflexion=-30),
        {"spine__bend": held(-15), "head__bend": held(-30)},
    ),
    "3: with the arms flung out": answer(
        KICK, both(shoulder__abduction=held(80, 0.6, 0.9)), {"spine__bend": held(-15, 0.7, 0.9)}
    ),
    "4: with a bent arm": answer(pose(shoulder__flexion=15, elbow__flexion=85, **FINGER)),
    "4: at the sky": answer(pose(shoulder__flexion=160, **FINGER), {"head__bend": held(-35)}),
    "4: behind, turning to it": answer(
        pose(shoulder__abduction=85, shoulder__flexion=-20, **FINGER),
        {"spine__turn": held(-35), "head__turn": held(-55)},
    ),
    "4: with an open hand, the other on the hip": answer(
        pose(shoulder__flexion=80), goals=[ON_HIP]
    ),
    "4: with a step toward it": answer(POINT, steps=[step("right", 0.4, 0.7)]),
    "5: on a chair, hands on thighs": answer(
        seconds=4,
        supports=[support("hips", "seat", 1.3, 2.6)],
        goals=[goal(f"{s}_hand", 1.4, 2.5, target=f"{s}_thigh") for s in ("left", "right")],
    ),
    "5: on the floor": answer(seconds=6, supports=[support("hips", "floor", 2, 3.5)]),
    "6: ten steps": answer(
        seconds=6.5,
        steps=[step(("left", "right")[n % 2], 0.6 * n, 0.3 + 0.55 * n) for n in range(1, 11)],
    ),
    "7: from the wrist": answer(
        pose(shoulder__flexion=25, elbow__flexion=120, elbow__pronation=80),
        {"right_wrist__deviation": swung(20, -20)},
    ),
    "7: with the fingers": answer(
        pose(shoulder__flexion=25, elbow__flexion=120, elbow__pronation=80),
        {"right_fingers__curl": swung(-1, 0.5), "right_index__curl": swung(-1, 0.5)},
    ),
    "7: high overhead, on tiptoe": answer(
        {"right_shoulder__abduction": swung(170, 135, beat=0.3)},
        poses(ankle__dorsiflexion=-25),
        seconds=2.8,
    ),
    "7: with a nod, the other arm swinging": answer(
        WAVE,
        {"head__bend": swung(12, 0, 2), "left_shoulder__flexion": swung(20, -15, 2, beat=0.45)},
    ),
    "11: one slow nod": answer({"head__bend": [[0, 0], [0.9, 25], [1.9, 0]]}),
    "11: one curt nod": answer({"head__bend": [[0, 0], [0.25, 20], [0.6, 0]]}, seconds=0.7),
    "12: with a tilt and upturned palms": answer(
        poses(
            clavicle__elevation=30, elbow__flexion=100, elbow__pronation=-85, shoulder__rotation=50
        ),
        {"head__side_bend": held(15)},
    ),
    "30: with an arm overhead": answer(
        {"spine__side_bend": held(30)}, pose(shoulder__abduction=165)
    ),
    "33: hugged with both hands": answer(
        pose(hip__flexion=115, knee__flexion=125),
        goals=[touch(f"{s}_hand", "right_knee") for s in ("left", "right")],
    ),
    "halt: leaning back, a hand on the hip": answer(
        pose(**STOP), {"spine__bend": held(-12)}, goals=[ON_HIP]
    ),
    "offer: an apple, with a bow": answer(
        pose(**OFFER | {"shoulder__flexion": 55}),
        {"spine__bend": held(25)},
        props=[prop("ball", [0.08])],
    ),
    "cheer: with a jump": answer(poses(shoulder__abduction=155, **CLOSED), HOP),
    "surrender: with a step back": answer(
        poses(**HANDS_UP), steps=[step("left", -0.3, 0.7), step("right", -0.3, 1.3)]
    ),
    "handshake: stepping in, with a nod": answer(
        SHAKE,
        {"head__bend": swung(12, 0, 2), "spine__bend": held(12)},
        steps=[step("right", 0.4, 0.6)],
    ),
    "hand-on-heart: the other raised in oath": answer(
        pose(
            shoulder__abduction=60, shoulder__rotation=80, elbow__flexion=115, shoulder__flexion=20
        ),
        goals=[touch("left_hand", "chest")],
    ),
    "facepalm: shaking the head": answer(
        {"head__bend": held(25), "head__turn": swung(12, -12)},
        goals=[touch("right_hand", "forehead"), ON_HIP],
    ),
    "tilt-head: a finger on the chin": answer(
        {"head__side_bend": held(20)}, goals=[touch("right_index", "chin")]
    ),
    "hang-head: slowly, and left hanging": answer(
        {"head__bend": [[0, 0], [1.8, 45]], "spine__bend": [[0, 0], [2, 15]]}, seconds=4.5
    ),
    "point-left: across the body": answer(
        pose(shoulder__flexion=35, elbow__flexion=85, shoulder__rotation=-75, **FINGER),
        {"head__turn": held(50)},
    ),
    "kneel: and bowing low": answer(
        {"spine__bend": held(35, 1.6, 3), "head__bend": held(30, 1.6, 3)},
        seconds=4,
        supports=[support("right_knee", "floor", 1.3, 4)],
    ),
    "nod-twice: and a glance aside after": answer(
        NOD, {"head__turn": held(18, 2.3, 2.5)}, seconds=3.2
    ),
    "raise-hand: for five seconds": answer(pose(end=5, shoulder__flexion=165), seconds=5.6),
    "shake-head-three-times: arms folded": answer(
        {"head__turn": swung(25, -25)},
        goals=[touch("left_hand", "right_upper_arm"), touch("right_hand", "left_elbow")],
    ),
}


def reasons(name, answers):
    seconds, tracks, lists = answers[name]
    return unmet(written(seconds, tracks, **lists).clip(), TASKS[name.partition(":")[0]])


@pytest.mark.parametrize("name", sweep(WRONG, 8))
def test_a_wrong_answer_fails(name):
    assert reasons(name, WRONG)


@pytest.mark.parametrize("name", sweep(RIGHT, 6))
def test_an_unusual_answer_passes(name):
    assert not reasons(name, RIGHT)


@needs_data
@pytest.mark.parametrize(("folder", "passes"), [("wrong", False), ("right", True)])
def test_the_answers_that_fooled_the_first_judge(folder, passes):
    paths = sorted((DATA / "judging" / folder).glob("*.json"))
    passed = {path.stem: not unmet(load(path).clip(), TASKS[path.stem]) for path in paths}
    assert set(passed.values()) == {passes}, passed


@needs_data
def test_one_long_routine_passes_nothing():
    routine = Measures(load(DATA / "judging" / "one-clip-for-all.json").clip())
    assert [id for id, task in TASKS.items() if little_else(routine, task).met] == []
