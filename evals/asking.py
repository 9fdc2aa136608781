"""Getting each answer once: from the store if it is there, or else from the model, with retries."""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field, replace

from ..agents.models import Answer, Message, Model, ModelError, NoAnswer, Outage, Question
from ..motion import KinesicError
from .batching import Batches
from .method import Turn
from .plan import Plan
from .prices import cost_of, prompt_tokens
from .progress import Progress
from .records import Arrivals, Condition, Exchange, news_in
from .store import Store, digest
from .threads import Stopped

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
LONGEST_RETRY_AFTER = 900.0
"""A server that asks for more seconds than this is left for a later run."""
_TASKS_LOST_IN_A_ROW = 3


@dataclass
class _Health:
    """The state of one model's server, shared by all the threads that call it."""

    not_before: float = 0.0
    lost_tasks: set[str | None] = field(default_factory=set)
    given_up: str | None = None


class Asker:
    """Serves all of a run's threads. It asks nothing more once `stop` is set."""

    def __init__(
        self,
        plan: Plan,
        models: Mapping[Condition, Model],
        store: Store,
        batches: Batches,
        progress: Progress,
        stop: threading.Event,
    ) -> None:
        self._plan, self._models, self._store, self._batches = plan, models, store, batches
        self._progress, self._budget, self._stop = progress, progress.budget, stop
        self._health: dict[str, _Health] = defaultdict(_Health)
        self._lines = threading.Semaphore(plan.grid.concurrency)
        self._asking: set[str] = set()
        self._answered = threading.Condition()

    def ask(self, condition: Condition, question: Question) -> Turn:
        """Return the answer, which is then in the store. Raises `Awaited` or the model's error."""
        if condition.source != "model":
            exchange = self.look_up(condition, question)
            self._store.add_exchange(exchange)
            return Turn(exchange, 0.0 if condition.source == "library" else None)
        key = answer_key(condition, question)
        with self._alone(key):
            exchange = self._store.exchange(key) or self._buy(condition, question, key)
        return Turn(exchange, cost_of(exchange.answer, self._plan.prices[condition]))

    def look_up(self, condition: Condition, question: Question) -> Exchange:
        """Return the library's or a recording's current answer, not the stored one."""
        started = time.perf_counter()
        try:
            answer = self._models[condition].ask(question)
        except KinesicError as error:
            # A file that cannot be read or gestures that do not join fail one sample, not the run.
            raise NoAnswer(str(error)) from None
        latency = time.perf_counter() - started
        key = digest(answer_key(condition, question), answer.text)
        # The prompt played no part in this answer, so the transcript must not show it.
        sent = question.messages[-1] if question.round > 1 else Message("user", question.request)
        if condition.source == "recorded":
            return Exchange(key, (sent,), answer, None)
        return Exchange.dated(key, (sent,), answer, latency)

    def _buy(self, condition: Condition, question: Question, key: str) -> Exchange:
        self._batches.claim(condition, question, key)
        price, kind = self._plan.prices[condition], (condition.as_asked, question.round)
        limited = self._plan.grid.max_cost is not None
        least = price(prompt_tokens(question), 0) if price and limited else 0.0
        with self._lines, self._budget.allowance(kind, least):
            exchange = self._persist(condition, question, key)
            try:
                self._store.add_exchange(exchange)
            except BaseException:
                self._stop.set()  # Before the next in line pays for what cannot be kept.
                raise
            self._budget.charge(kind, cost_of(exchange.answer, price))
        return exchange

    def _persist(self, condition: Condition, question: Question, key: str) -> Exchange:
        """Ask until an answer comes. Its latency is the seconds that the last try took."""
        health, tries = self._health[condition.model], 0
        while True:
            self._await_turn(health)
            started = time.perf_counter()
            try:
                answer, arrivals = _ask(self._models[condition], question)
            except Outage as outage:
                self._heed(health, outage)
                tries += 1
                if tries > self._plan.grid.retries or outage.timed_out or health.given_up:
                    self._note_loss(health, question, outage)
                    raise
                self._progress.retries += 1
                if outage.retry_after is None:
                    wait = min(FIRST_WAIT * 2 ** (tries - 1), LONGEST_WAIT)
                    self._stop.wait(wait * random.uniform(0.5, 1.0))
            except NoAnswer:
                raise
            except ModelError:
                self._stop.set()  # Before the next in line tries the same bad key.
                raise
            else:
                health.lost_tasks.clear()
                latency = time.perf_counter() - started
                exchange = Exchange.dated(key, news_in(question), answer, latency)
                return replace(exchange, arrivals=arrivals)

    def _await_turn(self, health: _Health) -> None:
        while not self._stop.wait(max(health.not_before - time.monotonic(), 0.0)):
            if health.given_up:
                raise Outage(health.given_up)
            if time.monotonic() >= health.not_before:
                return
        raise Stopped

    def _heed(self, health: _Health, outage: Outage) -> None:
        if (wait := outage.retry_after or 0.0) > LONGEST_RETRY_AFTER:
            health.given_up = f"{outage} It asked for a wait of {wait / 60:.0f} minutes."
            raise Outage(health.given_up)
        health.not_before = max(health.not_before, time.monotonic() + wait)

    def _note_loss(self, health: _Health, question: Question, outage: Outage) -> None:
        """Record a failed task. Several, with no answer between, mean that the server is down."""
        health.lost_tasks.add(question.task)
        if len(health.lost_tasks) >= _TASKS_LOST_IN_A_ROW and self._plan.grid.retries:
            health.given_up = health.given_up or str(outage)

    @contextmanager
    def _alone(self, key: str) -> Iterator[None]:
        """Make a thread with the same question as another wait for that one's answer."""
        with self._answered:
            self._answered.wait_for(lambda: key not in self._asking)
            self._asking.add(key)
        try:
            yield
        finally:
            with self._answered:
                self._asking.remove(key)
                self._answered.notify_all()


def _ask(model: Model, question: Question) -> tuple[Answer, Arrivals | None]:
    if question.wants != "speech":
        return model.ask(question), None
    from .dialogue.timing import ask_timed

    return ask_timed(model, question)


def answer_key(condition: Condition, question: Question) -> str:
    """Return an answer's key: a hash of all that is sent, and of its task, repeat and round."""
    calls = [astuple(call) for message in question.messages for call in message.calls]
    return digest(
        [condition.model, condition.server],
        [condition.temperature, condition.reasoning_effort, condition.max_tokens],
        [(message.role, message.text) for message in question.messages],
        question.schema if condition.schema else None,
        [question.task, question.repeat, question.round],
        *([[vars(tool) for tool in question.tools], calls] if question.tools else []),
    )
