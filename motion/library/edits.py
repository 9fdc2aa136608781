"""Changing an `anatomical` clip's JSON: mirrored, larger, faster, repeated, or with a bearing."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Floats
from ..body.bones import swap_sides
from ..body.channels import CHANNELS, COLUMN
from ..clip import frame_times
from ..curves import interpolate, thin
from ..formats.anatomical.curves import read_curves, write_curves
from ..formats.anatomical.goals import goals_of
from ..formats.anatomical.spans import LISTS
from ..formats.anatomical.tracks import ACCUMULATING, WRITABLE, keys_of
from ..formats.problems import Json
from .carriage import added_by_bearing

_LEFTWARD = ("turn", "side_bend", "left")
_VECTORS, _TIMES = ("point", "offset", "aim", "by", "bulge"), ("start", "end", "time")
_MIRRORED_AXES = {"up": "down", "down": "up", "forward": "back", "back": "forward"}
_STRIDING = ("root", "pelvis", "hip", "knee", "ankle")
_STANCES = {"left": np.array([0.1, 0.0, 0.0]), "right": np.array([-0.1, 0.0, 0.0])}
"""Where each foot stands before it has taken a step."""
_GAIT_STEPS, _SINGLE_STEPS = (0.85, 1.15), (0.5, 1.3)
"""The least and the most of their written length at which steps keep their pace and balance."""
_STRAY_DEGREES = 0.2


def mirrored(clip: Json) -> Json:
    """Exchange left and right."""

    def track(fields: Json) -> Json:
        channel, keys = fields["channel"], fields["keys"]
        if channel.partition(".")[2] in _LEFTWARD:
            return fields | {"keys": [[time, 0 - value] for time, value in keys]}
        return fields | {"channel": swap_sides(channel)}

    def entry(fields: Json) -> Json:
        image = dict(fields)
        for name, value in fields.items():
            if name in _VECTORS:
                image[name] = [0 - value[0], *value[1:]]
            elif isinstance(value, str) and name not in ("name", "axis"):
                image[name] = swap_sides(value)
        if "turn" in fields:
            image["turn"] = 0 - fields["turn"]
        if fields.get("shape") == "circle":
            image["axis"] = _MIRRORED_AXES.get(axis := fields.get("axis", "up"), axis)
        return image | ({"path": entry(fields["path"])} if "path" in fields else {})

    clip = _each_curve(clip, lambda curve: curve | {"name": swap_sides(curve["name"])})
    return _each(clip, lambda fields: [entry(fields)]) | {"tracks": [*map(track, clip["tracks"])]}


def retimed(clip: Json, speed: float) -> Json:
    """Play it `speed` times as fast."""

    def when(time: float) -> float:
        return round(time / speed, 4)

    tracks = [
        {"channel": t["channel"], "keys": [[when(time), v] for time, v in keys_of(t)]}
        for t in clip["tracks"]
    ]
    timed = _each(clip, lambda fields: [_at(fields, when)])
    timed = _each_curve(timed, partial(_at, when=when))
    return timed | {"tracks": tracks, "duration": when(clip["duration"])}


def scaled(clip: Json, size: float, cycle: tuple[float, float] | None) -> Json:
    """Scale the motion within each channel's range. Goals, props and `curves` stay as they are.

    With a `cycle`, only the swings inside it change: a small wave is still made at head height.
    """
    # Strides that were written to fit a path through the air would slide at any other size.
    leaps = {"root.forward", "root.lift"} <= {t["channel"] for t in clip["tracks"]}

    def track(channel: str, keys: list) -> Json:
        limits = WRITABLE[channel]
        times, values = np.array(keys, float).T
        swinging = (
            np.ones(len(keys), bool) if cycle is None else (cycle[0] <= times) & (times <= cycle[1])
        )
        # A gesture that ends in another posture, or facing another way, must still get there.
        stays = values[0] != values[-1] or (leaps and limits.joint.endswith(_STRIDING))
        # A small fist is still closed, and so is the eye in a small wink.
        if limits.unit == "curl" or limits.joint.endswith("eye") or stays or not swinging.any():
            return {"channel": channel, "keys": keys}
        swings = values[swinging]
        middle = values[0] if cycle is None else np.clip(0.0, swings.min(), swings.max())
        if cycle is not None and middle != 0:
            middle = (swings.min() + swings.max()) / 2
        low, high = min(limits.low, values.min()), max(limits.high, values.max())
        values = np.where(swinging, np.clip(middle + size * (values - middle), low, high), values)
        return {"channel": channel, "keys": np.stack([times, values.round(3)], axis=1).tolist()}

    def step(fields: Json) -> Json:
        stance = _STANCES[fields["foot"]]
        reach = np.clip(size, *(_GAIT_STEPS if cycle else _SINGLE_STEPS))
        point = stance + (fields["point"] - stance) * (reach, 1.0, reach)
        return fields | {"point": point.round(3).tolist()}

    # Steps that turn the body, or take it to a goal's point, keep their length.
    free = "steps" in clip and not any("point" in goal for goal in clip.get("goals", ()))
    free = free and not any("turn" in fields for fields in clip["steps"])
    steps = {"steps": [*map(step, clip["steps"])]} if free else {}
    return clip | steps | {"tracks": [track(t["channel"], keys_of(t)) for t in clip["tracks"]]}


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
        gain = last - first if channel in ACCUMULATING else 0.0
        inside = [*([t, v] for t, v in keys if start + 1e-4 < t < end - 1e-4), [end, last]]
        if len(inside) == 1 and not gain:
            middle = [[later(end, count - 1), last]]
        else:
            middle = [[later(t, n), v + n * gain] for n in range(count) for t, v in inside]
        before = [*([t, v] for t, v in keys if t < start - 1e-4), [start, first]]
        after = [[later(t, count - 1), v + (count - 1) * gain] for t, v in keys if t > end + 1e-4]
        return {"channel": channel, "keys": before + middle + after}

    def entries(entry: Json) -> list[Json]:
        begins = entry.get("start", entry.get("time", 0.0))
        ends = entry.get("end", entry.get("time", clip["duration"]))
        if "time" in entry:
            laps = range(count) if start < begins <= end else [(count - 1) * (begins > end)]
            return [_stepped_on(_at(entry, partial(later, cycles=n)), n * stride) for n in laps]
        if "size" in entry and start < ends < end:
            # What is thrown in each round is a new one, which comes to hand as the round begins.
            return [_at(entry | {"start": begins}, partial(later, cycles=n)) for n in range(count)]
        if (
            start <= begins
            and ends <= end
            and ends - begins < period - 1e-4
            and "size" not in entry
        ):
            return [_at(entry, partial(later, cycles=n)) for n in range(count)]
        entry = _at(entry, lambda time: later(time, count - 1) if time >= end - 1e-4 else time)
        if "path" in entry and begins <= start and end <= ends:
            entry |= {"path": entry["path"] | {"times": entry["path"].get("times", 1) * count}}
        return [entry]

    if count == 1:
        return clip
    stride = _stride(clip, start, end)
    tracks = [track(t["channel"], keys_of(t)) for t in clip["tracks"]]
    duration = later(clip["duration"], count - 1)
    if "curves" in clip:
        times = frame_times(duration)
        laps = np.clip((times - start) // period, 0, count - 1)
        clip = clip | {"curves": write_curves(read_curves(clip, times - laps * period), duration)}
    return _each(clip, entries) | {"tracks": tracks, "duration": duration}


def _stride(clip: Json, start: float, end: float) -> Floats:
    """Return how far the steps between two times take the last foot that lands."""
    places, gains = dict(_STANCES), {"": np.zeros(3)}
    for step in sorted(clip.get("steps", ()), key=lambda step: step["time"]):
        if start < step["time"] <= end:
            gains[step["foot"]] = (
                gains.pop(step["foot"], np.zeros(3)) + step["point"] - places[step["foot"]]
            )
        places[step["foot"]] = np.array(step["point"], float)
    return [*gains.values()][-1]


def _stepped_on(step: Json, by: Floats) -> Json:
    return step | {"point": (step["point"] + by).round(3).tolist()}


def on_both_sides(clip: Json) -> Json:
    """Give the other arm or leg the mirror image of what one does. The trunk stays square."""
    other = mirrored(clip)
    by_size = sorted(
        other["tracks"] + clip["tracks"], key=lambda t: max(abs(v) for _, v in t["keys"])
    )
    tracks = {track["channel"]: track for track in by_size}
    square = [t for name, t in tracks.items() if name.partition(".")[2] not in _LEFTWARD]
    both = clip | {"tracks": square}
    for name, field in (("goals", "part"), ("props", "hand"), ("shapes", "hand")):
        taken = {entry[field] for entry in clip.get(name, [])}
        if added := [entry for entry in other.get(name, []) if entry[field] not in taken]:
            both[name] = clip[name] + added
    return both


def with_bearing(clip: Json, bearing: Floats) -> Json:
    """Carry the body as a `bearing` of (channels,) says, for as long as the clip lasts."""
    times, loop = frame_times(clip["duration"]), clip.get("loop", False)
    tracks = {track["channel"]: track for track in clip["tracks"]}
    values = np.zeros((len(times), len(CHANNELS)))
    for name in tracks.keys() & CHANNELS.keys():
        keys = np.array(keys_of(tracks[name]), float)
        values[:, [COLUMN[name]]] = interpolate(keys[:, 0], keys[:, 1:], times)
    added = added_by_bearing(values, times, bearing, loop=loop)
    for name, column in COLUMN.items():
        if added[:, column].any():
            curve = values[:, [column]] + added[:, [column]]
            kept = thin(times, curve, _STRAY_DEGREES, loop=loop)
            keys = np.column_stack([times[kept].round(4), curve[kept].round(2)])
            keys[-1, 0] = clip["duration"]
            tracks[name] = {"channel": name, "keys": keys.tolist()}
    return clip | {"tracks": list(tracks.values())}


def _each(clip: Json, change: Callable[[Json], list[Json]]) -> Json:
    """Return a clip with each of its goals, props, supports, steps and shapes changed."""
    clip = clip | ({"goals": goals_of(clip)} if "goals" in clip else {})
    lists = (name for name in LISTS if name in clip and name != "tracks")
    return clip | {name: [new for entry in clip[name] for new in change(entry)] for name in lists}


def _each_curve(clip: Json, change: Callable[[Json], Json]) -> Json:
    return clip | {"curves": [*map(change, clip["curves"])]} if "curves" in clip else clip


def _at(entry: Json, when: Callable[[float], float]) -> Json:
    return entry | {name: when(entry[name]) for name in _TIMES if name in entry}
