"""Findings as marks on a picture."""

from collections.abc import Iterable

from ..motion import Finding
from .marks import Mark


def marks_for(findings: Iterable[Finding]) -> list[Mark]:
    """Return a mark for each finding that has a joint and a time."""
    return [
        Mark(f.bone, f.time, f.severity, f"{f.joint}: {f.kind.replace('_', ' ')}", *f.span)
        for f in findings
        if f.bone and f.time is not None and f.span
    ]
