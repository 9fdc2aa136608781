"""`score`: everything that can be said of a clip's quality."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from ..clip import FPS, Clip
from ..document import Document, Imported, as_clip
from ..formats.registry import DEFAULT_FORMAT, FORMATS
from ..intent import Expectation, Verdict, check_expectations
from .checks import find_faults
from .finding import Finding, Subject
from .range_error import RangeError, range_error

if TYPE_CHECKING:
    from ..rigs.character import Character


@dataclass(frozen=True)
class Score:
    range_error: RangeError
    findings: tuple[Finding, ...]
    """The worst first."""
    verdicts: tuple[Verdict, ...]
    """One for each expectation."""

    @property
    def plausible(self) -> bool:
        """Whether a body could do this: no finding is an error."""
        return not any(finding.severity == "error" for finding in self.findings)

    @property
    def intent_met(self) -> bool | None:
        """Whether every expectation is met, or None if there were none."""
        return all(verdict.met for verdict in self.verdicts) if self.verdicts else None

    def to_json(self) -> dict[str, Any]:
        return {
            "range_error": self.range_error.total,
            "range_error_by_joint": self.range_error.by_joint,
            "plausible": self.plausible,
            "findings": [finding.to_json() for finding in self.findings],
            "intent_met": self.intent_met,
            "expectations": [asdict(verdict) for verdict in self.verdicts],
        }

    def summary(self) -> str:
        """Return the answer in one line."""
        errors = sum(finding.severity == "error" for finding in self.findings)
        counts = [(errors, "error"), (len(self.findings) - errors, "warning")]
        found = ", ".join(f"{n} {word}{'s' * (n > 1)}" for n, word in counts if n) or "no findings"
        line = f"{'plausible' if self.plausible else 'not plausible'}, {found}"
        if self.verdicts:
            met = sum(verdict.met for verdict in self.verdicts)
            line += f", {met} of {len(self.verdicts)} expectations met"
        return line

    def details(self) -> list[str]:
        """Return a line for each finding, and for each expectation that is not met."""
        lines = [f"- {finding.severity}: {finding.message}" for finding in self.findings]
        return lines + [
            f'- not met: "{v.expectation}": {v.detail}.' for v in self.verdicts if not v.met
        ]


def score(
    source: Document | Clip,
    expect: str | Iterable[str | Expectation] = (),
    *,
    character: "Character | str | os.PathLike[str] | None" = None,
) -> Score:
    """Score a valid clip. Findings speak in the terms of the format that it was written in.

    On a `character`, a goal that is beyond its reach is a finding.
    """
    if character is None:
        clip, findings = as_clip(source), findings_of(source)
    else:
        from ..files.characters import as_character
        from ..rigs.retargeting import on_rig

        clip = on_rig(source, as_character(character).rig)
        terms = source.json_format if isinstance(source, Document) else FORMATS[DEFAULT_FORMAT]
        written = source if isinstance(source, Document) and source.written else None
        findings = tuple(find_faults(Subject(clip.resample(FPS), terms, written)))
    return Score(range_error(source), findings, tuple(check_expectations(clip, expect)))


def findings_of(source: Document | Clip) -> tuple[Finding, ...]:
    if isinstance(source, Imported):
        source = source.motion
    if isinstance(source, Document):
        return tuple(find_faults(Subject(source.clip(), FORMATS[source.format], source)))
    # What counts as a jump between two frames depends on how far apart they are.
    return tuple(find_faults(Subject(source.resample(FPS), FORMATS[DEFAULT_FORMAT])))
