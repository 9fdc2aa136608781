"""The list of Unity properties that the `full` and `compressed` layouts share."""

from collections.abc import Iterator

from ..base import replace_tracks
from ..problems import Json, Problem, objects
from ..validation import fold, given_twice
from .base import StudyFormat, study_name

ROTATION, POSITION = "m_LocalRotation", "m_LocalPosition"


class KeyframesFormat(StudyFormat):
    times_field: str
    """The field of a track that has one entry for each key."""

    def prepare(self, data: Json) -> Json:
        tracks = data.get("keyframes")
        if not isinstance(tracks, list):
            return data
        renamed = list(tracks)
        for index, track in objects(tracks):
            if "path" in track:
                renamed[index] = track | {"path": study_name(track["path"])}
        return data | {"keyframes": renamed}

    def check(self, data: Json) -> Iterator[Problem]:
        seen = set()
        for index, track in objects(data.get("keyframes")):
            at = f"keyframes[{index}]"
            what = f"{track.get('path')} {track.get('propertyName')}"
            if what in seen:
                yield given_twice(at, what[:80])
            seen.add(what)
            if not is_position(track) and self._is_empty(track):
                yield Problem(at, "this track has no keys, and is ignored.", "warning")
            elif is_position(track) and not self._is_empty(track) and track.get("path") != "Hips":
                yield Problem(at, "only Hips has a position; this track is ignored.", "warning")

    def tracks(self, data: Json) -> Iterator[Json]:
        """Yield the tracks of a valid clip that count."""
        for track in data["keyframes"]:
            if not self._is_empty(track) and (track["path"] == "Hips" or not is_position(track)):
                yield track

    def patch(self, data: Json, changes: Json) -> Json:
        tracks = replace_tracks(
            data.get("keyframes"),
            changes.get("keyframes"),
            lambda track: (fold(study_name(track.get("path"))), fold(track.get("propertyName"))),
            self._is_empty,
        )
        return data | changes | {"keyframes": tracks}

    def without_position(self, data: Json) -> Json:
        return data | {"keyframes": [t for t in data["keyframes"] if not is_position(t)]}

    def _is_empty(self, track: Json) -> bool:
        return track.get(self.times_field) == []


def is_position(track: Json) -> bool:
    return "position" in str(track.get("propertyName")).lower()
