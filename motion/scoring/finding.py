"""`Finding`: one thing that is wrong with a motion, written for whoever must fix it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..arrays import Floats, Mask, runs
from ..body.bones import BONES
from ..body.support import Underside
from ..clip import Clip
from ..formats.base import Format
from ..formats.problems import Severity


@dataclass(frozen=True)
class Finding:
    """An error is what no person could do. A warning is what a prop or an athlete might explain."""

    kind: str
    severity: Severity
    message: str
    joint: str | None = None
    """As the clip's own format names it."""
    time: float | None = None
    """The second at which it is worst."""
    span: tuple[float, float] | None = None
    """From when to when it lasts, around `time`."""
    bone: str | None = None
    """The standard skeleton's name for `joint`."""
    size: float = 1.0
    """How bad it is, where 1 is just enough to report."""

    def to_json(self) -> dict[str, Any]:
        fields = {"kind": self.kind, "severity": self.severity, "message": self.message}
        where = {"joint": self.joint, "time": self.time, "span": self.span and list(self.span)}
        return fields | {name: value for name, value in where.items() if value is not None}


@dataclass(frozen=True, eq=False)
class Subject:
    """A clip under examination, and the format in whose terms to speak of it."""

    clip: Clip
    format: Format

    @cached_property
    def underside(self) -> Underside:
        return Underside.of(self.clip.rig, self.clip.world)

    def seconds(self, frame: int) -> float:
        return round(float(self.clip.times[min(frame, self.clip.frames - 1)]), 2)

    def finding(
        self,
        kind: str,
        severity: Severity,
        message: str,
        *,
        bone: int,
        frame: int,
        during: Mask,
        size: float,
    ) -> Finding:
        """Return a finding that is worst at `frame`, and lasts for that stretch of `during`."""
        start, stop = next(((a, b) for a, b in runs(during) if a <= frame < b), (frame, frame + 1))
        span = self.seconds(start), self.seconds(stop - 1)
        joint = self.format.joint_name(bone)
        return Finding(
            kind, severity, message, joint, self.seconds(frame), span, BONES[bone], float(size)
        )


def worst_frame(values: Floats) -> int:
    """Return the first frame that is as bad as any: where a fault that is held begins."""
    return int((values >= values.max() - 1e-6).argmax())
