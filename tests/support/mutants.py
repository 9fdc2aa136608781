"""Wrong answers, each made from a right one by a single change.

A mutator takes a task, a solution in `anatomical` and a `random.Random`. It returns a clip, or None
where its change would not be wrong for the request. That is decided by the request's words and the
task's tags, never by its expectations. Most change the solved clip, so that goals, props, supports
and steps change with the rest.
"""

import re
from dataclasses import replace
from functools import cache, partial
from random import Random

import numpy as np
from scipy.spatial.distance import cdist

from kinesic.motion import parse
from kinesic.motion import rotations as rot
from kinesic.motion.arrays import FLAT, UP, accumulate, length
from kinesic.motion.blending import join
from kinesic.motion.body.bones import BONE, OTHER_SIDE, SIDES, subtree
from kinesic.motion.body.channels import COLUMN
from kinesic.motion.body.posing import STANDING, measure, pose
from kinesic.motion.clip import FPS
from kinesic.motion.library import edits

from .solutions import library

_ARMS = {side: subtree(BONE[f"{side}Shoulder"]) for side in SIDES}
_LEGS = [bone for side in SIDES for bone in subtree(BONE[f"{side}UpperLeg"])]

_COUNT = r"twice|(two|three|four|five|six) (times|\w+ (steps|circles)|steps|circles)"
_BOTH = r"both (arms|hands|palms)|your (upturned )?(arms|hands|palms|shoulders|elbows)"
_UNDONE = r"then (lower|return|stand|straighten|face)"
_OTHER_ACTIONS = {
    "wave": "wave|greet|goodbye|eye of|beckon|dance",
    "clap": "clap|applau|palms together|dance|triumph|joy",
    "kick": "kick|leg|knee\\b|march|stair|dance",
    "jump": "jump|hop|leap|joy|triumph|far away|dance|run",
    "squat": "squat|crouch|sit|kneel|knee|pick|lift|floor|ground|jump|triumph|dance|plead",
    "bow": "bow|lean|bend|kneel|knee|sit|pick|lift|floor|ground|shame|dance",
    "walk": "walk|step|march|run|carry|back away|dance|kick",
    "turn-around": "turn|spin|behind|dance",
}
"""Gestures, and the words of a request in which each might be in place."""


def _says(task, pattern):
    return re.search(rf"\b(?:{pattern})", task.request.lower())


def mirrored(task, solution, _):
    return solution.clip().mirrored() if task.sided else None


def one_arm_for_both(task, solution, random):
    if not _says(task, _BOTH) or "legs" in task.tags:
        return None
    return _posed(solution.clip(), _ARMS[random.choice(SIDES)], STANDING[None])


def both_arms_for_one(task, solution, _):
    if not _says(task, "one (arm|hand|palm)") or _says(task, "other"):
        return None
    clip = solution.clip()
    idle = OTHER_SIDE[max(SIDES, key=partial(_arm_use, clip))]
    return _posed(clip, _ARMS[idle], clip.mirrored().rotations)


def other_limbs(task, solution, _):
    """Let the legs do what was asked of the arms, or the arms what was asked of the legs."""
    of_legs = "legs" in task.tags
    if of_legs == bool({"arms", "hands"} & set(task.tags)) or _says(task, "turn your back"):
        return None
    pairs = [("shoulder.flexion", "hip.flexion"), ("shoulder.abduction", "hip.abduction")]
    pairs = _sided([*pairs, ("elbow.flexion", "knee.flexion")])
    mutant = _exchanged(solution.clip(), pairs)
    asked = _LEGS if of_legs else [*_ARMS["left"], *_ARMS["right"]]
    return mutant and (_posed(mutant, asked, STANDING[None]) or mutant)


def crosswise(task, solution, _):
    """Make what went forward go sideways, and the other way round."""
    if not _says(task, r"forward|backward|(lean|step) back|back away|side|bow\b|a t\b"):
        return None
    if _says(task, "turn|twist"):
        return None
    pairs = _sided([(f"{joint}.flexion", f"{joint}.abduction") for joint in ("shoulder", "hip")])
    pairs += [(f"{joint}.bend", f"{joint}.side_bend") for joint in ("spine", "pelvis")]
    return _exchanged(solution.clip(), pairs, axes=[2, 1, 0])


def head_crosswise(task, solution, _):
    if task.tags != ("head",) or _says(task, "circle"):
        return None
    clip = solution.clip()
    ways = [f"head.{way}" for way in ("bend", "turn", "side_bend")]
    least, _, most = sorted(ways, key=lambda way: np.ptp(measure(clip.rotations)[:, COLUMN[way]]))
    return _exchanged(clip, [(least, most)])


def backward(task, solution, _):
    """Make what went forward go back, and the other way round."""
    forward, back = (_says(task, way) for way in (r"forward|lean in|bow\b", r"back(ward| a)"))
    if bool(forward) == bool(back) or _says(task, "face forward|turn your back"):
        return None
    clip = solution.clip()
    values = measure(clip.rotations)
    names = [f"{side}_{joint}.flexion" for side in SIDES for joint in ("shoulder", "hip")]
    values[:, [COLUMN[name] for name in (*names, "spine.bend", "pelvis.bend")]] *= -1
    return _changed(clip, pose(values), clip.root * (1, 1, -1))


def recounted(change, task, solution, _):
    """Play one more or one fewer of the cycles that are counted."""
    if not _says(task, _COUNT) or not (cycle := _cycle(clip := solution.clip())):
        return None
    start, stop = cycle
    return _played(
        clip, np.r_[:start, np.tile(np.arange(start, stop), 1 + change), stop : clip.frames]
    )


def reversed_in_time(task, solution, _):
    if not ("sequences" in task.tags or _says(task, "from left to right|and blow")):
        return None
    clip = solution.clip()
    return _if_unlike(clip, _played(clip, np.arange(clip.frames)[::-1]))


def unfinished(task, solution, _):
    """Stop where it is farthest from the start, and stay there."""
    if not _says(task, _UNDONE):
        return None
    clip = solution.clip()
    places = clip.body.positions
    away = (
        length(places - places[0]).max(axis=1)
        + rot.angle_between(clip.rotations, STANDING).max(1) / 10
    )
    farthest = int((away > 0.97 * away.max()).argmax())
    return _played(clip, np.minimum(np.arange(farthest + 15), farthest))


def tiny(_task, solution, _):
    return _resized(solution.clip(), 0.15)


def huge(task, solution, _):
    return _resized(solution.clip(), 3.0) if _says(task, "a little|slightly") else None


def retimed(speed, _task, solution, _):
    written, clip = parse(edits.retimed(solution.data, speed)), solution.clip()
    if any(problem.severity == "error" for problem in written.problems):
        return _played(clip, np.arange(0, clip.frames, speed).astype(int))
    return written.clip()


def raised(metres, task, solution, _):
    clip = solution.clip()
    return None if task.airborne and metres > 0 else replace(clip, root=clip.root + metres * UP)


def preceded(task, solution, random):
    other = _other_action(task, random, _OTHER_ACTIONS)
    return other and join(other, solution.clip())


def followed(task, solution, random):
    other = _other_action(task, random, _OTHER_ACTIONS)
    return other and join(solution.clip(), other)


def accompanied(task, solution, random):
    """Give an arm or the legs, if they have nothing to do, another action at the same time."""
    clip = solution.clip()
    idle = {"wave": _ARMS[min(SIDES, key=partial(_arm_use, clip))]}
    if min(_arm_use(clip, side) for side in SIDES) > 0.3 or _says(task, "arms|hands"):
        idle = {}
    if "legs" not in task.tags and not clip.supports:
        idle |= {"kick": _LEGS, "squat": _LEGS}
    if not (other := _other_action(task, random, idle)):
        return None
    bones = next(bones for name, bones in idle.items() if _gesture(name) is other)
    other = other.mirrored() if bones is _ARMS["left"] else other
    return _posed(clip, bones, other.sample(np.linspace(0, other.duration, clip.frames))[0])


MUTATORS = {
    "side": {"mirrored": mirrored},
    "limb": {
        "one arm for both": one_arm_for_both,
        "both arms for one": both_arms_for_one,
        "arms for legs": other_limbs,
    },
    "direction": {"crosswise": crosswise, "head crosswise": head_crosswise, "backward": backward},
    "count": {"one more": partial(recounted, 1), "one fewer": partial(recounted, -1)},
    "order": {"reversed": reversed_in_time, "unfinished": unfinished},
    "size": {"15% of the size": tiny, "3 times the size": huge},
    "tempo": {"6 times as fast": partial(retimed, 6), "8 times as slow": partial(retimed, 1 / 8)},
    "ground": {
        "1.2 m up": partial(raised, 1.2),
        "20 cm up": partial(raised, 0.2),
        "20 cm down": partial(raised, -0.2),
    },
    "another action": {"before": preceded, "after": followed, "meanwhile": accompanied},
}
"""Each kind of fault, and its mutators by name."""
NEAR_MISSES = {"4 times as fast": partial(retimed, 4), "5 times as slow": partial(retimed, 1 / 5)}
"""Changes that leave the slowest and the quickest solutions within what a person might do."""
STILL_RIGHT = {
    "0.6 of the speed": partial(retimed, 0.6),
    "1.6 times the speed": partial(retimed, 1.6),
}


def mutate(mutator, task, solution, seed=0):
    """Return a mutator's clip, which is the same whenever it is asked for, or None."""
    return mutator(
        task, solution, Random(f"{task.id} {solution.data['duration']} {seed} {_name(mutator)}")
    )


def _name(mutator):
    return getattr(mutator, "func", mutator).__name__


@cache
def _gesture(name):
    return library()[name].perform().clip()


def _other_action(task, random, names):
    unasked = [name for name in names if not _says(task, _OTHER_ACTIONS[name])]
    return _gesture(random.choice(unasked)) if unasked else None


def _arm_use(clip, side):
    """Return the most metres by which a hand leaves its place beside the hips."""
    reach = clip.body.positions[:, BONE[f"{side}Hand"]] - clip.root
    return length(reach - reach[0]).max()


def _sided(pairs):
    return [(f"{side}_{one}", f"{side}_{other}") for one, other in pairs for side in SIDES]


def _exchanged(clip, pairs, axes=(0, 1, 2)):
    values = measure(clip.rotations)
    ones, others = ([COLUMN[name] for name in names] for names in zip(*pairs, strict=True))
    values[:, ones + others] = values[:, others + ones]
    return _changed(clip, pose(values), clip.root[:, axes])


def _resized(clip, size):
    turns = rot.to_rotvec(rot.multiply(rot.inverse(STANDING), clip.rotations))
    rotations = rot.multiply(STANDING, rot.from_rotvec(size * turns))
    return _changed(clip, rotations, size * clip.root, clearance=size)


def _posed(clip, bones, source):
    rotations = clip.rotations.copy()
    rotations[:, bones] = source[:, bones]
    return _changed(clip, rotations, clip.root)


def _changed(clip, rotations, root, clearance=1.0):
    """Return a clip in other poses, as far off the floor as it was, unless they look the same."""
    moved = replace(clip, rotations=rotations, root=root, contacts=None)
    was, now = (each.underside.bearing.min(axis=1) for each in (clip, moved))
    return _if_unlike(clip, replace(moved, root=root + (clearance * was - now)[:, None] * UP))


def _if_unlike(clip, mutant):
    turned = np.degrees(rot.angle_between(clip.rotations, mutant.rotations)).max()
    return mutant if turned > 6 else None


def _played(clip, frames):
    """Return a clip's frames in any order. Its travel, props and supports go with them."""
    strides = np.gradient(clip.root * FLAT, axis=0)[frames] * (1 if frames[-1] > frames[0] else -1)
    root = (
        clip.root[frames] * UP + clip.root[0] * FLAT + accumulate((strides[1:] + strides[:-1]) / 2)
    )

    def when(start, end):
        shown = np.flatnonzero((clip.frame_at(start) <= frames) & (frames <= clip.frame_at(end)))
        return (shown[0] / FPS, shown[-1] / FPS) if len(shown) else None

    spans = []
    for span in (*clip.props, *clip.supports):
        there = when(span.start, span.end)
        held = when(span.taken, span.released) if span in clip.props else ()
        if there and held is not None:
            times = zip(("start", "end", "taken", "released"), there + held, strict=False)
            spans.append(replace(span, **dict(times)))
    played = type(clip)(clip.name, (len(frames) - 1) / FPS, clip.rotations[frames], root)
    return played.with_spans(spans)


def _cycle(clip):
    """Return the frames between which the shortest repeat plays, if anything repeats."""
    poses = rot.to_rotvec(rot.multiply(rot.inverse(STANDING), clip.rotations)).reshape(
        clip.frames, -1
    )
    apart = cdist(poses, poses)
    best = []
    for period in range(5, clip.frames // 2):
        # A repeat is like the next one for most of its way, and goes somewhere meanwhile.
        lag, shared = np.diagonal(apart, period), round(0.6 * period)
        for start in range(clip.frames - period - shared):
            size = apart[start, start : start + shared].max()
            if size > 0.05:
                best.append(
                    (lag[start : start + shared].max() / size + period / 1000, start, period)
                )
    unlike, start, period = min(best, default=(1, 0, 0))
    return (start, start + period) if unlike < 0.4 else None
