"""`compressed` and `compressed-deg`: a list of times and a list of rotations for each joint."""

from collections.abc import Iterator

import numpy as np

from ...body.rig import STANDARD_RIG
from ...curves import interpolate
from ..problems import Json, Problem, as_list, check_order, objects
from .base import clip_name, key_times, usual_length
from .encodings import rounded
from .keyframes import POSITION, ROTATION, KeyframesFormat, is_position
from .keys import Keys


class Compressed(KeyframesFormat):
    layout = "compressed"
    times_field = "time"

    def recognises(self, data: Json) -> bool:
        rows = [t.get("value") for _, t in objects(data.get("keyframes")) if not is_position(t)]
        return "keyframes" in data and usual_length(rows) == len(self.encoding.axes)

    def check(self, data: Json) -> Iterator[Problem]:
        yield from super().check(data)
        for index, track in objects(data.get("keyframes")):
            at, times, values = f"keyframes[{index}]", track.get("time"), track.get("value")
            yield from check_order(as_list(times), at + ".time[{}]")
            if isinstance(times, list) and isinstance(values, list) and len(times) != len(values):
                counts = f"{len(times)} times and {len(values)} values"
                yield Problem(f"{at}.value", f"the track has {counts}. Give one value a time.")
            if is_position(track):
                yield from self.check_lengths(values, f"{at}.value", "xyz")
            else:
                yield from self.check_lengths(values, f"{at}.value", self.encoding.axes)
                yield from self.check_rotations(values, f"{at}.value")

    def keys(self, data: Json) -> Keys:
        tracks, position = {}, {}
        for track in self.tracks(data):
            times, values = np.array(track["time"], float), np.array(track["value"], float)
            if is_position(track):
                position = {axis: (times, values[:, axis]) for axis in range(3)}
            else:
                tracks[track["path"]] = times, values
        return Keys(clip_name(data), self.decoded(tracks), position)

    def rows(self, data: Json) -> dict[str, list]:
        return {t["path"]: t["value"] for t in self.tracks(data) if not is_position(t)}

    def write_keys(self, keys: Keys) -> Json:
        tracks = [
            (joint, ROTATION, track.times, self.encoding.encode(track.rotations))
            for joint, track in keys.tracks.items()
        ]
        if keys.position:
            times = np.unique(np.concatenate([times for times, _ in keys.position.values()]))
            path = np.tile(STANDARD_RIG.positions[0], (len(times), 1))
            for axis, (own_times, metres) in keys.position.items():
                path[:, axis] = interpolate(own_times, metres[:, None], times)[:, 0]
            tracks.append(("Hips", POSITION, times, path))
        return {
            "animationName": keys.name,
            "keyframes": [
                {"path": j, "propertyName": name, "time": key_times(t), "value": rounded(values)}
                for j, name, t, values in tracks
            ],
        }
