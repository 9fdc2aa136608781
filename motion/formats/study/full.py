"""`full` and `full-deg`: a curve for each axis of each joint, as Unity stores them."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from ...curves import interpolate
from ..problems import Json, Problem, as_list, check_order, objects
from ..validation import fold
from .base import clip_name, is_full_turn, key_times
from .encodings import DEGREES, QUATERNIONS, rounded
from .keyframes import POSITION, ROTATION, KeyframesFormat, is_position
from .keys import Keys, Track


class Full(KeyframesFormat):
    layout = "full"
    times_field = "curve"

    def recognises(self, data: Json) -> bool:
        tracks = [track for _, track in objects(data.get("keyframes"))]
        has_w = any(fold(track.get("propertyName")).endswith("rotationw") for track in tracks)
        return any("curve" in track for track in tracks) and has_w == (self.encoding is QUATERNIONS)

    def check(self, data: Json) -> Iterator[Problem]:
        yield from super().check(data)
        joints: dict[str, dict[str, list]] = {}
        first_track: dict[str, str] = {}
        for index, track in objects(data.get("keyframes")):
            points = [point for _, point in objects(track.get("curve"))]
            path = f"keyframes[{index}].curve[{{}}].time"
            yield from check_order([point.get("time") for point in points], path)
            if points and not is_position(track):
                joint, axis = str(track.get("path"))[:60], str(track.get("propertyName"))[-1:]
                joints.setdefault(joint, {})[axis] = [point.get("value") for point in points]
                first_track.setdefault(joint, f"keyframes[{index}]")
        for joint, axes in joints.items():
            at = first_track[joint]
            missing = [axis for axis in self.encoding.axes if axis not in axes]
            if "w" in missing:
                message = (
                    f"{joint} has no w curve, so w is 0. Add one, or use full-deg for degrees."
                )
                yield Problem(at, message, "warning")
                continue
            if missing:
                message = f"{joint} has no curve for {' or '.join(missing)}, which is read as 0."
                yield Problem(at, message, "warning")
            if "w" in axes and self.encoding is DEGREES:
                message = f"{joint} has a w curve, which is ignored. Use full for quaternions."
                yield Problem(at, message, "warning")
            if len({len(values) for values in axes.values()}) == 1:
                columns = [axes.get(axis) or [0] * len(as_list(axes.get("w"))) for axis in "xyzw"]
                yield from self.check_rotations([list(r) for r in zip(*columns, strict=False)], at)

    def keys(self, data: Json) -> Keys:
        joints: dict[str, dict[str, Floats]] = {}
        position = {}
        for track in self.tracks(data):
            curve = np.array([(point["time"], point["value"]) for point in track["curve"]], float)
            axis = track["propertyName"][-1]
            if is_position(track):
                position["xyz".index(axis)] = curve[:, 0], curve[:, 1]
            elif axis in self.encoding.axes:
                joints.setdefault(track["path"], {})[axis] = curve
        tracks = {joint: self._join_axes(joint, curves) for joint, curves in joints.items()}
        return Keys(clip_name(data), tracks, position)

    def _join_axes(self, joint: str, curves: dict[str, Floats]) -> Track:
        longest = max(curves.values(), key=len)
        by_index = np.zeros((len(longest), len(self.encoding.axes)))
        for axis, curve in curves.items():
            column = by_index[:, self.encoding.axes.index(axis)]
            column[: len(curve)], column[len(curve) :] = curve[:, 1], curve[-1, 1]
        if all(np.array_equal(curve[:, 0], longest[:, 0]) for curve in curves.values()):
            return self.track(joint, longest[:, 0], by_index)

        times = np.unique(np.concatenate([curve[:, 0] for curve in curves.values()]).round(6))
        by_time = np.zeros((len(times), len(self.encoding.axes)))
        for axis, curve in curves.items():
            values = curve[:, 1:]
            if self.encoding is DEGREES:
                values = _unwrapped(values, curve[:, 0], may_spin=(joint, axis) == ("Hips", "y"))
            by_time[:, self.encoding.axes.index(axis)] = interpolate(curve[:, 0], values, times)[
                :, 0
            ]
        played = self.track(joint, times, by_time)
        return Track(played.times, played.rotations, self.encoding.decode(by_index))

    def write_keys(self, keys: Keys) -> Json:
        curves = [
            (joint, f"{ROTATION}.{axis}", track.times, values)
            for joint, track in keys.tracks.items()
            for axis, values in zip(
                self.encoding.axes, self.encoding.encode(track.rotations).T, strict=True
            )
        ]
        curves += [("Hips", f"{POSITION}.{'xyz'[i]}", *keys.position[i]) for i in keys.position]
        return {"animationName": keys.name, "keyframes": [_curve(*curve) for curve in curves]}


def _unwrapped(degrees: Floats, times: Floats, *, may_spin: bool) -> Floats:
    """Read 357.5 after 0 as -2.5: (keys, 1) -> (keys, 1)."""
    steps = np.diff(degrees[:, 0])
    spins = may_spin & is_full_turn(steps, np.diff(times))
    steps = np.where(spins | (np.abs(steps) <= 180), steps, (steps + 180) % 360 - 180)
    return np.cumsum(np.concatenate([degrees[0], steps]))[:, None]


def _curve(joint: str, name: str, times: Floats, values: Floats) -> Json:
    points = zip(key_times(times), rounded(values), strict=True)
    return {
        "path": joint,
        "propertyName": name,
        "curve": [{"time": time, "value": value} for time, value in points],
    }
