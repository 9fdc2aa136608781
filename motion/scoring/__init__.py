"""Three answers about a clip, never merged: the study's score, plausibility and intent."""

from .finding import Finding
from .range_error import RangeError, range_error
from .report import Score, findings_of, score

__all__ = ["Finding", "RangeError", "Score", "findings_of", "range_error", "score"]
