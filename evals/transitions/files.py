"""The experiment's files: two CSVs for each movement, and four charts."""

import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...motion.arrays import Floats
from ...motion.blending import METHODS
from ...motion.disk import write_whole
from ..report.chart import ACCENT, FAINT, INK, LINE, Axis, svg, tag
from .experiment import COLUMNS, MARGIN, Gap
from .results import MEASURES, Trial, by_column, by_movement

_COLOURS = ("#a9abb0", "#d9923b", ACCENT, "#8a5fa8")
_WIDTH, _LEFT, _RIGHT, _TOP, _BAR = 720, 210, 24, 76, 6
_LONGEST_LABEL = 30


def write_tables(folder: Path, number: int, name: str, measured: dict[Gap, Floats]) -> None:
    """Write a movement's errors: a row for each method, gap and frame, and a column a bone."""
    stem = "-".join([f"{number:02}", *re.findall(r"\w+", name[:50].lower())])
    for index, measure in enumerate(MEASURES):
        sheet = io.StringIO()
        sheet.write(",".join(["method", "gap_start", "gap_frames", "frame", *COLUMNS]) + "\n")
        for gap, errors in measured.items():
            for method, values in zip(METHODS, errors[index], strict=True):
                frames = gap.start - MARGIN + np.arange(len(values))
                layout = f"{method},{gap.start},{gap.frames},%d" + ",%.3f" * len(COLUMNS)
                np.savetxt(sheet, np.column_stack([frames, values]), layout)
        write_whole(folder / f"{stem}.{measure}s.csv", sheet.getvalue())


def write_charts(folder: Path, trials: Sequence[Trial]) -> None:
    bones = dict(zip(COLUMNS, np.moveaxis(by_column(trials), -1, 0), strict=True))
    for kind, means in (("bone", bones), ("movement", by_movement(trials))):
        for index, (measure, unit) in enumerate(MEASURES.items()):
            title = f"Mean {measure} error by {kind}, {unit}"
            chart = _bars(title, {name: values[index] for name, values in means.items()})
            write_whole(folder / f"{measure}-by-{kind}.svg", chart)


def _bars(title: str, groups: dict[str, Floats]) -> str:
    """Return a row for each group, with a bar for each method."""
    axis = Axis.covering(0, max(1e-3, *(float(values.max()) for values in groups.values())))
    across, pitch = _WIDTH - _LEFT - _RIGHT, _BAR * (len(METHODS) + 1)
    bottom = _TOP + pitch * len(groups)
    parts = [
        tag("rect", width="100%", height="100%", fill="white"),
        tag("text", title, x=_LEFT, y=20, fill=INK, font_weight=600),
    ]
    for place, method in enumerate(METHODS):
        x = _LEFT + 110 * place
        parts.append(tag("rect", x=x, y=33, width=10, height=10, fill=_COLOURS[place]))
        parts.append(tag("text", method, x=x + 15, y=42, fill=INK))
    for tick in axis.ticks:
        x = _LEFT + across * axis.share(tick)
        parts.append(tag("line", x1=x, y1=_TOP - 4, x2=x, y2=bottom, stroke=LINE))
        parts.append(
            tag("text", axis.show(tick), x=x, y=_TOP - 9, fill=FAINT, text_anchor="middle")
        )
    for row, (name, values) in enumerate(groups.items()):
        top = _TOP + pitch * row
        label = name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
        parts.append(tag("text", label, x=_LEFT - 8, y=top + 13, fill=INK, text_anchor="end"))
        for place, (method, value) in enumerate(zip(METHODS, values.tolist(), strict=True)):
            tip = tag("title", f"{name}, {method}: {value:.2f}")
            box = {"y": top + _BAR * place, "width": across * axis.share(value), "height": _BAR - 1}
            parts.append(tag("rect", tip, x=_LEFT, fill=_COLOURS[place], **box))
    return svg(parts, _WIDTH, bottom + 12, title)
