"""`tokens` and `tokens-deg`: each joint's rotation five times a second, with no times written."""

from collections.abc import Iterator

import numpy as np

from ..problems import Json, Problem
from ..validation import fold
from . import rig
from .base import StudyFormat, clip_name, study_name, usual_length
from .encodings import rounded
from .keys import Keys, sample


class Tokens(StudyFormat):
    layout = "tokens"
    rate = 5
    """Keys a second."""

    def recognises(self, data: Json) -> bool:
        rows = [value for name, value in data.items() if study_name(name) in rig.JOINT]
        named = bool(rows) or "animationName" in data
        return named and usual_length(rows) == len(self.encoding.axes)

    def prepare(self, data: Json) -> Json:
        return {study_name(name): value for name, value in data.items()}

    def check(self, data: Json) -> Iterator[Problem]:
        for joint in filter(data.__contains__, rig.JOINTS):
            yield from self.check_lengths(data.get(joint), joint, self.encoding.axes)
            yield from self.check_rotations(data.get(joint), joint)

    def keys(self, data: Json) -> Keys:
        tracks = {
            joint: (np.arange(len(rows)) / self.rate, np.array(rows, float))
            for joint, rows in self.rows(data).items()
        }
        return Keys(clip_name(data), self.decoded(tracks), {})

    def rows(self, data: Json) -> dict[str, list]:
        return {joint: rows for joint, rows in data.items() if joint in rig.JOINT and rows}

    def write_keys(self, keys: Keys) -> Json:
        data: Json = {"animationName": keys.name}
        for joint, track in keys.tracks.items():
            times = np.arange(np.ceil(track.times[-1] * self.rate - 1e-6) + 1) / self.rate
            data[joint] = rounded(self.encoding.encode(sample([track], times)[0]))
        return data

    def patch(self, data: Json, changes: Json) -> Json:
        entries = [*data.items(), *changes.items()]
        merged = {fold(study_name(name)): (name, value) for name, value in entries}
        return {name: value for name, value in merged.values() if value != []}
