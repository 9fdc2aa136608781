"""`Search`: trying cures on a clip, and keeping those that help and cost no expectation."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..body.bones import BONE, BONES
from ..body.joints import JOINT_OF
from ..clip.draft import Draft
from ..document import Document
from ..intent import Expectation
from ..scoring import Finding, Score, score
from .cures import CURES, Cure

_TRIES_PER_FAULT = 3
_NOTICEABLE_DEGREES = 0.2
_LONG_SECONDS = 30.0
_MOST_SECONDS_JUDGED = 4800.0
"""Each cure is judged by playing the whole clip, which is where a repair's time goes."""

_Fault = tuple[str, str | None]


@dataclass(frozen=True)
class Change:
    kind: str
    """The kind of finding that it cures."""
    joint: str
    degrees: float
    """The most that any joint moved."""
    message: str


class Search:
    """A clip as far as it has been mended, with what has been tried on it."""

    def __init__(self, document: Document, expectations: tuple[Expectation, ...]) -> None:
        self.document, self.judged = document, score(document, expectations)
        self.changes: list[Change] = []
        self.withheld: dict[str, str] = {}
        """Each joint that was left, with the expectation that its cure would have broken."""
        self._expectations = expectations
        self._faulty = {_limb(finding) for finding in self.judged.findings}
        self._tries = Counter[_Fault]()
        self._only_alone: set[_Fault] = set()
        self._seconds_judged = 0.0

    @property
    def is_spent(self) -> bool:
        return self._seconds_judged >= _MOST_SECONDS_JUDGED

    def open_findings(self) -> list[Finding]:
        """Put causes before effects. A limb that was sound is touched only to cure an error."""
        findings = [
            finding
            for finding in self.judged.findings
            if finding.kind in CURES
            and self._tries[_fault(finding)] < _TRIES_PER_FAULT
            and (finding.severity == "error" or _limb(finding) in self._faulty)
        ]
        return sorted(findings, key=lambda finding: list(CURES).index(finding.kind))

    def cure(self, finding: Finding) -> None:
        """Keep the first of a finding's cures that helps."""
        for cure in CURES[finding.kind](self.document, finding):
            turned = _turned(self.document.draft, cure.draft)
            change = _change(finding, cure, turned)
            if self._keep(cure.draft, turned, [(finding, change)]) or self.is_spent:
                return
        self._tries[_fault(finding)] = _TRIES_PER_FAULT

    def cure_together(self, findings: list[Finding]) -> bool:
        """On a long clip, cure several findings of the first kind at once, to play it less often.

        Each gets its best cure, if that turns no bone that another's does. Unless all of these
        help, none is kept. Return whether there were two or more to try.
        """
        draft, kind = self.document.draft, findings[0].kind
        alike = [f for f in findings if f.kind == kind and _fault(f) not in self._only_alone]
        if draft.pose.duration < _LONG_SECONDS or len(alike) < 2:
            return False
        rotations, turned, changes = draft.pose.rotations.copy(), np.zeros(len(BONES)), []
        for finding in alike:
            cure = next(CURES[kind](self.document, finding), None)
            if cure is None or _moves_root(draft, cure.draft):
                continue
            own = _turned(draft, cure.draft)
            bones = own > _NOTICEABLE_DEGREES
            if bones.any() and not turned[bones].any():
                rotations[:, bones], turned[bones] = cure.draft.pose.rotations[:, bones], own[bones]
                changes.append((finding, _change(finding, cure, own)))
        if len(changes) < 2:
            return False
        self._keep(replace(draft, pose=replace(draft.pose, rotations=rotations)), turned, changes)
        return True

    def _keep(self, draft: Draft, turned: Floats, changes: list[tuple[Finding, Change]]) -> bool:
        """Judge a cured draft, and keep it if it helps each finding and costs no expectation."""
        document, judged = self.document, self.judged
        root = _moves_root(document.draft, draft)
        mended = document.rewrite(draft, turned > _NOTICEABLE_DEGREES, root=root)
        rejudged = score(mended, self._expectations) if mended.valid else judged
        self._seconds_judged += draft.pose.duration

        findings = [finding for finding, _ in changes]
        unhelped = [f for f in findings if _badness(rejudged, f) >= _badness(judged, f)]
        lost = [a for a, b in zip(judged.verdicts, rejudged.verdicts, strict=True) if a.met > b.met]
        if unhelped or lost:
            self._only_alone.update(map(_fault, unhelped or findings))
            if not unhelped and len(findings) == 1:
                self.withheld[f"{findings[0].joint}"] = lost[0].expectation
            return False
        self.document, self.judged = mended, rejudged
        for finding, change in changes:
            self.changes.append(change)
            self._tries[_fault(finding)] += 1
            self.withheld.pop(f"{finding.joint}", None)
        return True


def _fault(finding: Finding) -> _Fault:
    return finding.kind, finding.joint


def _change(finding: Finding, cure: Cure, turned: Floats) -> Change:
    degrees = float(turned.max())
    amount = f", by up to {degrees:.0f}°" if degrees >= 1 else ""
    return Change(finding.kind, finding.joint or "", round(degrees, 1), f"{cure.says}{amount}.")


def _turned(before: Draft, after: Draft) -> Floats:
    """Return the most degrees by which each bone differs: (bones,)."""
    old, new = before.pose.rotations, after.pose.rotations
    turned, bones = np.zeros(len(BONES)), (old != new).any(axis=0).any(axis=1)
    turned[bones] = np.degrees(rot.angle_between(old[:, bones], new[:, bones])).max(axis=0)
    return turned


def _moves_root(before: Draft, after: Draft) -> bool:
    old, new = before.given, after.given
    return any(old.get(axis) is not new.get(axis) for axis in old | new)


def _limb(finding: Finding) -> str:
    """Return the chain of a finding's bone. The legs and the root are one: they share the floor."""
    if not finding.bone:
        return ""
    chain = JOINT_OF[BONE[finding.bone]].chain
    return "legs" if finding.bone == "hips" or chain.endswith("leg") else chain


def _badness(judged: Score, cured: Finding) -> tuple[float, float]:
    """Weigh the errors that come no later in the order of cures, and then the fault in hand.

    Errors of later kinds do not count: a cure may uncover them, and they have their own turn.
    """
    order = list(CURES)
    upstream = order[: order.index(cured.kind) + 1] if cured.severity == "error" else order
    errors = sum(f.size for f in judged.findings if f.severity == "error" and f.kind in upstream)
    alike = sum(f.size for f in judged.findings if (f.kind, _limb(f)) == (cured.kind, _limb(cured)))
    return round(errors, 2), round(alike, 2)
