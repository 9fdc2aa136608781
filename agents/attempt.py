"""One answer from a model, judged, and what to tell the model about it."""

from dataclasses import dataclass

from ..motion import Document, Score, describe, parse, score
from ..motion.formats.problems import Problem, list_problems
from ..motion.formats.table import FORMATS
from ..motion.intent import Expectation
from ..prompts import render_part
from .models import Answer

# A chair, a rope or an athlete explains these, so they are not worth another paid round.
_EXCUSABLE = ("balance", "floating")
_ENDINGS = {"cut_off": "the answer was cut off.", "refused": "the model refused to answer."}


@dataclass(frozen=True, eq=False)
class Attempt:
    answer: Answer
    document: Document
    score: Score | None
    """None if the clip is not valid."""

    @property
    def faults(self) -> tuple[int, int, int, int]:
        """What is wrong, the gravest kind first: of two attempts, the smaller is the better."""
        if self.score is None:
            return 1 + (self.document.written is None), len(self.document.problems), 0, 0
        findings = self.score.findings
        errors = sum(finding.severity == "error" for finding in findings)
        # Standing still breaks no limit, but it is never what was asked for.
        errors += 100 * any(finding.kind == "still" for finding in findings)
        unmet = sum(not verdict.met for verdict in self.score.verdicts)
        return 0, errors, unmet, sum(finding.kind not in _EXCUSABLE for finding in findings)

    def feedback(self) -> str:
        """Return the message that asks for a correction. `range_error` has no part in it."""
        document = self.document
        return render_part(
            "correction",
            document.format,
            ending=self.answer.ending,
            valid=self.score is not None,
            faults=(self.score.details() if self.score else []) + list_problems(document.problems),
            description=describe(document.clip()) if self.score else [],
            may_patch=self.score is not None and not self.answer.constrained,
        )


def judge(
    answer: Answer,
    format: str,
    expect: tuple[Expectation, ...] = (),
    previous: Document | None = None,
) -> Attempt:
    """Read and score an answer. One that has only some tracks corrects the `previous` clip."""
    if answer.ending != "complete":
        return Attempt(
            answer, Document(format, None, {}, (Problem("", _ENDINGS[answer.ending]),)), None
        )
    document = parse(answer.text, format)
    written = document.written
    if previous and previous.valid and written and FORMATS[format].is_patch(written):
        document = previous.patch(written)
    return Attempt(answer, document, score(document, expect) if document.valid else None)
