"""The ranking's rows, which the terminal, the page and the JSON all show."""

from dataclasses import dataclass
from typing import Any

from ..measures import DIALOGUE_MEASURES, MEASURES
from ..results import Entry, Results
from ..statistics import Analysis, Group
from ..statistics.wording import dollars, seconds


@dataclass(frozen=True)
class Row:
    entry: Entry
    success: Group | None
    """None if no sample is finished."""
    means: dict[str, float | None]
    """Each measure's mean over tasks, and then what a sample takes. None is unknown."""

    def to_json(self) -> dict[str, Any]:
        entry = self.entry
        return (
            {"condition": entry.name, "source": entry.condition.source}
            | vars(entry.condition)
            | {"samples": len(entry.samples), "missing": entry.missing, "means": self.means}
            | {"provenance": vars(entry.provenance)}
        )

    def shown(self, name: str) -> str:
        value = self.means[name]
        if measure := MEASURES.get(name) or DIALOGUE_MEASURES.get(name):
            return "-" if value is None else measure.show(value)
        if name == "cost_of_success" and self.means["success"] == 0:
            return "no success"
        return "unknown" if value is None else _USES[name](value)


_USES = {
    "rounds": "{:.1f}".format,
    "input_tokens": "{:,.0f}".format,
    "output_tokens": "{:,.0f}".format,
    "cost": dollars,
    "cost_of_success": dollars,
    "latency": seconds,
}


def ranking(results: Results, success: Analysis) -> list[Row]:
    tables = {name: results.table(measure) for name, measure in results.measures.items()}
    rows = []
    for entry in results.ranked(success):
        columns = {name: table.column(entry.name) for name, table in tables.items()}
        means = {name: float(c.mean()) if len(c) else None for name, c in columns.items()}
        rounds = [len(sample.rounds) for sample in entry.samples]
        means["rounds"] = sum(rounds) / len(rounds) if rounds else None
        means |= {n: entry.mean(n) for n in ("input_tokens", "output_tokens", "cost", "latency")}
        cost, rate = means["cost"], means["success"]
        means["cost_of_success"] = cost / rate if rate and cost is not None else None
        rows.append(Row(entry, success.group(entry.name), means))
    return rows
