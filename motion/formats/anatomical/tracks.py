"""The `tracks` of the `anatomical` format."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from ...arrays import Floats
from ...body.channels import CHANNELS
from ...body.face_channels import FACE_CHANNELS
from ...body.face_words import face_channel_meant
from ...clip import Clip
from ...curves import interpolate_all, thin
from ..problems import Json, Problem, as_list, check_order, is_number, objects
from ..validation import given_twice

WRITABLE = CHANNELS | FACE_CHANNELS
"""Every channel that can have a track."""
# How much of each unit counts as one degree when keys are thinned, and the decimals written.
_PRECISION = {"degrees": (1.0, 1), "curl": (0.02, 2), "share": (0.02, 2), "metres": (0.004, 3)}
_FARTHEST = {"degrees": 36_000, "curl": 1.5, "share": 1.5, "metres": 1000}
_MOST_KEYS = 100_000
ACCUMULATING = ("root.forward", "root.left", "pelvis.turn")
"""The channels that go on from where each repeat has got to."""


def read_tracks(data: Json, times: Floats) -> dict[str, Floats]:
    """Return the value of each written channel at some times."""
    tracks = {track["channel"]: keys_of(track) for track in data["tracks"]}
    if not tracks:
        return {}
    loop, end = data.get("loop", False), data["duration"] - 1e-6
    loops = [loop and keys[0][0] == 0 and keys[-1][0] >= end for keys in tracks.values()]
    table = np.fromiter(chain.from_iterable(chain(*tracks.values())), float).reshape(-1, 2)
    stops = pairwise(accumulate(map(len, tracks.values()), initial=0))
    curves = [
        (table[a:b, 0], table[a:b, 1:], own) for (a, b), own in zip(stops, loops, strict=True)
    ]
    return dict(zip(tracks, interpolate_all(curves, times)[..., 0], strict=True))


def keys_of(track: Json) -> list[list[float]]:
    """Return a track's keys, with its `repeat` written out."""
    keys = track["keys"]
    if "repeat" not in track:
        return keys
    first, last, times = (track["repeat"][name] for name in ("from", "to", "times"))
    span = [key for key in keys if first - 1e-6 <= key[0] <= last + 1e-6]
    gain = span[-1][1] - span[0][1] if track["channel"] in ACCUMULATING else 0
    copies = [
        [round(time + lap * (last - first), 4), value + lap * gain]
        for lap in range(1, int(times))
        for time, value in span[1:]
    ]
    until = _end_of(track["repeat"]) + 1e-3
    return [*(k for k in keys if k[0] <= last + 1e-6), *copies, *(k for k in keys if k[0] > until)]


def _end_of(repeat: Json) -> float:
    return round(repeat["from"] + int(repeat["times"]) * (repeat["to"] - repeat["from"]), 4)


def check_tracks(tracks: Any, duration: Any) -> Iterator[Problem]:
    seen = set()
    end = duration if is_number(duration) and duration > 0 else np.inf
    for index, track in objects(tracks):
        at, name = f"tracks[{index}]", str(track.get("channel"))
        if name in seen and name in WRITABLE:
            yield given_twice(f"{at}.channel", name)
        elif name not in WRITABLE and (meant := face_channel_meant(name)) and meant[1]:
            yield Problem(f"{at}.channel", f"the nearest is {meant[0]}. {meant[1]}", "warning")
        seen.add(name)
        if "repeat" not in track and _is_plainly_sound(track.get("keys"), name, end):
            continue
        times, values = _columns(as_list(track.get("keys")))
        yield from check_order(times, at + ".keys[{}]")
        yield from _check_keys(times, values, name, end, at)
        repeat = track.get("repeat")
        if isinstance(repeat, dict) and all(
            is_number(repeat.get(field)) and abs(repeat[field]) < 1e6
            for field in ("from", "to", "times")
        ):
            faults = _repeat_faults(repeat, [*filter(is_number, times)], end)
            yield from (Problem(f"{at}.repeat", fault) for fault in faults)


def _is_plainly_sound(keys: Any, name: str, end: float) -> bool:
    """Say at a glance that keys are in order, within the clip, and within the channel's range."""
    try:
        low, high, last = WRITABLE[name].low, WRITABLE[name].high, -1e-6
        for time, value in keys:
            if not (time - last >= 1e-6 and low <= value <= high):
                return False
            last = time
    except (KeyError, TypeError, ValueError, OverflowError):
        return False
    return last <= end


def _columns(keys: list[Any]) -> tuple[tuple, tuple]:
    """Return the times and the values, with None for a key that is no pair."""
    if {*map(type, keys)} != {list} or {*map(len, keys)} != {2}:
        keys = [key if isinstance(key, list) and len(key) == 2 else [None, None] for key in keys]
    times, values = zip(*keys, strict=True) if keys else ((), ())
    return times, values


def _check_keys(times: tuple, values: tuple, name: str, end: float, at: str) -> Iterator[Problem]:
    if (index := _first_outside(times, 0, end + 1e-6)) is not None:
        time = times[index]
        fix = "Start at 0 or later." if time < 0 else "Move the key, or raise the duration."
        outside = f"the key at {time:g} s is outside the clip, which runs from 0 to {end:g} s."
        yield Problem(f"{at}.keys[{index}]", f"{outside} A key is [seconds, value]. {fix}")
    if not (channel := WRITABLE.get(name)):
        return
    farthest, within = _FARTHEST[channel.unit], f"{channel.low}..{channel.high}"
    if (index := _first_outside(values, -farthest, farthest)) is not None:
        message = f"{values[index]:g} is far outside {name}'s range. Keep it within {within}"
        unit = "" if channel.unit in ("curl", "share") else f" {channel.unit}"
        yield Problem(f"{at}.keys[{index}]", f"{message}{unit}.")
    # A joint that goes too far is the scorer's to find, but a face would just stop at its limit.
    elif (
        name in FACE_CHANNELS
        and (index := _first_outside(values, channel.low, channel.high)) is not None
    ):
        message = f"{name} goes no farther than {within}, and this is {values[index]:g}."
        yield Problem(f"{at}.keys[{index}]", f"{message} Keep within it.", "warning")


def _first_outside(values: tuple, low: float, high: float) -> int | None:
    return next((i for i, v in enumerate(values) if is_number(v) and (v < low or v > high)), None)


def _repeat_faults(repeat: Json, times: list[float], duration: float) -> Iterator[str]:
    first, last, until = repeat["from"], repeat["to"], _end_of(repeat)
    if last - first < 0.01 or not all(any(abs(t - e) < 1e-6 for t in times) for e in (first, last)):
        yield '"from" and "to" must be the times of two of the keys, which begin and end one cycle.'
    elif repeat["times"] % 1:
        yield f'"times" is {repeat["times"]:g}. Give a whole number.'
    elif until > duration + 1e-6:
        yield f"the repeats end at {until:g} s, after the clip. Make them fewer, or it longer."
    elif early := [time for time in times if last + 1e-6 < time < until - 1e-3]:
        yield (
            f"the repeats last until {until:g} s, but there is a key at {early[0]:g} s. Write one "
            "cycle, and put the keys that follow after the last."
        )
    elif len(times) * repeat["times"] > _MOST_KEYS:
        yield f"the repeats come to over {_MOST_KEYS:,} keys. Make them fewer."


def moves(values: Floats, name: str) -> bool:
    """Say whether a channel's values are worth a track."""
    return bool(np.abs(values).max() > 0.2 * _PRECISION[WRITABLE[name].unit][0])


def write_tracks(clip: Clip, curves: dict[str, Floats], tolerance: float) -> list[Json]:
    tracks = []
    for name, values in curves.items():
        per_degree, decimals = _PRECISION[WRITABLE[name].unit]
        kept: Iterable[int] = [0]
        if np.ptp(values) > 0.1 * per_degree:
            kept = thin(clip.times, values[:, None], tolerance * per_degree, loop=clip.loop)
        keys = [
            [round(float(clip.times[i]), 3), round(float(values[i]), decimals) + 0.0] for i in kept
        ]
        tracks.append({"channel": name, "keys": keys})
    return tracks
