"""Changing an `anatomical` clip's JSON: mirrored, larger, faster, repeated, or with a bearing."""

import numpy as np

from ..arrays import Floats
from ..body.bones import swap_sides
from ..body.channels import CHANNELS, COLUMN
from ..clip import frame_times
from ..curves import interpolate, thin
from ..formats.problems import Json
from .carriage import borne

_LEFTWARD = ("turn", "side_bend", "left")
_ACCUMULATING = ("root.forward", "root.left", "pelvis.turn")
_STRIDING = ("root", "pelvis", "hip", "knee", "ankle")
_STRAY_DEGREES = 0.2


def mirrored(clip: Json) -> Json:
    def track(channel: str, keys: list) -> Json:
        if channel.partition(".")[2] in _LEFTWARD:
            return {"channel": channel, "keys": [[time, 0 - value] for time, value in keys]}
        return {"channel": swap_sides(channel), "keys": keys}

    def goal(fields: Json) -> Json:
        words = {name: swap_sides(v) for name, v in fields.items() if isinstance(v, str)}
        vectors = {name: [0 - v[0], *v[1:]] for name, v in fields.items() if isinstance(v, list)}
        return fields | words | vectors

    return _with(
        clip, [track(**t) for t in clip["tracks"]], [goal(g) for g in clip.get("goals", [])]
    )


def retimed(clip: Json, speed: float) -> Json:
    def when(time: float) -> float:
        return round(time / speed, 4)

    tracks = [
        t | {"keys": [[when(time), value] for time, value in t["keys"]]} for t in clip["tracks"]
    ]
    goals = [g | {"start": when(g["start"]), "end": when(g["end"])} for g in clip.get("goals", [])]
    return _with(clip, tracks, goals) | {"duration": when(clip["duration"])}


def scaled(clip: Json, size: float, cycle: tuple[float, float] | None) -> Json:
    """Scale the motion within each channel's range. Goals and the shape of the hands stay.

    With a `cycle`, only the swings inside it change: a small wave is still made at head height.
    """
    # Strides that were written to fit a path through the air would slide at any other size.
    bounds = {"root.forward", "root.lift"} <= {t["channel"] for t in clip["tracks"]}

    def track(channel: str, keys: list) -> Json:
        limits = CHANNELS[channel]
        times, values = np.array(keys, float).T
        swinging = (
            np.ones(len(keys), bool) if cycle is None else (cycle[0] <= times) & (times <= cycle[1])
        )
        # A gesture that ends in another posture, or facing another way, must still get there.
        stays = values[0] != values[-1] or (bounds and limits.joint.endswith(_STRIDING))
        if limits.unit == "curl" or stays or not swinging.any():
            return {"channel": channel, "keys": keys}
        swings = values[swinging]
        middle = values[0] if cycle is None else np.clip(0.0, swings.min(), swings.max())
        if cycle is not None and middle != 0:
            middle = (swings.min() + swings.max()) / 2
        low, high = min(limits.low, values.min()), max(limits.high, values.max())
        values = np.where(swinging, np.clip(middle + size * (values - middle), low, high), values)
        return {"channel": channel, "keys": np.stack([times, values.round(3)], axis=1).tolist()}

    return _with(clip, [track(**t) for t in clip["tracks"]], clip.get("goals", []))


def repeated(clip: Json, count: int, cycle: tuple[float, float] | None) -> Json:
    """Play the `cycle`, or else the whole clip, `count` times."""
    start, end = cycle or (0.0, clip["duration"])
    period = end - start

    def later(time: float, cycles: int) -> float:
        return round(time + cycles * period, 4)

    def track(channel: str, keys: list) -> Json:
        array = np.array(keys, float)
        first, last = (
            interpolate(array[:, 0], array[:, 1:], np.array([start, end]))[:, 0].round(3).tolist()
        )
        gain = last - first if channel in _ACCUMULATING else 0.0
        inside = [*([t, v] for t, v in keys if start + 1e-4 < t < end - 1e-4), [end, last]]
        if len(inside) == 1 and not gain:
            middle = [[later(end, count - 1), last]]
        else:
            middle = [[later(t, n), v + n * gain] for n in range(count) for t, v in inside]
        before = [*([t, v] for t, v in keys if t < start - 1e-4), [start, first]]
        after = [[later(t, count - 1), v + (count - 1) * gain] for t, v in keys if t > end + 1e-4]
        return {"channel": channel, "keys": before + middle + after}

    def goals(goal: Json) -> list[Json]:
        begins, ends = goal["start"], goal["end"]
        if start <= begins and ends <= end and ends - begins < period - 1e-4:
            return [goal | {"start": later(begins, n), "end": later(ends, n)} for n in range(count)]
        shifted = {
            name: later(t, count - 1)
            for name, t in (("start", begins), ("end", ends))
            if t >= end - 1e-4
        }
        return [goal | shifted]

    if count == 1:
        return clip
    tracks = [track(**t) for t in clip["tracks"]]
    copies = [copy for goal in clip.get("goals", []) for copy in goals(goal)]
    return _with(clip, tracks, copies) | {"duration": later(clip["duration"], count - 1)}


def on_both_sides(clip: Json) -> Json:
    """Give the other arm or leg the mirror image of what one does. The trunk stays square."""
    other = mirrored(clip)
    by_size = sorted(
        other["tracks"] + clip["tracks"], key=lambda t: max(abs(v) for _, v in t["keys"])
    )
    tracks = {track["channel"]: track for track in by_size}
    square = [t for name, t in tracks.items() if name.partition(".")[2] not in _LEFTWARD]
    parts = {goal["part"] for goal in clip.get("goals", [])}
    goals = clip.get("goals", []) + [g for g in other.get("goals", []) if g["part"] not in parts]
    return _with(clip, square, goals)


def with_bearing(clip: Json, bearing: Floats) -> Json:
    """Carry the body as a `bearing` of (channels,) says, for as long as the clip lasts."""
    times, loop = frame_times(clip["duration"]), clip.get("loop", False)
    tracks = {track["channel"]: track for track in clip["tracks"]}
    values = np.zeros((len(times), len(CHANNELS)))
    for name, track in tracks.items():
        keys = np.array(track["keys"], float)
        values[:, [COLUMN[name]]] = interpolate(keys[:, 0], keys[:, 1:], times)
    added = borne(values, times, bearing, loop=loop)
    for name, column in COLUMN.items():
        if added[:, column].any():
            curve = values[:, [column]] + added[:, [column]]
            kept = thin(times, curve, _STRAY_DEGREES, loop=loop)
            keys = np.column_stack([times[kept].round(4), curve[kept].round(2)])
            keys[-1, 0] = clip["duration"]
            tracks[name] = {"channel": name, "keys": keys.tolist()}
    return clip | {"tracks": list(tracks.values())}


def _with(clip: Json, tracks: list[Json], goals: list[Json]) -> Json:
    return clip | {"tracks": tracks} | ({"goals": goals} if goals else {})
