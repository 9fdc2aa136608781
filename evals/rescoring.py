"""Scoring a run's stored answers again, with no model."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..motion.errors import KinesicError, quote
from .database import NoRun
from .judge import VERSION
from .lock import sole_writer
from .method import Bench, Turn, Unscorable
from .methods import method_of
from .origins import built_in_successor, note_origin
from .prices import GivenPrice, cost_of, given_price, require_known_models
from .progress import Progress
from .records import Sample, Slot
from .statistics.wording import counted
from .store import Store, task_key
from .suites import Suite, Task
from .threads import work_through


def rescore(
    folder: Path,
    executor: Executor,
    width: int,
    watch: Callable[[Progress], None],
    *,
    suite: Suite | None,
    prices: Sequence[GivenPrice],
) -> Progress:
    """Judge every finished sample afresh, by a `suite` with other expectations if one is given.

    Without one, a run of a built-in suite takes up that suite's present expectations. The
    conversations stay as they were. Costs change only for the models that `prices` covers.
    """
    progress = Progress(0)

    def on_wait() -> None:
        watch(replace(progress, waiting=True))

    with Store(folder) as store, sole_writer(store.folder, on_wait):
        slots, present, seed = store.slots(), store.suite(), store.seed()
        require_known_models(prices, (slot.condition.model for slot in slots))
        successor = None if suite else built_in_successor(store)
        suite = suite or successor or present
        moves = _moves(slots, suite)
        if stray := next((slot.task for slot in slots if slot not in moves), None):
            raise KinesicError(
                f"The answers to task {quote(stray.id)} are for {quote(stray.request)}, which is "
                f"not what {quote(suite.name)} asks under that id. Use `evals run` with the new "
                "suite: it asks only for what has changed."
            )
        finished = {slot: moved for slot, moved in moves.items() if store.is_finished(slot)}
        progress.planned = len(finished)
        rescorer = Rescorer(
            Bench(store, executor), width, progress, lambda: watch(progress), prices
        )
        # The folder takes on the new suite only when all is done, so a kill hides no sample.
        store.plan(present, [*slots, *moves.values()], seed)
        progress.notes.append(rescorer.judge(finished, counts=True).account(suite))
        note_origin(store, suite, built_in=successor is not None)
        store.plan(suite, moves.values(), seed)
    watch(progress)
    return progress


@dataclass(frozen=True)
class Change:
    """What scoring a sample again did to it."""

    judge: int
    """The version that scored it before."""
    task: Task | None
    """Its task, if that now expects something else."""
    succeeded: bool
    succeeds: bool


class Changes(list[Change]):
    def account(self, suite: Suite) -> str:
        """Return in words what was done, and what came of it."""
        judges = " and ".join(map(str, sorted({change.judge for change in self} - {VERSION})))
        tasks = {change.task for change in self if change.task}
        expectations = "the same expectations as before"
        if tasks:
            changed = counted(len(tasks), "task")
            expectations = f"the present expectations of {quote(suite.name)} (new for {changed})"
        return (
            f"Scored {counted(len(self), 'stored sample')} again, asking no model: by judge "
            f"{VERSION}{f' in place of judge {judges}' if judges else ''}, and by {expectations}. "
            f"Successes: {sum(change.succeeded for change in self)} before, "
            f"{sum(change.succeeds for change in self)} now."
        )


@dataclass(frozen=True)
class Rescorer:
    bench: Bench
    width: int
    progress: Progress
    on_tick: Callable[[], None]
    prices: Sequence[GivenPrice] = ()

    def take_on(self, suite: Suite, slots: Iterable[Slot], seed: int) -> None:
        """Plan a run's slots, and rescore what another judge or other expectations scored.

        That goes for all the folder's conditions, so that they can be compared.
        """
        store, changes = self.bench.store, Changes()
        with suppress(NoRun):
            if (present := store.suite()).tasks != suite.tasks:
                moves = _moves(store.slots(), suite)
                done = store.is_finished
                if due := {old: new for old, new in moves.items() if done(old) and not done(new)}:
                    store.plan(present, moves.values(), seed)
                    changes += self.judge(due)
        note_origin(store, suite)
        store.plan(suite, slots, seed)
        changes += self.judge({slot: slot for slot in store.judged_otherwise(VERSION)})
        if changes:
            self.progress.notes.append(changes.account(suite))

    def judge(self, moves: dict[Slot, Slot], *, counts: bool = False) -> Changes:
        """Score each finished slot's answers again, and store the sample at the slot it moves to.

        With `counts`, each is counted in the progress that is shown.
        """
        changes, progress, counting = Changes(), self.progress, threading.Lock()

        def judge_again(slot: Slot) -> None:
            try:
                change = self._rescore(slot, moves[slot])
            except Unscorable as error:
                with counting:
                    progress.unfinished[str(error)] += 1
                return
            with counting:
                changes.append(change)
                progress.finished += counts
                progress.succeeded += counts and change.succeeds

        work_through(moves, judge_again, 2 * self.width, threading.Event(), self.on_tick)
        return changes

    def _rescore(self, old: Slot, new: Slot) -> Change:
        store, condition = self.bench.store, old.condition
        stored = store.sample(old)
        assert isinstance(stored, Sample)
        price = given_price(condition, self.prices) if condition.source == "model" else None
        turns = [
            Turn(
                round.exchange(key),
                cost_of(round.answer, price) if price else round.cost,
            )
            for key, round in zip(store.keys(old), stored.rounds, strict=True)
        ]
        outcome = method_of(new).rescore(new, stored, turns, self.bench)
        store.finish(new, outcome.sample, outcome.keys)
        task = new.task if task_key(new.task) != task_key(old.task) else None
        return Change(stored.judge, task, stored.success, outcome.sample.success)


def _moves(slots: Iterable[Slot], suite: Suite) -> dict[Slot, Slot]:
    """Return each slot's place under a suite that makes the same request under the same id."""
    tasks = {task.asked: task for task in suite.tasks}
    return {
        slot: replace(slot, task=task) for slot in slots if (task := tasks.get(slot.task.asked))
    }
