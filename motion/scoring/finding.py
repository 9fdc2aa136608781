"""`Finding`: one thing that is wrong with a motion, written for whoever must fix it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats, Mask, runs
from ..body.bones import BONES, OTHER_SIDE
from ..body.joints import JOINT_OF
from ..clip import Clip
from ..clip.carrying import prop_of
from ..clip.easing import timed_goals
from ..clip.goal import Goal
from ..clip.prop import Prop
from ..clip.span import Span
from ..clip.support import Support
from ..document import Document
from ..formats.anatomical.goals import written_out
from ..formats.base import Format
from ..formats.problems import Severity

_ON_THE_WAY, _SWING = 1.5, 0.2
"""The seconds before and after a support, and before a step, that are put down to it."""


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


@dataclass(frozen=True, eq=False, repr=False)
class Subject:
    """A clip under examination, and the format in whose terms to speak of it."""

    clip: Clip
    format: Format
    document: Document | None = None
    """What the clip was solved from, if it was written as JSON."""

    @property
    def tracks(self) -> Mapping[str, Floats] | None:
        """The channels as they were written, if the writer could use goals, steps and supports."""
        return self.document and self.document.draft.tracks

    def holder(self, bone: int, frame: int) -> Goal | Support | None:
        """Return the goal or the support that has a say in a bone's limb in a frame."""
        clip, chain = self.clip, JOINT_OF[bone].chain
        near = [t for t in timed_goals(clip, chain) if t.rise <= frame <= t.fall]
        if timed := min(near, key=lambda t: max(t.first - frame, frame - t.last), default=None):
            return timed.goal
        time = clip.times[min(frame, clip.frames - 1)]
        own = [s for s in clip.supports if s.chain == chain or not chain.endswith("arm")]
        near = [s for s in own if s.start - _ON_THE_WAY <= time <= s.end + _ON_THE_WAY]
        return min(near, key=lambda s: max(s.start - time, time - s.end), default=None)

    def driver(self, bone: int, frame: int) -> str | None:
        """Return what moves a bone in a frame, as its writer knows it, unless that is a track."""
        if self.document is None:
            return None
        holder, joint = self.holder(bone, frame), JOINT_OF[bone]
        keyed = any(name.startswith(joint.name) for name in self.tracks or ())
        if isinstance(holder, Goal) or (holder and not keyed):
            return self.name_of(holder)
        steps = self.document.data.get("steps")
        if steps and not keyed and (joint.chain.endswith("leg") or not bone):
            times = np.array([step["time"] for step in steps])
            return f"steps[{np.abs(times - _SWING - self.seconds(frame)).argmin()}]"
        return None

    def name_of(self, span: Span) -> str:
        """Return a goal, a prop or a support as its writer knows it."""
        if isinstance(span, Support):
            return f"the support of {span.part}"
        if isinstance(span, Goal) and span.is_second_grip:
            span = prop_of(self.clip, OTHER_SIDE[span.effector.side], span) or span
        if isinstance(span, Prop):
            return f"props[{self.clip.props.index(span)}]"
        place = self.clip.goals.index(span)
        written = written_out(self.document.data.get("goals")) if self.document else []
        return f"goals[{written[place][0] if place < len(written) else place}]"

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
