"""What every clip format provides. Nothing outside `formats/` asks which one it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from ...schemas import load_schema
from ..arrays import Mask, Quats
from ..clip import Clip
from ..clip.draft import Draft
from .problems import Json, Problem, as_list
from .validation import fold


@dataclass(frozen=True)
class AxisRange:
    """One number that a format lets its author set."""

    joint: str
    axis: str
    min: float
    max: float
    rest: float
    unit: str
    positive: str
    negative: str


class Format(ABC):
    """One way of writing a clip as JSON."""

    name: str
    guide: str
    """The template in `prompts/` that explains it."""

    heading: str
    """The field that every whole clip has, and that a correction of a few tracks leaves out."""

    shown_decimals = 2
    """Enough for its values in an example."""

    def schema(self) -> Json:
        return load_schema(self.name)

    # Reading. The first four take any JSON object; the rest take a valid clip.

    @abstractmethod
    def recognises(self, data: Json) -> bool:
        """Say whether `data` looks like this format rather than another."""

    def prepare(self, data: Json) -> Json:
        """Rename, before validation, what real files name differently."""
        return data

    def guess(self, name: str) -> str | None:
        """Return what an unknown joint or channel was meant to be, if spelling would mislead."""
        return None

    @abstractmethod
    def check(self, data: Json) -> Iterator[Problem]:
        """Report what the schema cannot."""

    @abstractmethod
    def draft(self, data: Json) -> Draft:
        """Return the motion just as it is written, before any solving."""

    # Writing.

    @abstractmethod
    def write(self, clip: Clip, tolerance: float) -> Json:
        """Write a clip with as few keys as keep each joint within `tolerance` degrees."""

    @abstractmethod
    def rewrite(self, data: Json, draft: Draft, bones: Mask, *, root: bool) -> Json:
        """Return `data` with the tracks of `bones`, and perhaps the root's, taken from `draft`."""

    @abstractmethod
    def patch(self, data: Json, changes: Json) -> Json:
        """Return `data` with the tracks and fields in `changes`. An empty track removes one."""

    def is_patch(self, data: Json) -> bool:
        return not any(fold(name) == fold(self.heading) for name in data)

    # Talking to whoever writes it.

    @abstractmethod
    def joint_name(self, bone: int) -> str:
        """Return this format's name for the joint that turns a body bone."""

    @abstractmethod
    def spell(self, pose: Quats, bone: int) -> str:
        """Return the numbers that give a bone's joint its rotation in `pose` (bones, 4)."""

    @abstractmethod
    def advise(self, rotations: Quats, bones: list[int], allowed: Quats) -> tuple[str, str]:
        """Return what a joint is set to, and what to write instead, as two phrases.

        `rotations` (frames, bones, 4) lead up to the fault; `allowed` (bones, 4) mends the last.
        """

    @abstractmethod
    def ranges(self) -> list[AxisRange]:
        """Return every number that can be set, with its range and meaning."""

    def rest_values(self) -> dict[str, list[float]]:
        """Return what to write to hold each joint at rest, where that is not simply 0."""
        return {}

    def zero_pose(self) -> Quats | None:
        """Return the pose (bones, 4) that writing zeros gives, where that is not the rest pose."""
        return None


def replace_tracks(
    tracks: Any,
    changes: Any,
    identity: Callable[[Json], Hashable],
    is_empty: Callable[[Json], bool],
) -> Any:
    """Swap changed tracks in, each where the old one stood, so that paths into the clip hold."""
    if not isinstance(changes, list):
        return tracks if changes is None else changes

    def name(track: Any) -> Hashable:
        return identity(track) if isinstance(track, dict) else id(track)

    merged = {name(track): track for track in as_list(tracks) if isinstance(track, dict)}
    for track in changes:
        merged[name(track)] = track
        if isinstance(track, dict) and is_empty(track):
            del merged[name(track)]
    return list(merged.values())
