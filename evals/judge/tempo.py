"""Is a clip as quick as a person, and no quicker? docs/judge.md says where the bands come from."""

import re
from dataclasses import replace

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import Floats, length, runs
from ...motion.body.bones import BONE, BONES, SIDES
from ...motion.body.hands import DIGITS
from ...motion.body.joints import JOINTS
from ...motion.clip import Clip
from ...motion.intent import Verdict
from ...motion.intent.measures import Measures
from ..suites import Task
from .wording import LOWERING, STRIKING, TRAVELLING, calls_for

BANDS = {"human": (0.22, 2.5), "brisk": (0.13, 0.9), "slow": (0.9, 6.0), "any": (0.0, np.inf)}
"""The seconds that a stroke may take, for each of a task's tempos."""
DAWDLING = 4.0
"""The seconds for which a clip may stand still in all, beyond the first of each pause."""
_ONE_ACTION, _EACH_MORE = 10.0, 3.0
"""The seconds for a request, and for each further clause or count in it."""
_NEXT_CLAUSE = r"(?:[,;.] |\b(?:and|then) )+"
_COUNT = r"\b(?:twice|times|\d+|three|four|five|six|seven|eight|nine|ten)\b"

_QUICK = f"quick fast rapid frantic sudden run sprint flinch shiver tremble startle {STRIKING}"
_SLOW = "slow slow-motion gradual idle breathe meditate sleep"
_LASTING = "wait freeze idle sleep meditate minute"

_GROUPS = [joint.bones for joint in JOINTS.values()]
_GROUPS += [(BONE[f"{side}{digit.title()}Proximal"],) for side in SIDES for digit in DIGITS]
_MEMBERS = np.array([[bone in group for group in _GROUPS] for bone in range(len(BONES))], float)
_KINDS = [joint.kind for joint in JOINTS.values()] + ["finger"] * (len(_GROUPS) - len(JOINTS))
_WEIGHTS = np.array([{"pelvis": 2, "spine": 2, "finger": 0.1, "toes": 0}.get(k, 1) for k in _KINDS])
_HEAVY_AND_LIGHT = {"pelvis": 1.5, "spine": 1.5, "wrist": 0.8, "finger": 0.6}
_SLUGGISHNESS = np.array([_HEAVY_AND_LIGHT.get(kind, 1.0) for kind in _KINDS])
"""How long each joint's strokes take, beside a limb's."""
_MOVES, _STILL = 4.0, 20.0
"""The degrees through which a joint must go, and the degrees a second under which it rests."""
_A_WALK = 6
"""Steps."""
_BELL = 1.2
"""How much faster an eased stroke is, over the way that it covers, than its mean speed."""
_SIZE, _HASTE, _UNHURRIED = 0.3, 0.2, 2.0
"""The powers by which a stroke's time grows with its size, and shrinks with an action's, if that
lasts under these seconds."""
_RHYTHM, _MOST_REPEATS = 0.2, 4
"""The power by which strokes quicken when they are repeated, up to this many times."""


def tempo(body: Measures, task: Task) -> Verdict:
    clip = body.clip
    quickest, slowest = BANDS[task.tempo]
    if task.tempo == "human":
        quickest = BANDS["brisk"][0] if calls_for(task, _QUICK) else quickest
        slowest = BANDS["slow"][1] if calls_for(task, _SLOW) else slowest
    stroke, idle, allowed = stroke_time(clip), idle_time(clip), _stretched(task, DAWDLING)
    if stroke is None:
        met, detail = True, "no joint moves"
    elif not quickest <= stroke <= slowest:
        way = "fast" if stroke < quickest else "slow"
        met = False
        detail = f"too {way}: a stroke takes {stroke:.2f} s, and not {quickest:g} to {slowest:g}"
    elif idle > allowed:
        met, detail = False, f"too slow: its pauses run {idle:.1f} s over, and not {allowed:g}"
    else:
        met, detail = True, f"a stroke takes {stroke:.2f} s"
    pace = "any" if task.tempo == "any" else f"a {task.tempo}"
    return Verdict(f"moves at {pace} tempo", met, detail)


def stroke_time(clip: Clip) -> float | None:
    """Return the seconds that the joints which do most would take over a right angle, if any move.

    It allows for the joint, the size of its strokes and their number. Holds do not change it,
    unless the whole action is very short.
    """
    clip = _without_its_route(clip)
    poses, turns = clip.rotations, _turns(clip)
    farthest = poses[rot.angle_between(poses, poses[0]).argmax(axis=0), np.arange(len(BONES))]
    sizes = np.degrees(rot.angle_between(poses, farthest)).max(axis=0) @ _MEMBERS
    moving = (sizes > _MOVES) & (_WEIGHTS > 0)
    if not moving.any():
        return None
    turns, sizes, weights = turns[:, moving], sizes[moving], _WEIGHTS[moving]
    speeds = clip.fps * (turns**2).sum(axis=0) / turns.sum(axis=0)
    seconds = _BELL * sizes / speeds * (90 / sizes) ** _SIZE / _SLUGGISHNESS[moving]
    seconds *= np.clip(turns.sum(axis=0) / sizes / 2, 1, _MOST_REPEATS) ** _RHYTHM
    usual = np.exp(np.average(np.log(seconds), weights=(sizes * weights) ** 2))

    gone = np.cumsum(length(turns * weights))
    first, last = np.searchsorted(gone, np.array([0.02, 0.98]) * gone[-1])
    ends_in = (np.degrees(rot.angle_between(poses[-1], poses[0])) @ _MEMBERS)[moving]
    held_to_the_end = length(ends_in * weights) > length(sizes * weights) / 2
    lasts = ((len(gone) if held_to_the_end else last + 1) - first) / clip.fps
    return float(usual * min(lasts / _UNHURRIED, 1.0) ** _HASTE)


def _without_its_route(clip: Clip) -> Clip:
    """Return a walk that keeps facing one way: how soon a route turns says nothing of its pace."""
    if len(Measures(clip).steps()) < _A_WALK:
        return clip
    rotations = clip.rotations.copy()
    rotations[:, 0] = rot.multiply(rot.inverse(clip.world.facing), rotations[:, 0])
    return replace(clip, rotations=rotations)


def idle_time(clip: Clip) -> float:
    """Return the seconds for which nothing moves, without the first second of each pause."""
    still = _turns(clip).max(axis=1) * clip.fps < _STILL
    return sum(max((stop - start) / clip.fps - 1, 0.0) for start, stop in runs(still))


def time_allowed(task: Task) -> float:
    """Return the seconds that a clip may last, by how much its request asks for."""
    request = task.request.lower()
    clauses, counts = len(re.findall(_NEXT_CLAUSE, request)), len(re.findall(_COUNT, request))
    lengthy = 2 if calls_for(task, f"{TRAVELLING} {LOWERING}") else 1
    return _stretched(task, lengthy * (_ONE_ACTION + _EACH_MORE * (clauses + counts)))


def _turns(clip: Clip) -> Floats:
    """Return the degrees by which each joint turns to the next frame: (frames - 1, joints)."""
    return np.degrees(rot.angle_between(clip.rotations[1:], clip.rotations[:-1])) @ _MEMBERS


def _stretched(task: Task, seconds: float) -> float:
    """Return an allowance of time, with more for a task that is slow or that says how long."""
    if task.tempo == "any" or calls_for(task, _LASTING):
        return np.inf
    texts = " ".join((task.request, *task.expect)).lower()
    asked = re.findall(r"(\d+(?:\.\d+)?) ?s(?:econds?)?\b", texts)
    factor = 2 if task.tempo == "slow" or calls_for(task, f"second {_SLOW}") else 1
    return seconds * factor + 2 * max(map(float, asked), default=0.0)
