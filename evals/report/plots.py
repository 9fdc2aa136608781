"""The report's plots."""

from collections import defaultdict

import numpy as np
from markupsafe import Markup

from ..statistics import Analysis, Group
from ..statistics.classical import normal_quantiles
from ..statistics.wording import Show, p_value, percent
from .chart import ACCENT, FAINT, INK, Axis, Chart, svg, tag
from .ranking import Row
from .trend import Step

_PANEL_WIDTH, _PANEL_HEIGHT, _PANELS_ACROSS = 340, 240, 3
_MOST_POINTS, _MOST_TICKS = 200, 8


def qq_plots(analysis: Analysis) -> Markup:
    """Return the `qq_panels` as one picture."""
    panels, pitch = [], _PANEL_HEIGHT + 12
    for place, chart in enumerate(qq_panels(analysis)):
        row, column = divmod(place, _PANELS_ACROSS)
        panels.append(chart.svg(x=column * _PANEL_WIDTH, y=row * pitch))
    width = _PANEL_WIDTH * min(len(panels), _PANELS_ACROSS)
    return svg(panels, width, -(-len(panels) // _PANELS_ACROSS) * pitch, "Q-Q plots")


def qq_panels(analysis: Analysis) -> list[Chart]:
    """Return each group's values against a normal distribution's, on one scale."""
    every = analysis.table.values
    y = Axis.covering(float(np.nanmin(every)), float(np.nanmax(every)))
    panels = []
    for group in analysis.groups:
        values, expected = np.sort(analysis.table.column(group.name)), normal_quantiles(group.tasks)
        test = analysis.shapiro_wilk[group.name]
        note = f"W = {test.statistic:.3f}, p = {p_value(test.p)}" if test else "no test"
        reach = max(np.ceil(expected[-1]), 2.0)
        x = Axis(tuple(np.arange(-reach, reach + 1)), f"normal quantile · {note}")
        chart = Chart(group.name, x, y, _PANEL_WIDTH, _PANEL_HEIGHT)
        # Normal values would lie along this line, which is cut where it leaves the panel.
        spread = float(values.std())
        ends = np.clip(group.mean + spread * np.array([-reach, reach]), y.ticks[0], y.ticks[-1])
        across = (ends - group.mean) / spread if spread else (-reach, reach)
        chart.line((across[0], ends[0]), (across[1], ends[1]), FAINT)
        for n in np.unique(np.linspace(0, group.tasks - 1, _MOST_POINTS).round().astype(int)):
            chart.dot(expected.item(n), values.item(n), 2.5)
        panels.append(chart)
    return panels


def success_against(rows: list[Row], use: str, title: str, show: Show) -> Markup | None:
    """Plot the conditions whose `use` is known, each with its interval and its rank."""
    known = [
        (rank, row, row.success, amount)
        for rank, row in enumerate(rows, start=1)
        if row.success and (amount := row.means[use]) is not None
    ]
    if not known:
        return None
    x = Axis.covering(0, 1.1 * max(amount for *_, amount in known), f"mean {use} of a sample", show)
    chart = Chart(title, x, Axis.covering(0, 1, show=percent), _PANEL_WIDTH, _PANEL_HEIGHT)
    ranks = defaultdict(list)
    for rank, row, success, amount in known:
        tip = f"{row.entry.name}: {percent(success.mean)}, {row.shown(use)}"
        _mark(chart, amount, success, tip)
        # Points that nearly coincide share one label.
        place = chart.at(amount, success.mean)
        near = (p for p in ranks if abs(p[0] - place[0]) < 20 and abs(p[1] - place[1]) < 12)
        ranks[next(near, place)].append(str(rank))
    for (left, top), own in ranks.items():
        label = tag("text", ",".join(own), x=left + 8, y=top - 5, fill=INK, font_weight=600)
        chart.parts.append(label)
    return chart.svg()


def trend_plot(steps: list[Step]) -> Markup:
    """Plot success from run to run. No line joins two that cannot be compared."""
    stride = -(-len(steps) // _MOST_TICKS)
    x = Axis(tuple(range(1, len(steps) + stride, stride)), "run")
    chart = Chart("Success", x, Axis.covering(0, 1, show=percent), _PANEL_WIDTH, _PANEL_HEIGHT)
    before = None
    for place, step in enumerate(steps, start=1):
        if success := step.row.success:
            if before and step.change:
                chart.line(before, (place, success.mean), FAINT)
            _mark(chart, place, success, f"{step.row.entry.name}: {percent(success.mean)}")
            before = place, success.mean
    return chart.svg()


def _mark(chart: Chart, x: float, success: Group, tip: str) -> None:
    """Draw a success rate as a dot on its interval."""
    if success.interval:
        chart.line((x, success.interval.low), (x, success.interval.high), ACCENT)
    chart.dot(x, success.mean, 5, tip)
