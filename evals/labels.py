"""The names by which tables and verdicts tell conditions apart."""

from collections import Counter
from collections.abc import Sequence

from .records import Condition


def labels(conditions: Sequence[Condition]) -> dict[Condition, str]:
    """Name each condition by its model and format, and whatever else tells it from the rest."""
    parts = {condition: _name_parts(condition) for condition in conditions}
    varying = [len(set(column) - {None}) > 1 for column in zip(*parts.values(), strict=True)]
    telling = {
        condition: [part for n, part in enumerate(own) if part and (n < 2 or varying[n])]
        for condition, own in parts.items()
    }
    names = {condition: " ".join(own + _aids(condition)) for condition, own in telling.items()}
    times = Counter(names.values())
    return {
        condition: f"{name} #{_mark(condition)}" if times[name] > 1 else name
        for condition, name in names.items()
    }


def _mark(condition: Condition) -> str:
    return condition.wording[:6] + condition.character_digest[:6]


def _name_parts(condition: Condition) -> tuple[str | None, ...]:
    """Return each part of a name, with None for those that tools take the place of."""
    settings = {
        "rounds": condition.rounds,
        "temperature": condition.temperature,
        "effort": condition.reasoning_effort,
        "schema": "on" if condition.schema else "off",
        "max-tokens": condition.max_tokens,
        "server": condition.server,
    }
    parts = {"prompt": condition.prompt}
    parts |= {name: "" if value is None else f"{name}={value}" for name, value in settings.items()}
    moot = ("prompt", "rounds", "schema") if condition.tools else ()
    offline = "offline (scripted)" if condition.is_scripted else "offline (fixed library)"
    return (
        offline if condition.source == "library" else condition.model,
        condition.format,
        *(None if name in moot else part for name, part in parts.items()),
    )


def _aids(condition: Condition) -> list[str]:
    """Return what a name always says, since a score means something else with it."""
    tools = condition.tools if condition.source == "model" else "as-recorded"
    parts = {
        f"tools={tools}": condition.tools,
        "repaired": condition.repair,
        "polished": condition.polish,
        f"character={condition.character}": condition.character,
    }
    return [part for part, holds in parts.items() if holds]
