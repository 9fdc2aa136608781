"""The ranking and the verdict as text."""

from ..measures import SUCCESS
from ..results import Results, verdict_on
from ..statistics.wording import columns, percent, printable, span
from .ranking import ranking

_HEADINGS = {"intent_met": "intent", "cost": "cost each"}


def summary(results: Results) -> str:
    """Return what was run, the ranking, what must be said beside it, and the verdict."""
    success = results.analyse(SUCCESS)
    names = [*list(results.measures)[1:], "cost", "latency"]
    headings = (_HEADINGS.get(name, name.replace("_", " ")) for name in names)
    rows = [
        (
            row.entry.name,
            row.shown("success"),
            span(row.success and row.success.interval, percent),
            *map(row.shown, names),
        )
        for row in ranking(results, success)
    ]
    table = columns([("condition", "success", "95% interval", *headings), *rows])
    remarks = map(printable, [*results.caveats(), verdict_on(success, SUCCESS)])
    return "\n".join([printable(results.scope()), "", table, "", *remarks])
