"""`anatomical`: tracks of joint angles as anatomy names them, and goals for what must touch."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Floats, Mask, Quats
from ...body.channels import CHANNELS, COLUMN, GROUP_OF, as_written
from ...body.face_channels import FACE_CHANNELS
from ...body.face_words import face_channel_meant
from ...body.joints import JOINT_OF
from ...body.posing import bones_moved_by, channels_of, fit, measure, pose
from ...body.rig import STANDARD_RIG
from ...clip import Clip, frame_times
from ...clip.draft import Draft
from ...errors import nearest
from ...solver import solve, transfer
from ..base import AxisRange, Format, replace_tracks
from ..problems import Json, Problem, objects
from ..validation import fold
from .curves import check_curves
from .face import with_face, write_face
from .goals import check_goals, goals_of, linked, read_goal, with_vector_aim, write_goals
from .implied import by_way_of_posture, implied_channels
from .props import check_props, read_props, with_listed_sizes, write_prop
from .shapes import shaped_hands, under_tracks
from .spans import LISTS, check_times
from .supports import check_steps, check_supports, read_steps, read_supports, write_support
from .tracks import WRITABLE, check_tracks, moves, read_tracks, write_tracks

_ROOT = ("left", "forward", "lift")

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
        return any(fold(name) in ("tracks", "goals") for name in data) or (
            "duration" in data and any(name in data for name in LISTS)
        )

    def prepare(self, data: Json) -> Json:
        for name, mend in (("goals", with_vector_aim), ("props", with_listed_sizes)):
            if isinstance(data.get(name), list):
                data = data | {name: [mend(entry) for entry in data[name]]}
        # A clip that is all goals, say, has no tracks to write.
        says_more = any(name in data for name in LISTS) and "tracks" not in map(fold, data)
        return data | {"tracks": []} if says_more else data

    def guess(self, name: str) -> str | None:
        if meant := face_channel_meant(name):
            return meant[0]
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
        duration = data.get("duration")
        yield from check_tracks(data.get("tracks"), duration)
        yield from check_goals(data.get("goals"), duration)
        yield from check_curves(data.get("curves"))
        for check in (check_props, check_supports, check_steps):
            yield from check(data)
        for index, shape in objects(data.get("shapes")):
            yield from check_times(shape, "shape", f"shapes[{index}]", duration)

    def draft(self, data: Json) -> Draft:
        duration = float(data["duration"])
        times, props, supports = frame_times(duration), read_props(data), read_supports(data)
        body = read_tracks(data, times)
        face = {name: body.pop(name) for name in FACE_CHANNELS if name in body}
        tracks = body | by_way_of_posture(data["tracks"], body, supports, times)
        written = under_tracks(shaped_hands(data, props, supports, times), tracks)
        implied = implied_channels(supports, tracks, times)
        values = np.zeros((len(times), len(CHANNELS)))
        for name, curve in (implied | written).items():
            values[:, COLUMN[name]] = curve
        for name in GROUP_OF.keys() & written.keys():
            values[:, COLUMN[name]] -= values[:, COLUMN[GROUP_OF[name]]]
        # Arms that only go along with a posture are still free for a goal or a prop to lead.
        posed = [name for name in implied if not re.search("shoulder|elbow|wrist", name)]
        clip = Clip(
            data.get("name") or "clip",
            duration,
            pose(values),
            np.zeros((len(times), 3)),
            bones_moved_by([*written, *posed]),
            goals=linked([*map(read_goal, goals_of(data))], props, tracks),
            loop=data.get("loop", False),
            props=props,
            supports=supports,
        )
        root = {axis: tracks[f"root.{axis}"] for axis in _ROOT if f"root.{axis}" in tracks}
        return Draft(with_face(clip, data, face), **root, steps=read_steps(data), tracks=body)

    def write(self, clip: Clip, tolerance: float) -> Json:
        clip = clip if clip.rig.matches(STANDARD_RIG) else transfer(clip, STANDARD_RIG)
        values = fit(clip.rotations)
        data: Json = {"name": clip.name, "duration": round(clip.duration, 3)}
        if clip.loop:
            data["loop"] = True
        moving = [name for name in CHANNELS if moves(values[:, COLUMN[name]], name)]
        data["tracks"] = write_tracks(clip, {n: as_written(values, n) for n in moving}, tolerance)
        if clip.supports:
            data["supports"] = [write_support(s, data["duration"]) for s in clip.supports]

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
        face, curves = write_face(clip, data["duration"], tolerance)
        data["tracks"] += write_tracks(derived, root, tolerance) + face
        if goals := write_goals(clip.goals, data["duration"]):
            data["goals"] = goals
        if clip.props:
            data["props"] = [write_prop(prop, data["duration"]) for prop in clip.props]
        return data | ({"curves": curves} if curves else {})

    def rewrite(self, data: Json, draft: Draft, bones: Mask, *, root: bool) -> Json:
        before, after = measure(self.draft(data).pose.rotations), measure(draft.pose.rotations)
        names = {name for bone in np.flatnonzero(bones) for name in channels_of(int(bone))}
        curves = {
            name: as_written(after, name)
            for name, column in COLUMN.items()
            if name in names and moves(after[:, column] - before[:, column], name)
        }
        removed = []
        for axis in _ROOT if root else ():
            if getattr(draft, axis) is None:
                removed.append({"channel": f"root.{axis}", "keys": []})
            else:
                curves[f"root.{axis}"] = getattr(draft, axis)
        pose_clip = replace(draft.pose, duration=data["duration"])
        return self.patch(data, {"tracks": write_tracks(pose_clip, curves, 0.3) + removed})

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
            for c in WRITABLE.values()
        ]


def _listed(values: Floats, names: list[str]) -> str:
    return ", ".join(f"{name.partition('.')[2]} {round(values[COLUMN[name]])}" for name in names)
