"""The part of a study format that does not depend on its layout."""

import math
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ... import rotations as rot
from ...arrays import Floats, Mask, Quats
from ...body.bones import BONES
from ...body.joints import FROM_T_POSE, JOINT_OF
from ...body.limits import LIMITS
from ...clip import Clip
from ...clip.draft import Draft
from ..base import AxisRange, Format
from ..problems import Json, Problem, as_list, is_number
from ..validation import fold
from . import rig
from .encodings import DEGREES, QUATERNIONS, Encoding, rounded
from .keys import Keys, Track, choose_keys, from_clip, to_draft

_JOINT_OF_BONE = dict(zip(rig.JOINT_BONES.tolist(), rig.JOINTS, strict=True))
_BY_FOLDED_NAME = {fold(joint): joint for joint in rig.JOINTS}
_BY_VRM_NAME = {fold(BONES[bone]): joint for bone, joint in _JOINT_OF_BONE.items()}


class StudyFormat(Format):
    guide = "study"
    heading = "animationName"
    layout: str

    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding
        self.name = self.layout + encoding.suffix
        self.shown_decimals = 0 if encoding is DEGREES else 2

    @abstractmethod
    def keys(self, data: Json) -> Keys:
        """Return the keys of a valid clip."""

    @abstractmethod
    def rows(self, data: Json) -> dict[str, list]:
        """Return a valid clip's numbers, by joint and then by key, as the study scores them."""

    @abstractmethod
    def write_keys(self, keys: Keys) -> Json:
        """Undo `keys`."""

    def guess(self, name: str) -> str | None:
        folded = re.sub(r"(?<=t)hip$", "upperleg", fold(name)).replace("thigh", "upperleg")
        return _BY_VRM_NAME.get(folded)

    def draft(self, data: Json) -> Draft:
        return to_draft(self.keys(data))

    def write(self, clip: Clip, tolerance: float) -> Json:
        return self.write_keys(from_clip(clip, tolerance))

    def rewrite(self, data: Json, draft: Draft, bones: Mask, *, root: bool) -> Json:
        given = enumerate((draft.left, draft.height, draft.forward))
        path = {axis: values for axis, values in given if root and values is not None}
        changes = self.write_keys(choose_keys(draft.pose, bones[rig.JOINT_BONES], path, 0.3))
        del changes["animationName"]
        return self.patch(self.without_position(data) if root else data, changes)

    def is_patch(self, data: Json) -> bool:
        return super().is_patch(data) and "name" not in data

    def without_position(self, data: Json) -> Json:
        return data

    def joint_name(self, bone: int) -> str:
        # The rig has no toes; the ankle is the nearest joint that an author can turn.
        return _JOINT_OF_BONE.get(bone) or _JOINT_OF_BONE[bone - 1]

    def spell(self, pose: Quats, bone: int) -> str:
        return str(self._numbers(pose)[self.joint_name(bone)])

    def advise(self, rotations: Quats, bones: list[int], allowed: Quats) -> tuple[str, str]:
        now, mended = self._numbers(rotations[-1]), self._numbers(allowed)
        # Of a joint's several bones, name only those that are turned at all.
        turned = rot.angle_between(rotations[-1, bones], rot.IDENTITY)
        bones = [
            bone for bone, angle in zip(bones, turned, strict=True) if angle >= turned.max() / 10
        ]
        joints = [self.joint_name(bone) for bone in bones]
        state = " and ".join(f"{joint} is {now[joint]}" for joint in joints)
        rest = " and ".join(str(self.rest_values()[joint]) for joint in joints)
        from_zero = rot.angle_between(rotations[-1, bones], self.zero_pose()[bones])
        if (from_zero < rot.angle_between(rotations[-1, bones], rot.IDENTITY) - 0.5).all():
            return state, f"Values are absolute, not offsets from rest: start from {rest}."
        nearest = " and ".join(str(mended[joint]) for joint in joints)
        return state, f"The nearest that a body can do is {nearest}; rest is {rest}."

    def ranges(self) -> list[AxisRange]:
        rest = rig.euler_near_ranges(rig.REST)
        nudged = rig.from_unity(DEGREES.decode(rest + 5 * np.eye(3)[:, None]))
        angles = FROM_T_POSE.only(rig.JOINT_BONES.tolist()).split(nudged)
        found = []
        for index, joint in enumerate(rig.JOINTS):
            moves = LIMITS[JOINT_OF[rig.JOINT_BONES[index]].kind].moves
            for axis, (low, high) in enumerate(rig.RANGES[index].tolist()):
                most = np.argmax(np.abs(angles[axis, index]))
                words = moves[most] if angles[axis, index, most] > 0 else moves[most][::-1]
                at_rest = round(float(rest[index, axis]), 1) + 0.0
                found.append(AxisRange(joint, "xyz"[axis], low, high, at_rest, "degrees", *words))
        return found

    def rest_values(self) -> dict[str, list[float]]:
        return self._numbers(rot.identity(len(BONES)))

    def zero_pose(self) -> Quats:
        pose = rot.identity(len(BONES))
        pose[rig.JOINT_BONES] = rig.from_unity(rot.identity(len(rig.JOINTS)))
        return pose

    def _numbers(self, pose: Quats) -> dict[str, list[float]]:
        """Return a pose (bones, 4) as short numbers to show, joint by joint."""
        unity = rig.to_unity(pose[rig.JOINT_BONES])
        if self.encoding is DEGREES:
            shown = np.rint(rig.euler_near_ranges(unity)).astype(int).tolist()
        else:
            shown = rounded(rot.canonical(unity.round(3)))
        return dict(zip(rig.JOINTS, shown, strict=True))

    def decoded(self, written: Mapping[str, tuple[Floats, Floats]]) -> dict[str, Track]:
        """Return the track for each joint's written times (keys,) and values (keys, axes)."""
        if not written:
            return {}
        if "Hips" in written and self.encoding is DEGREES:
            written = {**written, "Hips": _with_full_turns(*written["Hips"])}
        rotations = self.encoding.decode(np.concatenate([values for _, values in written.values()]))
        bounds = pairwise(accumulate((len(times) for times, _ in written.values()), initial=0))
        return {
            joint: Track(times, rotations[start:stop])
            for (joint, (times, _)), (start, stop) in zip(written.items(), bounds, strict=True)
        }

    def check_lengths(self, rows: Any, path: str, axes: str) -> Iterator[Problem]:
        """Report, once for a whole track, values that do not have one number for each axis."""
        sizes = [len(row) if isinstance(row, list) else len(axes) for row in as_list(rows)]
        wrong = [index for index, size in enumerate(sizes) if size != len(axes)]
        if wrong:
            message = f"this value has {sizes[wrong[0]]} numbers. Write [{', '.join(axes)}]"
            if len(wrong) > 1:
                message += f", here and in {len(wrong) - 1} more"
            if axes == self.encoding.axes and set(sizes) == {7 - len(axes)}:
                message += f", or state the format {self.layout}{'-deg' * (len(axes) == 4)}"
            yield Problem(f"{path}[{wrong[0]}]", message + ".")

    def check_rotations(self, rows: Any, path: str) -> Iterator[Problem]:
        """Warn of quaternions whose length shows that they are not the rotations meant."""
        if self.encoding is not QUATERNIONS:
            return
        sound = [r for r in as_list(rows) if len(as_list(r)) == 4 and all(map(is_number, r))]
        sizes = [math.hypot(*row) for row in sound]
        if any(size > 2 for size in sizes):
            message = f"these numbers look like degrees. If they are, use {self.layout}-deg."
        elif any(size < 1e-9 for size in sizes):
            message = "a quaternion is all zeros, and is read as [0, 0, 0, 1]. Write that."
        elif any(abs(size - 1) > 0.1 for size in sizes):
            worst = max(sizes, key=lambda size: abs(size - 1))
            message = f"a quaternion has length {worst:.2f}, and is scaled to 1. Check its numbers."
        else:
            return
        yield Problem(path, message, "warning")


def _with_full_turns(times: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """Add keys inside each full turn, whose two ends are one rotation."""
    steps = np.diff(degrees, axis=0)
    turns = is_full_turn(steps[:, 1], np.diff(times))
    quarters = np.array([0.25, 0.5, 0.75])
    for i in np.flatnonzero(turns)[::-1]:
        step = (steps[i] + 180) % 360 - 180
        step[1] = steps[i, 1]
        degrees = np.insert(degrees, i + 1, degrees[i] + quarters[:, None] * step, axis=0)
        times = np.insert(times, i + 1, times[i] + quarters * (times[i + 1] - times[i]))
    return times, degrees


def is_full_turn(degrees: Floats, seconds: Floats) -> Mask:
    """Say which steps go from 0 to 360 slowly enough to mean a turn, and not a wrapped angle."""
    return (np.abs(np.abs(degrees) - 360) < 1e-6) & (seconds >= 0.4)


def study_name(name: Any) -> Any:
    """Return the study's name for a joint that is given as a Mixamo bone or a path of bones."""
    if not isinstance(name, str) or name in rig.JOINT:
        return name
    bone = re.sub(r"^mixamorig\d*[:_]?", "", name.rpartition("/")[2], flags=re.IGNORECASE)
    own, mixamo = _BY_FOLDED_NAME.get(fold(bone)), rig.MIXAMO_JOINTS.get(fold(bone))
    # `RightShoulder` is the upper arm in the study, and the clavicle in a Mixamo path.
    return ((own or mixamo) if bone == name else (mixamo or own)) or name


def usual_length(tracks: list[Any]) -> int:
    """Say whether most of the tracks' values are 3 numbers or 4."""
    sizes = [len(as_list(row)) for rows in tracks for row in as_list(rows)[:8]]
    return 3 if sizes.count(3) > sizes.count(4) else 4


def clip_name(data: Json) -> str:
    return data.get("animationName") or data.get("name") or "clip"


def key_times(times: Floats) -> list[float]:
    """Round times to two decimals, moving later any that would then meet the one before."""
    ticks, order = np.rint(times * 100), np.arange(len(times))
    return ((np.maximum.accumulate(ticks - order) + order) / 100).tolist()
