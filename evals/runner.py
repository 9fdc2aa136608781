"""Carrying out a plan: ask, score and store each sample that the folder does not have yet."""

import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from dataclasses import dataclass, field

from ..agents.attempt import goes_on
from ..agents.models import Answer, NoAnswer, Outage
from ..motion import KinesicError
from .asking import Asker
from .budget import Budget, OverBudget
from .lock import sole_writer
from .plan import Plan
from .playback import Playable
from .prices import cost_of
from .records import Sample, Slot
from .scoring import Assessment, Step, assess, build_sample, last_clip
from .store import Store
from .threads import work_through


@dataclass
class Progress:
    """How far a run has come."""

    planned: int
    budget: Budget = field(default_factory=Budget)
    resumed: int = 0
    """Samples that were finished before this run."""
    finished: int = 0
    succeeded: int = 0
    retries: int = 0
    unfinished: Counter[str] = field(default_factory=Counter)
    """Why samples were left for a later run, and how many for each reason."""
    waiting: bool = False
    """For another run to leave the folder."""
    stopping: bool = False
    playables: dict[tuple[str | None, str], Playable | None] = field(default_factory=dict)
    """The first samples' clips, ready for a report."""

    @property
    def left(self) -> int:
        return self.planned - self.resumed - self.finished


class Unscorable(KinesicError):
    """Scoring itself failed, which is not held against the model."""


def run_plan(
    plan: Plan,
    executor: Executor,
    width: int = 1,
    watch: Callable[[Progress], None] = lambda _: None,
    to_play: int = 0,
) -> Progress:
    """Finish the plan's samples, scoring on an `executor` that runs `width` jobs at once.

    The clips of the first `to_play` samples are kept, so that a report need not solve them again.

    Samples that an outage or the budget leaves unfinished are counted in the result. An error that
    would meet every sample, such as a bad key, is raised.
    """
    progress, stop = Progress(plan.size, Budget(plan.grid.max_cost)), threading.Event()
    asker = Asker(plan, progress.budget, stop)

    def report_progress(waiting: bool = False) -> None:
        progress.retries, progress.stopping = asker.retries, stop.is_set()
        progress.waiting = waiting
        watch(progress)

    with (
        sole_writer(plan.folder, lambda: report_progress(True)),
        Store(plan.folder, create=True) as store,
    ):
        store.plan(plan.suite, plan.slots_by_condition(), plan.grid.seed)
        sampler = _Sampler(plan, store, asker, executor, progress, to_play)
        # With threads to spare, a line to the model is not idle while its last answer is scored.
        threads = min(2 * plan.grid.concurrency + width, plan.size)
        work_through(plan.slots(), sampler.finish, threads, stop, report_progress)
    progress.retries = asker.retries
    return progress


def assess_on(
    executor: Executor, slot: Slot, answer: Answer, steps: list[Step], to_play: bool = False
) -> Assessment:
    """Return the assessment of the answer that follows `steps`."""
    try:
        return executor.submit(
            assess, slot, answer, len(steps) + 1, last_clip(steps), to_play
        ).result()
    except (BrokenExecutor, CancelledError, OSError) as error:
        raise KinesicError(
            f"The scoring workers were lost ({error!r}). Every answer is kept: run again, with "
            "--workers 0 if it keeps happening."
        ) from None
    except Exception as error:
        raise Unscorable(
            f"kinesic failed while scoring an answer, which is kept: {error!r}. Please report it."
        ) from None


@dataclass
class _Sampler:
    plan: Plan
    store: Store
    asker: Asker
    executor: Executor
    progress: Progress
    to_play: int
    counting: threading.Lock = field(default_factory=threading.Lock)

    def finish(self, slot: Slot) -> None:
        if self.store.is_finished(slot) and self._is_current(slot):
            with self.counting:
                self.progress.resumed += 1
            return
        try:
            sample = self._sample(slot)
        except (Outage, Unscorable, OverBudget) as error:
            if not isinstance(error, OverBudget):
                self.store.postpone(slot, str(error))
            with self.counting:
                self.progress.unfinished[str(error)] += 1
            return
        with self.counting:
            self.progress.finished += 1
            self.progress.succeeded += sample.success

    def _sample(self, slot: Slot) -> Sample:
        condition, steps, no_answer = slot.condition, list[Step](), None
        to_play = self.progress.resumed + self.progress.finished < self.to_play
        while goes_on([step.assessment.faults for step in steps], condition.rounds):
            last = steps[-1].assessment.correction if steps else None
            question = self.plan.question(slot, len(steps) + 1, last)
            try:
                exchange = self.asker.ask(self.store, condition, question)
            except NoAnswer as error:
                no_answer = str(error)
                break
            free = condition.source == "library"
            cost = 0.0 if free else cost_of(exchange.answer, self.plan.prices[condition])
            assessment = assess_on(self.executor, slot, exchange.answer, steps, to_play)
            feedback = assessment.correction.feedback if assessment.correction else None
            steps.append(Step(exchange, cost, assessment, feedback))
        sample = build_sample(slot, steps, no_answer)
        self.store.finish(slot, sample, [step.exchange.key for step in steps])
        if to_play and sample.kept is not None:
            kept = steps[sample.kept].assessment
            self.progress.playables[kept.clip, condition.format] = kept.playable
        return sample

    def _is_current(self, slot: Slot) -> bool:
        """Return whether a finished sample is current. Recordings and gestures can be edited."""
        if slot.condition.source == "model":
            return True
        sample = self.store.sample(slot)
        assert isinstance(sample, Sample)
        answers: list[Answer | None] = [round.answer for round in sample.rounds]
        if not sample.rounds or sample.rounds[-1].feedback:
            answers.append(None)
        return all(self._look_up(slot, n) == answer for n, answer in enumerate(answers, start=1))

    def _look_up(self, slot: Slot, round: int) -> Answer | None:
        try:
            return self.asker.look_up(slot.condition, self.plan.question(slot, round)).answer
        except NoAnswer:
            return None
