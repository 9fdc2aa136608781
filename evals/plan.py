"""From a grid to its samples. Whatever can be wrong is found here, before anything is paid for."""

import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from ..agents.attempt import Correction, write_question
from ..agents.models import Model, ModelError, Question, Settings, load_model
from ..agents.models.endpoints import find_endpoint
from ..agents.models.redaction import public_url, redact, spellings
from ..motion import KinesicError
from ..motion.disk import read_text, slug
from ..motion.library import Library
from ..prompts import VARIANTS, Prompt, render_prompt
from .grid import AXES, Grid
from .prices import Price, given_price, listed_price, require_known_models
from .records import Condition, Slot
from .store import digest
from .suites import Suite, Task, load_suite

MOST_SAMPLES, MOST_CONDITIONS = 1_000_000, 1000


@dataclass(frozen=True)
class Plan:
    grid: Grid
    folder: Path
    suite: Suite
    tasks: tuple[Task, ...]
    repeats: int
    conditions: tuple[Condition, ...]
    prompts: Mapping[tuple[str, str, str], Prompt]
    """By prompt, format and request. Rendered once, so a file may be edited during the run."""
    prices: Mapping[Condition, Price | None]

    @property
    def size(self) -> int:
        return len(self.conditions) * len(self.tasks) * self.repeats

    def slots_by_condition(self) -> Iterator[Slot]:
        for condition, task in product(self.conditions, self.tasks):
            yield from (Slot(condition, task, n) for n in range(1, self.repeats + 1))

    def slots(self) -> Iterator[Slot]:
        """Yield the samples in the order in which they are asked for.

        A task's conditions go together, so a run that stops early still has pairs to compare. The
        order is otherwise drawn from the seed, so a provider's slow hour favours no condition.
        """
        draw = random.Random(self.grid.seed)
        for repeat in range(1, self.repeats + 1):
            for task in draw.sample(self.tasks, len(self.tasks)):
                for condition in draw.sample(self.conditions, len(self.conditions)):
                    yield Slot(condition, task, repeat)

    def question(self, slot: Slot, round: int = 1, last: Correction | None = None) -> Question:
        """Return a round's question, which holds nothing of the task but its request and id."""
        condition, request = slot.condition, slot.task.request
        prompt = self.prompts[condition.prompt, condition.format, request]
        question = write_question(prompt, request, condition.format, round, last)
        return replace(question, task=slot.task.id, repeat=slot.repeat)

    def open_models(self) -> dict[Condition, Model]:
        """Return each condition's model, shared where the settings agree. None is asked yet."""
        library = Library(self.grid.gestures or None)
        setups = {c: (c.model, self._settings(c)) for c in self.conditions}
        models = {setup: load_model(*setup, library) for setup in dict.fromkeys(setups.values())}
        return {condition: models[setup] for condition, setup in setups.items()}

    def _settings(self, condition: Condition) -> Settings:
        return Settings(
            base_url=self.grid.base_url,
            temperature=condition.temperature,
            reasoning_effort=condition.reasoning_effort,
            max_tokens=condition.max_tokens,
            structured=condition.schema,
            timeout=self.grid.timeout,
            retries=0,
        )


def make_plan(grid: Grid) -> Plan:
    suite = load_suite(grid.suite)
    tasks, repeats = suite.tasks[: grid.limit], grid.repeats or suite.repeats
    if math.prod(len(getattr(grid, axis)) for axis in AXES) > MOST_CONDITIONS:
        raise KinesicError(
            f"That is over {MOST_CONDITIONS:,} conditions. Use fewer, or several runs."
        )
    conditions = tuple(dict.fromkeys(_conditions(grid)))
    if len(conditions) * len(tasks) * repeats > MOST_SAMPLES:
        raise KinesicError(f"That is over {MOST_SAMPLES:,} samples. Use fewer, or several runs.")
    prompts = {
        (prompt, format, task.request): render_prompt(task.request, format, prompt)
        for prompt, format, task in product(grid.prompt, grid.format, tasks)
    }
    require_known_models(grid.price, grid.model)
    prices = {c: given_price(c, grid.price) or listed_price(c, grid.base_url) for c in conditions}
    for condition, price in prices.items():
        if grid.max_cost is not None and condition.source == "model" and price is None:
            raise KinesicError(
                f"The price of {condition.model} is unknown, so --max-cost could not be kept to. "
                f"Give --price {condition.model}=IN,OUT, in US dollars for a million tokens."
            )
    own_folder = Path("eval-runs", slug(suite.name) or "suite")
    folder = Path(grid.out) if grid.out else own_folder
    return Plan(grid, folder, suite, tasks, repeats, conditions, prompts, prices)


def _conditions(grid: Grid) -> Iterator[Condition]:
    for model, format, prompt, rounds in product(grid.model, grid.format, grid.prompt, grid.rounds):
        condition = Condition(model, format, prompt, rounds)
        if condition.source == "model":
            server, wording = _server(model, grid.base_url), _wording(prompt, format)
            condition = replace(
                condition, max_tokens=grid.max_tokens, server=server, wording=wording
            )
        for temperature, effort, schema in product(
            grid.temperature, grid.reasoning_effort, grid.schema
        ):
            yield replace(
                condition, temperature=temperature, reasoning_effort=effort, schema=schema
            )


def _wording(prompt: str, format: str) -> str:
    question = write_question(render_prompt("REQUEST", format, prompt), "", format)
    # A template may have text for some requests only, which one rendering would not show.
    source = [] if prompt in VARIANTS else read_text(prompt).splitlines()
    return digest([message.text for message in question.messages], question.schema, source)


def _server(model: str, base_url: str | None) -> str | None:
    try:
        endpoint = find_endpoint(model, base_url)
    except ModelError:
        return None  # Opening the model says what is wrong; a dry run can do without a key.
    keys = spellings([endpoint.key or ""])
    return endpoint.url and redact(public_url(endpoint.url).rstrip("/"), keys)
