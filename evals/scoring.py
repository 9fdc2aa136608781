"""From raw answers to a sample. `assess` takes and returns plain data, so it can run anywhere."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..agents.attempt import Correction, Faults, best_of, judge
from ..agents.models import Answer
from ..motion import Finding, parse
from ..motion.intent import Verdict, check_expectations
from .playback import Playable, playable
from .records import Exchange, Round, Sample, Slot


@dataclass(frozen=True)
class Assessment:
    """One answer, judged. The task's expectations bear on `verdicts` and on nothing else."""

    faults: Faults
    problems: tuple[str, ...]
    correction: Correction | None
    clip: str | None = None
    range_error: float | None = None
    findings: tuple[Finding, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    playable: Playable | None = None


@dataclass(frozen=True)
class Step:
    """A round, with what is needed to choose among rounds."""

    exchange: Exchange
    cost: float | None
    assessment: Assessment
    feedback: str | None


def assess(
    slot: Slot, answer: Answer, round: int, previous: str | None, to_play: bool = False
) -> Assessment:
    """Judge a round's answer, which may be a patch to the `previous` round's clip.

    A clip that a report is `to_play` is packed now, while it is solved.
    """
    format = slot.condition.format
    attempt = judge(answer, format, previous=parse(previous, format) if previous else None)
    document, score, faults = attempt.document, attempt.score, attempt.faults
    problems = tuple(map(str, document.problems))
    wanted = any(faults) and round <= slot.condition.rounds
    correction = attempt.correction(round) if wanted else None
    if score is None:
        return Assessment(faults, problems, correction)
    verdicts = tuple(check_expectations(document.clip(), slot.task.expect))
    error = float(score.range_error.total)
    packed = playable(document.clip()) if to_play else None
    return Assessment(
        faults, problems, correction, document.text(), error, score.findings, verdicts, packed
    )


def last_clip(steps: Sequence[Step]) -> str | None:
    return steps[-1].assessment.clip if steps else None


def build_sample(slot: Slot, steps: Sequence[Step], no_answer: str | None = None) -> Sample:
    """Return the sample that keeps the best of `steps`. With none, `no_answer` says why."""
    identity = slot.condition, slot.task.id, slot.repeat
    if not steps:
        return Sample(*identity, failure=no_answer)
    kept = best_of([step.assessment.faults for step in steps])
    best = steps[kept].assessment
    failure = None if best.clip else f"No valid clip: {best.problems[0]}"
    rounds = tuple(map(_round, steps))
    return Sample(*identity, rounds, kept, best.clip, best.range_error, best.verdicts, failure)


def _round(step: Step) -> Round:
    exchange, assessment = step.exchange, step.assessment
    return Round(
        sent=exchange.sent,
        answer=exchange.answer,
        latency=exchange.latency,
        cost=step.cost,
        valid=assessment.clip is not None,
        problems=assessment.problems,
        findings=assessment.findings,
        feedback=step.feedback,
    )
