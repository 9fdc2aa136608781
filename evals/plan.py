"""From a grid to its samples. Whatever can be wrong is found here, before anything is paid for."""

import math
import os
import random
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from ..agents.attempt import write_question
from ..agents.models import Model, ModelError, Question, Settings, load_model
from ..agents.models.endpoints import find_endpoint, provider_of
from ..agents.models.redaction import public_url, redact, spellings
from ..motion import KinesicError
from ..motion.disk import read_text, slug
from ..motion.library import Library
from ..prompts import VARIANTS, Prompt, render_prompt
from . import tool_use
from .grid import AXES, Grid
from .methods import method_of
from .prices import Price, given_price, listed_price, require_known_models
from .records import DIALOGUE, Condition, Slot
from .staging import read_rig
from .store import digest
from .suites import Suite, Task, load_suite
from .toolbox import tool_specs

MOST_SAMPLES, MOST_CONDITIONS = 1_000_000, 1000
WITH_TOOLS = "tools"
"""What stands for the prompt of a condition with tools, and names a recording's folder."""


@dataclass(frozen=True)
class Plan:
    grid: Grid
    folder: Path
    suite: Suite
    tasks: tuple[Task, ...]
    repeats: int
    conditions: tuple[Condition, ...]
    prompts: Mapping[tuple[str, str, Task], Prompt]
    """By prompt, format and task. Rendered once, so a file may be edited during the run."""
    prices: Mapping[Condition, Price | None]
    rigs: Mapping[str | None, str]
    """By the character's file."""

    @property
    def size(self) -> int:
        return len(self.conditions) * len(self.tasks) * self.repeats

    def slots_by_condition(self) -> Iterator[Slot]:
        for condition, task in product(self.conditions, self.tasks):
            yield from (self._slot(condition, task, n) for n in range(1, self.repeats + 1))

    def slots(self) -> Iterator[Slot]:
        """Yield the samples in the order in which they are asked for.

        A task's conditions go together, so a run that stops early still has pairs to compare. The
        order is otherwise drawn from the seed, so a provider's slow hour favours no condition.
        """
        draw = random.Random(self.grid.seed)
        for repeat in range(1, self.repeats + 1):
            for task in draw.sample(self.tasks, len(self.tasks)):
                for condition in draw.sample(self.conditions, len(self.conditions)):
                    yield self._slot(condition, task, repeat)

    def prompt(self, slot: Slot) -> Prompt:
        condition, request = slot.condition, slot.task.request
        if condition.tools:
            return tool_use.prompt_for(condition, request)
        return self.prompts[condition.prompt, condition.format, slot.task]

    def opening(self, slot: Slot) -> Question:
        return method_of(slot).opening(slot, self.prompt(slot))

    def open_models(self) -> dict[Condition, Model]:
        """Return each condition's model, shared where the settings agree. None is asked yet."""
        library = Library(self.grid.gestures or None)
        setups = {c: (self._name(c), self._settings(c)) for c in self.conditions}
        models = {setup: load_model(*setup, library) for setup in dict.fromkeys(setups.values())}
        return {condition: models[setup] for condition, setup in setups.items()}

    def rewordings(self, stored: Iterable[Condition]) -> list[str]:
        """Return a note for each condition that is asked anew because its prompt has changed."""
        stored = {condition.as_asked for condition in stored}
        unworded = {replace(condition, wording="") for condition in stored}
        return [
            f"The prompt {c.prompt}{f' or the schema of {c.format}' * (c.format != DIALOGUE)} has "
            f"changed since {c.model} answered, so it is asked anew, as another condition. "
            "`evals rescore` asks nothing."
            for c in dict.fromkeys(condition.as_asked for condition in self.conditions)
            if c not in stored and replace(c, wording="") in unworded
        ]

    def _slot(self, condition: Condition, task: Task, repeat: int) -> Slot:
        return Slot(condition, task, repeat, self.rigs.get(condition.character))

    def _name(self, condition: Condition) -> str:
        """Return the model to load. A recording may keep the clips made with tools apart."""
        if not (condition.tools and condition.source == "recorded"):
            return condition.model
        apart = f"{condition.model}/{WITH_TOOLS}"
        if os.path.isdir(os.path.expanduser(apart.removeprefix("recorded:"))):  # noqa: PTH111, PTH112
            return apart
        if 0 in self.grid.tools:
            raise ModelError(
                f"The same files cannot stand for {condition.model} both with tools and without. "
                f"Put the clips that were made with tools in its folder {WITH_TOOLS}."
            )
        return condition.model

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


def make_plan(grid: Grid, stated: Collection[str] = ()) -> Plan:
    """Return a grid's plan. `stated` names the fields that were given, even as their defaults."""
    suite = load_suite(grid.suite)
    if suite.is_dialogue:
        from .dialogue.conditions import dialogue_grid

        grid = dialogue_grid(grid, stated)
    tasks, repeats = suite.tasks[: grid.limit], grid.repeats or suite.repeats
    if math.prod(len(getattr(grid, axis)) for axis in AXES) > MOST_CONDITIONS:
        raise KinesicError(
            f"That is over {MOST_CONDITIONS:,} conditions. Use fewer, or several runs."
        )
    rigs: dict[str | None, str] = {path: read_rig(path) for path in grid.character if path}
    conditions = tuple(dict.fromkeys(_conditions(grid, rigs)))
    if any(grid.tools) and not any(condition.tools for condition in conditions):
        raise KinesicError("offline cannot use tools. Name a language model, or leave --tools out.")
    if grid.batch:
        _require_batch_routes(grid, conditions)
    if len(conditions) * len(tasks) * repeats > MOST_SAMPLES:
        raise KinesicError(f"That is over {MOST_SAMPLES:,} samples. Use fewer, or several runs.")
    prompts = {
        (prompt, format, task): _render(task, format, prompt)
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
    return Plan(grid, folder, suite, tasks, repeats, conditions, prompts, prices, rigs)


def _conditions(grid: Grid, rigs: Mapping[str | None, str]) -> Iterator[Condition]:
    server, wording = cache(_server), cache(_wording)
    for values in product(*(getattr(grid, axis) for axis in AXES)):
        condition = Condition(**dict(zip(AXES, values, strict=True)))
        if condition.source == "library":
            condition = replace(condition, tools=0)
        if condition.tools:
            condition = replace(condition, prompt=WITH_TOOLS, rounds=0, schema=False)
        if condition.character:
            condition = replace(condition, character_digest=digest(rigs[condition.character]))
        if condition.source == "model":
            condition = replace(
                condition,
                max_tokens=grid.max_tokens,
                server=server(condition.model, grid.base_url),
                wording=_tools_wording(condition)
                if condition.tools
                else wording(condition.prompt, condition.format),
            )
        yield condition


def _require_batch_routes(grid: Grid, conditions: Iterable[Condition]) -> None:
    live = dict.fromkeys(c.model for c in conditions if c.source == "model")
    providers = {model: provider_of(model, grid.base_url) for model in live}
    for model in live or grid.model:
        if providers.get(model) not in ("openai", "anthropic"):
            gateway = f", or write openai:{model} if its server has OpenAI's"
            raise KinesicError(
                f"{model} has no batch route: only OpenAI's and Anthropic's models do. Leave "
                f"--batch out{gateway if providers.get(model) == 'server' else ''}."
            )
        if providers[model] == "openai" and grid.max_cost is not None and not grid.max_tokens:
            raise KinesicError(
                "A batch is paid for before its answers are seen, so --max-cost can be kept to "
                f"only if their length is bounded. Give --max-tokens for {model}."
            )


def _tools_wording(condition: Condition) -> str:
    return digest(tool_use.prompt_for(condition, "").system, [vars(t) for t in tool_specs()])


def _render(task: Task, format: str, prompt: str) -> Prompt:
    if not task.situation:
        return render_prompt(task.request, format, prompt)
    from .dialogue.replay import prompt_for

    return prompt_for(task, prompt)


def _wording(prompt: str, format: str) -> str:
    if format == DIALOGUE:
        from .dialogue.conditions import wording

        return wording(prompt)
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
