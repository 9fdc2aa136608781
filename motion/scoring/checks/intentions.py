"""What a clip says and the body does not do: a goal, a grip, a support or a key that is not met."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from ... import rotations as rot
from ...arrays import UP, Floats, dot, length, runs, unit
from ...body.bones import BONE, limb_bones
from ...body.channels import CHANNELS
from ...body.joints import JOINTS
from ...body.posing import measure_angle
from ...clip import Clip
from ...clip.carrying import path_of, prop_of
from ...clip.easing import TimedGoal, holding, timed_goals
from ...clip.goal import Goal
from ...clip.resting import rests
from ...clip.targets import direction, effector_path, miss, target_of
from ..finding import Finding, Subject, worst_frame

REACHED, _AIMED_DEGREES = 0.02, 10.0
_LOWERED_EYES = 20.0
"""The degrees that the eyes add to a look at one's own hand, with which the back cannot help."""
_TURNED_DEGREES = {"palm": 60.0, "fingers": 40.0, "aim": 30.0}
_LOST_SWING, _LOST_ANGLE = 15.0, 40.0
"""The degrees of a written movement, and of a written angle of the hand, that count as lost."""
_LOST_TRAVEL = 0.15
_OF_THE_HAND = ("pronation", "wrist.flexion", "deviation")
_WORDS = (("left", "right"), ("up", "down"), ("forward", "back"))


def unmet_goals(subject: Subject) -> Iterator[Finding]:
    """Yield the worst miss of each target: a scratch is many goals, but one place out of reach."""
    clip, found = subject.clip, {}
    for chain in dict.fromkeys(goal.chain for goal in clip.goals):
        for timed in timed_goals(clip, chain):
            key = timed.goal.effector, timed.goal.target
            finding = _off_target(subject, timed) or _turned_wrongly(subject, timed)
            if finding and (key not in found or finding.size >= found[key].size):
                found[key] = finding
    yield from found.values()


def _in_its_frames(clip: Clip, timed: TimedGoal, values: Floats) -> Floats:
    whole = np.zeros(clip.frames)
    whole[timed.held] = values
    return whole


def _off_target(subject: Subject, timed: TimedGoal) -> Finding | None:
    clip, goal = subject.clip, timed.goal
    allowed = _AIMED_DEGREES if goal.effector.aims else REACHED * clip.rig.scale
    if goal.effector.kind == "head" and goal.seeks_an_arm:
        allowed += _LOWERED_EYES
    off = _in_its_frames(clip, timed, miss(goal, clip, timed.held))
    if off.max() <= allowed:
        return None
    frame, target = worst_frame(off), goal.target
    when, name = f"at {subject.seconds(frame):g} s", subject.name_of(goal)
    target = target if isinstance(target, str) else f"[{', '.join(f'{v:g}' for v in target)}]"
    target += " on its path" if goal.path else ""
    if goal.is_second_grip:
        message = (
            f"{name}: {goal.effector} is {100 * off[frame]:.0f} cm off the prop {when}. Hold it "
            "nearer the middle of the body."
        )
    elif goal.effector.aims:
        message = (
            f"{name}: {goal.effector} ends {off[frame]:.0f}° off {target} {when}. Turn the spine "
            "or the pelvis toward it."
        )
    else:
        moved = "offset it" if goal.place else "move the target"
        message = (
            f"{name}: {goal.effector} ends {100 * off[frame]:.0f} cm short of {target} {when}. "
            "Bring the body to it: bend or turn the spine, bow with pelvis.bend and the hips, or "
            f"bend hips and knees. Or {moved} {_toward_reach(clip, goal, frame)}."
        )
    return _unreachable(subject, _end_bone(goal), message, off, allowed)


def _toward_reach(clip: Clip, goal: Goal, frame: int) -> str:
    at = slice(frame, frame + 1)
    way = effector_path(goal, clip, at) - target_of(goal, clip, at)
    way = (way if goal.carrier is None else rot.rotate(rot.inverse(clip.body.facing[at]), way))[0]
    return " and ".join(
        f"{np.ceil(100 * abs(metres)):.0f} cm {words[int(metres < 0)]}"
        for metres, words in zip(way, _WORDS, strict=True)
        if abs(metres) > 0.3 * length(way)
    )


def _turned_wrongly(subject: Subject, timed: TimedGoal) -> Finding | None:
    clip, goal, side = subject.clip, timed.goal, timed.goal.effector.side
    if goal.is_second_grip or not (
        goal.chain.endswith("arm") and (goal.palm or goal.fingers or goal.aim)
    ):
        return None
    world, prop = clip.body[timed.held], prop_of(clip, side, goal)
    hand = world.rotations[:, BONE[side + "Hand"]]
    lines = {"palm": rot.rotate(hand, -UP), "fingers": rot.rotate(hand, direction("out", side))}
    wanted = {name: direction(word, side) for name in lines if (word := getattr(goal, name))}
    if goal.aim and prop and goal.start <= prop.released:
        lines["aim"] = rot.rotate(path_of(prop, clip)[1][timed.held], UP)
        wanted["aim"] = unit(np.array(goal.aim))
    elif goal.aim and not prop:
        lines["aim"], wanted["aim"] = lines["fingers"], unit(np.array(goal.aim))
        wanted.pop("fingers", None)
    for name, way in wanted.items():
        cosines = dot(lines[name], rot.rotate(world.facing, way)).clip(-1.0, 1.0)
        off, allowed = (
            _in_its_frames(clip, timed, np.degrees(np.arccos(cosines))),
            _TURNED_DEGREES[name],
        )
        if off.max() > allowed:
            frame = worst_frame(off)
            message = (
                f'{subject.name_of(goal)}: "{name}" is missed by {off[frame]:.0f}° at '
                f"{subject.seconds(frame):g} s, since no wrist turns that way there. Give another "
                'direction, as "aim":[0,1,-1] is between two, or leave it out, or move the target.'
            )
            return _unreachable(subject, _end_bone(goal), message, off, allowed)
    return None


def _unreachable(subject: Subject, bone: int, message: str, off: Floats, allowed: float) -> Finding:
    frame = worst_frame(off)
    return subject.finding(
        "unreachable",
        "warning",
        message,
        bone=bone,
        frame=frame,
        during=off > allowed,
        size=off[frame] / allowed,
    )


def _end_bone(goal: Goal) -> int:
    if goal.effector.kind == "head":
        return BONE["head"]
    return limb_bones(goal.effector.side, goal.chain.rpartition("_")[2])[2]


def unmet_supports(subject: Subject) -> Iterator[Finding]:
    clip = subject.clip
    for rest in rests(clip):
        off, support = np.zeros(clip.frames), rest.support
        off[rest.frames] = rest.miss(clip) / clip.rig.scale
        if off.max() > REACHED:
            frame = worst_frame(off)
            message = (
                f"{support.part} is {100 * off[frame]:.0f} cm from its place on the {support.on} "
                f"at {subject.seconds(frame):g} s: the body cannot keep all its supports at once. "
                "Change the support's height or times, or leave out tracks that pull against it."
            )
            yield _unreachable(subject, int(rest.pad.bones[0]), message, off, REACHED)


def overridden_keys(subject: Subject) -> Iterator[Finding]:
    """Yield, for each limb, the track that most loses out to a goal or a support."""
    clip = subject.clip
    if not (clip.goals or clip.supports) or not subject.tracks:
        return
    worst, stays = {}, cache(partial(_stays, clip))
    played = cache(partial(measure_angle, clip.rotations))
    for name, written in subject.tracks.items():
        joint, of_the_hand = JOINTS.get(CHANNELS[name].joint), name.endswith(_OF_THE_HAND)
        if not (joint and joint.chain != "trunk" and len(written) == clip.frames):
            continue
        for frames in stays(joint.chain):
            own = written[frames]
            swing, angle = own.max() - own.min(), np.abs(own).min() * of_the_hand
            if swing <= _LOST_SWING and angle <= _LOST_ANGLE:
                continue
            got = played(name)[frames]
            lost = max(
                (swing - 2 * np.ptp(got)) / _LOST_SWING,
                min(np.abs(own - got).min(), angle) / _LOST_ANGLE,
            )
            if lost > worst.get(joint.chain, (1.0,))[0]:
                worst[joint.chain] = lost, name, frames, joint.bones[-1]
    for lost, name, frames, bone in worst.values():
        during = np.zeros(clip.frames, dtype=bool)
        during[frames] = True
        frame = (frames.start + frames.stop) // 2
        holder = subject.driver(bone, frame) or "a goal or a support"
        fix = (
            'Turn the hand with "palm" and "fingers"'
            if name.endswith(_OF_THE_HAND)
            else 'Move it with a "path"'
        )
        message = (
            f"{name} is overridden from {subject.seconds(frames.start):g} to "
            f"{subject.seconds(frames.stop - 1):g} s, since {holder} holds the "
            f"limb. {fix} in a goal, or end that before these keys, or leave them out."
        )
        yield subject.finding(
            "overridden", "warning", message, bone=bone, frame=frame, during=during, size=lost
        )


def overridden_travel(subject: Subject) -> Iterator[Finding]:
    """Yield each track of the root that the steps or the supports leave no room for."""
    clip, data = subject.clip, subject.document.data if subject.document else {}
    holder = next((name for name in ("steps", "supports") if data.get(name)), None)
    for name, axis in (("root.left", 0), ("root.forward", 2)):
        if not (holder and subject.tracks and name in subject.tracks):
            continue
        written = subject.tracks[name]
        if len(written) != clip.frames:
            continue
        moving = np.abs(np.diff(written)) > 1e-4
        asked, got = (
            np.diff(path)[moving] for path in (written, clip.root[:, axis] / clip.rig.scale)
        )
        lost = (np.abs(asked).sum() - 2 * (got * np.sign(asked)).sum()) / _LOST_TRAVEL
        if lost > 1:
            fix = "Move the steps" if holder == "steps" else "Move the limbs that bear the body"
            message = (
                f"{name} is overridden, since the {holder} say where the hips go. {fix}, or lean "
                "with the legs' angles, and leave these keys out."
            )
            during, frame = np.append(moving, False), int(moving.argmax())
            yield subject.finding(
                "overridden", "warning", message, bone=0, frame=frame, during=during, size=lost
            )


def _stays(clip: Clip, chain: str) -> list[slice]:
    """Return the stretches in which a limb is held, but for a mere moment."""
    return [slice(a, b) for a, b in runs(holding(clip, chain)) if b - a > 0.2 * clip.fps]
