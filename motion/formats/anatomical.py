"""`anatomical`: tracks of joint angles as anatomy names them, and goals for what must touch."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask, Quats
from ..body.channels import CHANNELS, COLUMN
from ..body.joints import JOINT_OF
from ..body.posing import bones_moved_by, channels_of, fit, measure, pose
from ..body.rig import STANDARD_RIG
from ..clip import Clip, frame_times
from ..clip.draft import Draft
from ..curves import interpolate_all, thin
from ..errors import nearest
from ..solver import solve, transfer
from .anatomical_goals import check_goals, read_goal, write_goal
from .base import AxisRange, Format, replace_tracks
from .problems import Json, Problem, as_list, check_order, is_number, objects
from .validation import fold, given_twice

_ROOT = ("left", "forward", "lift")
# How much of each unit counts as one degree when keys are thinned, and the decimals written.
_PRECISION = {"degrees": (1.0, 1), "curl": (0.02, 2), "metres": (0.004, 3)}
_FARTHEST = {"degrees": 36_000, "curl": 1.5, "metres": 1000}

# Everyday words, and the anatomical ones that their writers most likely mean.
_JOINT_WORDS = {
    "arm": "shoulder",
    "upperarm": "shoulder",
    "forearm": "elbow",
    "lowerarm": "elbow",
    "hand": "wrist",
    "leg": "hip",
    "thigh": "hip",
    "upperleg": "hip",
    "shin": "knee",
    "lowerleg": "knee",
    "foot": "ankle",
    "neck": "head",
    "chest": "spine",
    "torso": "spine",
    "hips": "pelvis",
}
_LIMBS = {"hands": "hand", "arms": "arm", "feet": "foot"}
_ANGLE_WORDS = {
    "flexion dorsiflexion bend elevation curl lift": "raise pitch nod extension forward x up",
    "rotation pronation turn": "twist yaw rotate supination y",
    "abduction side_bend deviation inversion left": "adduction roll tilt lean side out z",
}


class Anatomical(Format):
    name = guide = "anatomical"
    heading = "duration"

    def recognises(self, data: Json) -> bool:
        return any(fold(name) in ("tracks", "goals") for name in data)

    def prepare(self, data: Json) -> Json:
        # A clip that is all goals has no tracks to write.
        return (
            data | {"tracks": []} if "goals" in data and "tracks" not in map(fold, data) else data
        )

    def guess(self, name: str) -> str | None:
        written = re.fullmatch(r"(left|right|)[_ ]?(\w+)\.(\w+)", name.lower())
        if not written:
            # A goal is for one limb, although an expectation can speak of both.
            limb = _LIMBS.get(name.lower(), name.lower())
            return f"right_{limb}" if limb in _LIMBS.values() else None
        side, joint, angle = written.groups()
        joint = _JOINT_WORDS.get(fold(joint), joint)
        own = [c for c in CHANNELS.values() if c.joint in (joint, f"{side or 'right'}_{joint}")]
        angles = {channel.name.partition(".")[2]: channel.name for channel in own}
        for ours, theirs in _ANGLE_WORDS.items():
            if angle in f"{ours} {theirs}".split() and angle not in angles:
                angle = next((word for word in ours.split() if word in angles), angle)
        return angles.get(nearest(angle, angles, cutoff=0.0) or "")

    def check(self, data: Json) -> Iterator[Problem]:
        duration, seen = data.get("duration"), set()
        for index, track in objects(data.get("tracks")):
            at, name = f"tracks[{index}]", str(track.get("channel"))
            if name in seen and name in CHANNELS:
                yield given_twice(f"{at}.channel", name)
            seen.add(name)
            keys = [
                key if len(as_list(key)) == 2 else [None, None]
                for key in as_list(track.get("keys"))
            ]
            yield from check_order([time for time, _ in keys], at + ".keys[{}]")
            yield from _check_keys(keys, name, duration, at)
        yield from check_goals(data.get("goals"), duration)

    def draft(self, data: Json) -> Draft:
        duration, loop = float(data["duration"]), data.get("loop", False)
        times = frame_times(duration)
        tracks = {track["channel"]: np.array(track["keys"], float) for track in data["tracks"]}
        values = np.zeros((len(times), len(CHANNELS)))
        curves = [
            (keys[:, 0], keys[:, 1:], loop and keys[0, 0] == 0 and keys[-1, 0] >= duration - 1e-6)
            for keys in tracks.values()
        ]
        if curves:
            values[:, [COLUMN[name] for name in tracks]] = interpolate_all(curves, times)[..., 0].T
        clip = Clip(
            data.get("name") or "clip",
            duration,
            pose(values),
            np.zeros((len(times), 3)),
            bones_moved_by(tracks),
            goals=tuple(read_goal(goal) for goal in data.get("goals", ())),
            loop=loop,
        )
        root = {a: values[:, COLUMN[f"root.{a}"]] for a in _ROOT if f"root.{a}" in tracks}
        return Draft(clip, **root)

    def write(self, clip: Clip, tolerance: float) -> Json:
        clip = clip if clip.rig.matches(STANDARD_RIG) else transfer(clip, STANDARD_RIG)
        values = fit(clip.rotations)
        moving = [
            c.name for c, v in zip(CHANNELS.values(), values.T, strict=True) if _moves(v, c.unit)
        ]
        data: Json = {"name": clip.name, "duration": round(clip.duration, 3)}
        if clip.loop:
            data["loop"] = True
        data["tracks"] = _tracks(
            clip, {name: values[:, COLUMN[name]] for name in moving}, tolerance
        )

        # The root is written only where the feet would not take the hips there by themselves.
        derived = solve(self.draft(data))
        path = (
            clip.sample(derived.times)[1] - clip.root[0] * (1, 0, 1) + derived.root[0] * (1, 0, 1)
        )
        gap = path - derived.root
        root = {
            f"root.{name}": (gap if name == "lift" else path)[:, axis]
            for axis, name in enumerate(("left", "lift", "forward"))
            if np.abs(gap[:, axis]).max() > 0.02
        }
        data["tracks"] += _tracks(derived, root, tolerance)
        if clip.goals:
            data["goals"] = [write_goal(goal, data["duration"]) for goal in clip.goals]
        return data

    def rewrite(self, data: Json, draft: Draft, bones: Mask, *, root: bool) -> Json:
        before, after = measure(self.draft(data).pose.rotations), measure(draft.pose.rotations)
        names = {name for bone in np.flatnonzero(bones) for name in channels_of(int(bone))}
        curves = {
            name: after[:, column]
            for name, column in COLUMN.items()
            if name in names and _moves(after[:, column] - before[:, column], CHANNELS[name].unit)
        }
        removed = []
        for axis in _ROOT if root else ():
            if getattr(draft, axis) is None:
                removed.append({"channel": f"root.{axis}", "keys": []})
            else:
                curves[f"root.{axis}"] = getattr(draft, axis)
        pose_clip = replace(draft.pose, duration=data["duration"])
        return self.patch(data, {"tracks": _tracks(pose_clip, curves, 0.3) + removed})

    def patch(self, data: Json, changes: Json) -> Json:
        tracks = replace_tracks(
            data.get("tracks"),
            changes.get("tracks"),
            lambda track: fold(track.get("channel")),
            lambda track: track.get("keys") == [],
        )
        return data | changes | {"tracks": tracks or []}

    def joint_name(self, bone: int) -> str:
        return JOINT_OF[bone].name.replace("toes", "ankle")

    def spell(self, pose: Quats, bone: int) -> str:
        return _listed(measure(pose[None])[0], channels_of(bone))

    def advise(self, rotations: Quats, bones: list[int], allowed: Quats) -> tuple[str, str]:
        now, mended = measure(np.concatenate([rotations, allowed[None]]))[-2:]
        names = channels_of(bones[0])
        beyond = {
            n: max(CHANNELS[n].low - now[COLUMN[n]], now[COLUMN[n]] - CHANNELS[n].high)
            for n in names
        }
        worst = CHANNELS[max(beyond, key=lambda name: beyond[name])]
        if beyond[worst.name] > 5:
            state = f"{worst.name} is {round(now[COLUMN[worst.name]])}°"
            return state, f"Keep it within {worst.low}..{worst.high}."
        state = f"{worst.joint} has {_listed(now, names)}"
        return (
            state,
            f"Together they go too far; the nearest possible is {_listed(mended, names)}.",
        )

    def ranges(self) -> list[AxisRange]:
        return [
            AxisRange(
                c.joint, c.name.partition(".")[2], c.low, c.high, 0, c.unit, c.positive, c.negative
            )
            for c in CHANNELS.values()
        ]


def _check_keys(keys: list[list], name: str, duration: object, at: str) -> Iterator[Problem]:
    end = duration if isinstance(duration, int | float) and duration > 0 else np.inf
    for index, (time, _) in enumerate(keys):
        if is_number(time) and (time < 0 or time > end + 1e-6):
            fix = "Start at 0 or later." if time < 0 else "Move the key, or raise the duration."
            outside = f"the key at {time:g} s is outside the clip, which runs from 0 to {end:g} s."
            yield Problem(f"{at}.keys[{index}]", f"{outside} A key is [seconds, value]. {fix}")
            break
    channel = CHANNELS.get(name)
    for index, (_, value) in enumerate(keys):
        if channel and is_number(value) and abs(value) > _FARTHEST[channel.unit]:
            message = f"{value:g} is far outside {name}'s range. Keep it within"
            unit = "" if channel.unit == "curl" else f" {channel.unit}"
            yield Problem(f"{at}.keys[{index}]", f"{message} {channel.low}..{channel.high}{unit}.")
            break


def _listed(values: Floats, names: list[str]) -> str:
    return ", ".join(f"{name.partition('.')[2]} {round(values[COLUMN[name]])}" for name in names)


def _moves(values: Floats, unit: str) -> bool:
    return bool(np.abs(values).max() > 0.2 * _PRECISION[unit][0])


def _tracks(clip: Clip, curves: dict[str, Floats], tolerance: float) -> list[Json]:
    tracks = []
    for name, values in curves.items():
        per_degree, decimals = _PRECISION[CHANNELS[name].unit]
        kept: Iterable[int] = [0]
        if np.ptp(values) > 0.1 * per_degree:
            kept = thin(clip.times, values[:, None], tolerance * per_degree, loop=clip.loop)
        keys = [
            [round(float(clip.times[i]), 3), round(float(values[i]), decimals) + 0.0] for i in kept
        ]
        tracks.append({"channel": name, "keys": keys})
    return tracks
