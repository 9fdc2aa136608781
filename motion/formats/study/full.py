"""`full` and `full-deg`: a curve for each axis of each joint, as Unity stores them."""

from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from ...arrays import Floats
from ...curves import interpolate
from ..problems import Json, Problem, as_list, check_order, objects
from ..validation import fold
from .base import clip_name, is_full_turn, key_times
from .encodings import DEGREES, QUATERNIONS, rounded
from .keyframes import POSITION, ROTATION, KeyframesFormat, is_position
from .keys import Keys

_TIME, _VALUE = itemgetter("time"), itemgetter("value")


class Full(KeyframesFormat):
    layout = "full"
    times_field = "curve"

    def recognises(self, data: Json) -> bool:
        tracks = [track for _, track in objects(data.get("keyframes"))]
        if not any("curve" in track for track in tracks):
            return False
        names = {str(track.get("propertyName")) for track in tracks}
        has_w = any(fold(name).endswith("rotationw") for name in names)
        return has_w == (self.encoding is QUATERNIONS)

    def check(self, data: Json) -> Iterator[Problem]:
        yield from super().check(data)
        joints: dict[str, dict[str, list]] = {}
        first_track: dict[str, str] = {}
        in_order: list = []
        for index, track in objects(data.get("keyframes")):
            points, times = _points_and_times(as_list(track.get("curve")))
            if times != in_order:  # A joint's axes mostly have the same times.
                faults = [*check_order(times, f"keyframes[{index}].curve[{{}}].time")]
                in_order = [] if faults else times
                yield from faults
            if points and not is_position(track):
                joint, axis = str(track.get("path"))[:60], str(track.get("propertyName"))[-1:]
                joints.setdefault(joint, {})[axis] = points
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
            if self.encoding is QUATERNIONS and len(set(map(len, axes.values()))) == 1:
                zeros = [{"value": 0}] * len(axes["w"])
                columns = [[point.get("value") for point in axes.get(a, zeros)] for a in "xyzw"]
                yield from self.check_rotations([list(r) for r in zip(*columns, strict=False)], at)

    def keys(self, data: Json) -> Keys:
        tracks = {
            joint: self._written(joint, curves) for joint, curves in self._curves(data).items()
        }
        position = {}
        for track in filter(is_position, self.tracks(data)):
            times, metres = _points(track["curve"]).T
            position["xyz".index(track["propertyName"][-1])] = times, metres
        return Keys(clip_name(data), self.decoded(tracks), position)

    def rows(self, data: Json) -> dict[str, list]:
        """The study pairs up the axes' keys by index, whatever their times."""
        rows = {}
        for joint, curves in self._curves(data).items():
            columns = [[*map(_VALUE, curves.get(a, ()))] or [0] for a in self.encoding.axes]
            count = max(map(len, columns))
            rows[joint] = list(zip(*[c + c[-1:] * (count - len(c)) for c in columns], strict=True))
        return rows

    def _curves(self, data: Json) -> dict[str, dict[str, list[Json]]]:
        """Return the curve of each axis of each joint's rotation."""
        joints: dict[str, dict[str, list[Json]]] = {}
        for track in self.tracks(data):
            axis = track["propertyName"][-1]
            if axis in self.encoding.axes and not is_position(track):
                joints.setdefault(track["path"], {})[axis] = track["curve"]
        return joints

    def _written(self, joint: str, curves: dict[str, list[Json]]) -> tuple[Floats, Floats]:
        """Return a joint's times (keys,) and values (keys, axes)."""
        times, *others = ([*map(_TIME, curve)] for curve in curves.values())
        if any(other != times for other in others):
            return self._join_axes(joint, {axis: _points(c) for axis, c in curves.items()})
        columns = [
            [*map(_VALUE, curves.get(a, ()))] or [0] * len(times) for a in self.encoding.axes
        ]
        return np.array(times, float), np.array(columns, float).T

    def _join_axes(self, joint: str, curves: dict[str, Floats]) -> tuple[Floats, Floats]:
        """As `_written`, for axes whose keys are at different times."""
        times = np.unique(np.concatenate([curve[:, 0] for curve in curves.values()]).round(6))
        by_time = np.zeros((len(times), len(self.encoding.axes)))
        for axis, curve in curves.items():
            values = curve[:, 1:]
            if self.encoding is DEGREES:
                values = _unwrapped(values, curve[:, 0], may_spin=(joint, axis) == ("Hips", "y"))
            column = self.encoding.axes.index(axis)
            by_time[:, column] = interpolate(curve[:, 0], values, times)[:, 0]
        return times, by_time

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


def _points_and_times(curve: list) -> tuple[list[Json], list]:
    """Return the objects in a curve that may be invalid, and what each gives as its time."""
    try:
        return curve, [*map(_TIME, curve)]
    except (KeyError, TypeError):
        points = [point for point in curve if isinstance(point, dict)]
        return points, [point.get("time") for point in points]


def _points(curve: list[Json]) -> Floats:
    return np.array([(point["time"], point["value"]) for point in curve], float)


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
