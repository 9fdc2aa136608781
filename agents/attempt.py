"""One answer from a model, judged, and what to tell the model about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..motion import Document, Score, describe, parse, score
from ..motion.formats.problems import Problem, list_problems
from ..motion.formats.registry import FORMATS, get_format
from ..motion.intent import Expectation
from ..motion.reasoning import without_reasoning
from ..prompts import Prompt, render_part
from .models import Answer, Message, Question
from .models.base import ALL_REASONING

# A chair, a rope or an athlete explains these, so they are not worth another paid round.
_EXCUSABLE = ("balance", "floating")
_ENDINGS = {
    "cut_off": "the answer was cut off.",
    "all_reasoning": ALL_REASONING,
    "refused": "the model refused to answer.",
    "off_schema": "the provider could not hold the answer to the schema, and says to discard it.",
}

Faults = tuple[int, int, int, int]


@dataclass(frozen=True)
class Correction:
    """What a model is shown of its last attempt, if anything, and what it is told about it."""

    shown: str | None
    feedback: str


@dataclass(frozen=True, eq=False)
class Attempt:
    answer: Answer
    document: Document
    score: Score | None
    """None if the clip is not valid."""

    @property
    def faults(self) -> Faults:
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
            ending=_ending(self.answer),
            valid=self.score is not None,
            faults=(self.score.details() if self.score else []) + list_problems(document.problems),
            description=describe(document.clip()) if self.score else [],
            may_patch=self.score is not None and not self.answer.constrained,
        )

    def correction(self, round: int) -> Correction:
        """Return the reply to this attempt, which was made in `round`, counted from 1."""
        answer = without_reasoning(self.answer.text)
        if self.answer.ending != "complete" or not answer.strip():
            return Correction(None, self.feedback())
        # After a patch, the model is shown the whole clip that the findings are about.
        shown = self.document.text() if self.score and round > 1 else answer
        return Correction(shown, self.feedback())


def goes_on(faults: Sequence[Faults], corrections: int) -> bool:
    """Whether to ask again after attempts with these faults."""
    return not faults or (len(faults) <= corrections and any(faults[-1]))


def best_of(faults: Sequence[Faults]) -> int:
    """Return the index of the attempt to keep: of those with the least faults, the last."""
    return min(reversed(range(len(faults))), key=faults.__getitem__)


def write_question(
    prompt: Prompt, request: str, format: str, round: int = 1, last: Correction | None = None
) -> Question:
    """Return a round's question. Only the last attempt is shown, to save context."""
    messages = [Message("system", prompt.system)] if prompt.system else []
    if last is None:
        messages.append(Message("user", prompt.user))
    elif last.shown is None:
        messages.append(Message("user", f"{prompt.user}\n\n{last.feedback}"))
    else:
        messages += [
            Message("user", prompt.user),
            Message("assistant", last.shown),
            Message("user", last.feedback),
        ]
    schema = get_format(format).schema() if prompt.json_only else None
    # A user's template may place the request itself, and then only what is before it is shared.
    unchanging = prompt.system or (prompt.user.partition(request)[0] if request else "")
    return Question(tuple(messages), schema, request, format, round=round, unchanging=unchanging)


def judge(
    answer: Answer,
    format: str,
    expect: tuple[Expectation, ...] = (),
    previous: Document | None = None,
) -> Attempt:
    """Read and score an answer. One that has only some tracks corrects the `previous` clip."""
    if answer.ending != "complete":
        problem = Problem("", _ENDINGS[_ending(answer)])
        return Attempt(answer, Document(format, None, {}, (problem,)), None)
    document = parse(answer.text, format)
    written = document.written
    if previous and previous.valid and written and FORMATS[format].is_patch(written):
        document = previous.patch(written)
    return Attempt(answer, document, score(document, expect) if document.valid else None)


def _ending(answer: Answer) -> str:
    only_reasoned = answer.ending == "cut_off" and not without_reasoning(answer.text).strip()
    return "all_reasoning" if only_reasoned else answer.ending
