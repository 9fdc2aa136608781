"""`repair`: curing a clip's findings in turn, and saying what came of it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .. import rotations as rot
from ..body.bones import BODY_BONES
from ..document import Document
from ..intent import Expectation, parse_expectations
from ..scoring import Score
from .search import Change, Search

_MOST_TRIES = 40
REWRITE_DEGREES = 50.0
"""A joint that has to move this far no longer does what its author wrote."""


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
    search = Search(document, parse_expectations(expect))
    for _ in range(_MOST_TRIES):
        if search.is_spent or not (findings := search.open_findings()):
            break
        if not search.cure_together(findings):
            search.cure(findings[0])

    notes = [
        f'{joint} was left: mending it would break "{text}".'
        for joint, text in search.withheld.items()
    ]
    if search.is_spent and search.open_findings():
        notes.append(
            "The clip is too long for every cure to be tried. Repair the result again, or split "
            "it up."
        )
    moved = _largest_change(document, search.document) if search.changes else 0.0
    if moved > REWRITE_DEGREES:
        notes.append(
            f"In all, the repair moved a joint by {moved:.0f}°, so the motion is no longer what "
            "its author wrote. Write the clip again."
        )
    changes = tuple(search.changes)
    return Repair(search.document, changes, search.judged, tuple(notes), moved > REWRITE_DEGREES)


def _largest_change(before: Document, after: Document) -> float:
    old, new = before.draft.pose, after.draft.pose
    turned = rot.angle_between(old.rotations, new.sample(old.times)[0])
    return float(np.degrees(turned[:, :BODY_BONES].max()))
