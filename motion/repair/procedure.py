"""Trying a cure for each finding, and keeping those that help and cost no expectation."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .. import rotations as rot
from ..body.bones import BODY_BONES, BONE
from ..body.joints import JOINT_OF
from ..document import Document
from ..intent import Expectation, parse_expectations
from ..scoring import Finding, Score, score
from .cures import CURES, Cure

_MOST_TRIES = 40
_TRIES_PER_FAULT = 3
REWRITE_DEGREES = 50.0
"""A joint that has to move this far no longer does what its author wrote."""


@dataclass(frozen=True)
class Change:
    kind: str
    """The kind of finding that it cures."""
    joint: str
    degrees: float
    """The most that any joint moved."""
    message: str


@dataclass(frozen=True)
class Repair:
    document: Document
    """In the same format, with only the cured tracks rewritten."""
    changes: tuple[Change, ...]
    score: Score
    """Of the repaired clip."""
    notes: tuple[str, ...]
    rewrite_advised: bool

    def details(self) -> list[str]:
        """Return a line for any advice, for each change, and for what is left."""
        lines = dict.fromkeys(f"- changed: {change.message}" for change in self.changes)
        return [*self.notes, *(lines or ["Nothing was changed."]), *self.score.details()]


def repair(document: Document, expect: str | Iterable[str | Expectation] = ()) -> Repair:
    """Mend limits, pops, the floor, foot slide, limbs inside the body, and a loop's seam.

    A cure that would break one of the expectations that the clip meets is not made.
    """
    expectations = parse_expectations(expect)
    original, judged = document, score(document, expectations)
    faulty = {_chain(finding) for finding in judged.findings}
    changes: list[Change] = []
    withheld: dict[str, str] = {}
    tries: dict[tuple[str, str | None], int] = {}

    for _ in range(_MOST_TRIES):
        finding = _next_finding(judged, tries, faulty)
        if finding is None:
            break
        fault = finding.kind, finding.joint
        tries[fault] = tries.get(fault, 0) + 1
        for cure in CURES[finding.kind](document, finding):
            mended, degrees = _apply(document, cure)
            rejudged = score(mended, expectations) if mended.valid else judged
            if _badness(rejudged, finding) >= _badness(judged, finding):
                continue
            lost = [
                a for a, b in zip(judged.verdicts, rejudged.verdicts, strict=True) if a.met > b.met
            ]
            if lost:
                withheld[f"{finding.joint}"] = lost[0].expectation
                continue
            amount = f", by up to {degrees:.0f}°" if degrees >= 1 else ""
            changes.append(
                Change(
                    finding.kind, finding.joint or "", round(degrees, 1), f"{cure.says}{amount}."
                )
            )
            document, judged = mended, rejudged
            withheld.pop(f"{finding.joint}", None)
            break
        else:
            tries[fault] = _TRIES_PER_FAULT

    notes = [
        f'{joint} was left: mending it would break "{text}".' for joint, text in withheld.items()
    ]
    moved = _largest_change(original, document) if changes else 0.0
    if moved > REWRITE_DEGREES:
        notes.append(
            f"In all, the repair moved a joint by {moved:.0f}°, so the motion is no longer what "
            "its author wrote. Write the clip again."
        )
    return Repair(document, tuple(changes), judged, tuple(notes), moved > REWRITE_DEGREES)


def _chain(finding: Finding) -> str:
    """The legs and the root count as one, since they share the floor."""
    if not finding.bone:
        return ""
    chain = JOINT_OF[BONE[finding.bone]].chain
    return "legs" if finding.bone == "hips" or chain.endswith("leg") else chain


def _next_finding(
    judged: Score, tries: dict[tuple[str, str | None], int], faulty: set[str]
) -> Finding | None:
    """Take causes before effects. A limb that was sound is touched only to cure an error."""
    open_findings = [
        finding
        for finding in judged.findings
        if finding.kind in CURES
        and tries.get((finding.kind, finding.joint), 0) < _TRIES_PER_FAULT
        and (finding.severity == "error" or _chain(finding) in faulty)
    ]
    return min(open_findings, key=lambda finding: list(CURES).index(finding.kind), default=None)


def _badness(judged: Score, cured: Finding) -> tuple[float, float]:
    """Weigh the errors that come no later in the order of cures, and then the fault in hand.

    Errors of later kinds do not count: a cure may uncover them, and they have their own turn.
    """
    order = list(CURES)
    upstream = order[: order.index(cured.kind) + 1] if cured.severity == "error" else order
    errors = sum(f.size for f in judged.findings if f.severity == "error" and f.kind in upstream)
    alike = sum(
        f.size for f in judged.findings if (f.kind, _chain(f)) == (cured.kind, _chain(cured))
    )
    return round(errors, 2), round(alike, 2)


def _apply(document: Document, cure: Cure) -> tuple[Document, float]:
    before = document.draft
    turned = np.degrees(rot.angle_between(before.pose.rotations, cure.draft.pose.rotations)).max(
        axis=0
    )
    axes = ("left", "height", "forward", "lift")
    root = any(getattr(before, axis) is not getattr(cure.draft, axis) for axis in axes)
    return document.rewrite(cure.draft, turned > 0.2, root=root), float(turned.max())


def _largest_change(before: Document, after: Document) -> float:
    old, new = before.draft.pose, after.draft.pose
    turned = rot.angle_between(old.rotations, new.sample(old.times)[0])
    return float(np.degrees(turned[:, :BODY_BONES].max()))
