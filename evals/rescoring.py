"""Scoring a run's stored answers again, with no model."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from ..motion.errors import KinesicError, quote
from .lock import sole_writer
from .prices import GivenPrice, cost_of, given_price, require_known_models
from .records import Exchange, Sample, Slot
from .runner import Progress, Unscorable, assess_on
from .scoring import Step, build_sample
from .store import Store
from .suites import Suite, Task
from .threads import work_through


def rescore(
    folder: Path,
    executor: Executor,
    width: int = 1,
    watch: Callable[[Progress], None] = lambda _: None,
    *,
    suite: Suite | None = None,
    prices: Sequence[GivenPrice] = (),
) -> Progress:
    """Judge every finished sample afresh, by a `suite` with other expectations if one is given.

    The conversations stay as they were: no round is added or taken away. Costs change only for
    the models that `prices` covers.
    """
    progress, counting = Progress(0), threading.Lock()

    def judge_again(slot: Slot) -> None:
        try:
            sample = _rescored(store, slot, tasks[slot.task.id], executor, prices)
        except Unscorable as error:
            with counting:
                progress.unfinished[str(error)] += 1
            return
        with counting:
            progress.finished += 1
            progress.succeeded += sample.success

    def on_wait() -> None:
        watch(replace(progress, waiting=True))

    with Store(folder) as store, sole_writer(store.folder, on_wait):
        slots, present, seed = store.slots(), store.suite(), store.seed()
        require_known_models(prices, (slot.condition.model for slot in slots))
        suite = suite or present
        tasks = {task.id: task for task in suite.tasks}
        _require_same_requests(slots, tasks, suite)
        moved = [replace(slot, task=tasks[slot.task.id]) for slot in slots]
        finished = [slot for slot in slots if store.is_finished(slot)]
        progress.planned = len(finished)
        # The folder takes on the new suite only when all is done, so a kill hides no sample.
        store.plan(present, [*slots, *moved], seed)
        work_through(finished, judge_again, 2 * width, threading.Event(), lambda: watch(progress))
        store.plan(suite, moved, seed)
    return progress


def _rescored(
    store: Store, slot: Slot, task: Task, executor: Executor, prices: Sequence[GivenPrice]
) -> Sample:
    stored, keys = store.sample(slot), store.keys(slot)
    assert isinstance(stored, Sample)
    slot, price, steps = replace(slot, task=task), given_price(slot.condition, prices), list[Step]()
    for key, round in zip(keys, stored.rounds, strict=True):
        exchange = Exchange(key, round.sent, round.answer, round.latency)
        repriced = price and slot.condition.source == "model"
        cost = cost_of(round.answer, price) if repriced else round.cost
        steps.append(
            Step(exchange, cost, assess_on(executor, slot, round.answer, steps), round.feedback)
        )
    sample = build_sample(slot, steps, stored.failure)
    store.finish(slot, sample, keys)
    return sample


def _require_same_requests(slots: list[Slot], tasks: dict[str, Task], suite: Suite) -> None:
    for asked in dict.fromkeys(slot.task for slot in slots):
        if asked.id not in tasks or tasks[asked.id].request != asked.request:
            raise KinesicError(
                f"The answers to task {quote(asked.id)} are for {quote(asked.request)}, which is "
                f"not what {quote(suite.name)} asks under that id. Use `evals run` with the new "
                "suite: it asks only for what has changed."
            )
