"""Carrying out a plan: ask, score and store each sample that the folder does not have yet."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial

from ..agents.models import Answer, NoAnswer, Outage
from .asking import Asker
from .batching import Awaited, Batches, forget_batches
from .budget import Budget, OverBudget
from .lock import sole_writer
from .method import Bench, Unscorable
from .methods import method_of
from .plan import Plan
from .playback import showing
from .progress import Progress
from .records import Sample, Slot
from .rescoring import Rescorer
from .store import Store
from .threads import work_through


def run_plan(
    plan: Plan,
    executor: Executor,
    width: int,
    watch: Callable[[Progress], None],
    to_play: int,
    *,
    without_earlier_batches: bool,
) -> Progress:
    """Finish the plan's samples, scoring on an `executor` that runs `width` jobs at once.

    The clips of the first `to_play` samples are kept, so that a report need not solve them again.

    Samples that an outage or the budget leaves unfinished are counted in the result. An error that
    would meet every sample, such as a bad key, is raised.
    """
    progress, stop = Progress(plan.size, Budget(plan.grid.max_cost)), threading.Event()
    models = plan.open_models()

    def tick() -> None:
        progress.stopping = stop.is_set()
        watch(progress)

    with (
        sole_writer(plan.folder, lambda: watch(replace(progress, waiting=True))),
        Store(plan.folder, create=True) as store,
    ):
        bench = Bench(store, executor)
        rescorer = Rescorer(bench, width, progress, tick)
        rescorer.take_on(plan.suite, plan.slots_by_condition(), plan.grid.seed)
        progress.notes += plan.rewordings(store.conditions())
        if without_earlier_batches:
            forget_batches(store)
        batches = Batches(plan, models, store, progress)
        asker = Asker(plan, models, store, batches, progress, stop)
        sampler = _Sampler(plan, bench, asker, progress, to_play)
        # With threads to spare, a line to the model is not idle while its last answer is scored.
        threads = min(2 * plan.grid.concurrency + width, plan.size)
        slots: Iterable[Slot] = plan.slots()
        while slots:
            tick()
            work_through(slots, sampler.finish, threads, stop, tick)
            batches.settle(tick)
            slots = [slot for slot, key in sampler.put_off.items() if not batches.awaits(key)]
    return progress


@dataclass
class _Sampler:
    plan: Plan
    bench: Bench
    asker: Asker
    progress: Progress
    to_play: int
    put_off: dict[Slot, str] = field(default_factory=dict)
    """The slots that wait for a batch, each with its question's key."""
    counting: threading.Lock = field(default_factory=threading.Lock)

    def finish(self, slot: Slot) -> None:
        self.put_off.pop(slot, None)
        if self.bench.store.is_finished(slot) and self._is_current(slot):
            with self.counting:
                self.progress.resumed += 1
            return
        try:
            sample = self._sample(slot)
        except Awaited as awaited:
            self.put_off[slot] = awaited.key
        except (Outage, Unscorable, OverBudget) as error:
            if not isinstance(error, OverBudget):
                self.bench.store.postpone(slot, str(error))
            with self.counting:
                self.progress.unfinished[str(error)] += 1
        else:
            with self.counting:
                self.progress.finished += 1
                self.progress.succeeded += sample.success

    def _sample(self, slot: Slot) -> Sample:
        to_play = self.progress.resumed + self.progress.finished < self.to_play
        ask, bench = partial(self.asker.ask, slot.condition), replace(self.bench, to_play=to_play)
        outcome = method_of(slot).converse(slot, self.plan.prompt(slot), ask, bench)
        bench.store.finish(slot, outcome.sample, outcome.keys)
        if outcome.playable:
            self.progress.playables[showing(outcome.sample)] = outcome.playable
        return outcome.sample

    def _is_current(self, slot: Slot) -> bool:
        """Return whether a finished sample is current. Recordings and gestures can be edited."""
        if slot.condition.source == "model":
            return True
        sample = self.bench.store.sample(slot)
        assert isinstance(sample, Sample)
        answers: list[Answer | None] = [round.answer for round in sample.rounds]
        if not sample.rounds or sample.rounds[-1].feedback:
            answers.append(None)
        return all(self._look_up(slot, n) == answer for n, answer in enumerate(answers, start=1))

    def _look_up(self, slot: Slot, round: int) -> Answer | None:
        question = replace(self.plan.opening(slot), round=round)
        try:
            return self.asker.look_up(slot.condition, question).answer
        except NoAnswer:
            return None
