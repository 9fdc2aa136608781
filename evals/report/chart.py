"""A small SVG chart: two axes with round ticks, and marks placed in the data's own units."""

import math
from dataclasses import dataclass
from typing import Self

from markupsafe import Markup

from ..statistics.wording import Show, number, printable

# The fallbacks serve a file of its own, which lacks the page's colours.
ACCENT, LINE = "var(--accent, #1f7386)", "var(--line, #e0ded7)"
FAINT, INK = "var(--faint, #66686f)", "var(--ink, #22242a)"

_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 24, 32, 44


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    title: str = ""
    show: Show = number

    @classmethod
    def covering(cls, low: float, high: float, title: str = "", show: Show = number) -> Self:
        """Return an axis from one round number to another, in about five steps."""
        rough = max(high - low, 1e-9 * abs(high)) / 5 or 0.2
        power = 10 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.999)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(tuple(n * step for n in range(first, last + 1)), title, show)

    def share(self, value: float) -> float:
        """Return how far along the axis a value lies, within 0..1."""
        low, high = self.ticks[0], self.ticks[-1]
        return min(max((value - low) / (high - low), 0.0), 1.0)


def tag(name: str, content: str = "", **attributes: object) -> Markup:
    """Return an element. Plain strings are escaped, and `font_size` becomes `font-size`."""
    pairs = Markup().join(
        Markup(' {}="{}"').format(key.replace("_", "-"), round(v, 1) if isinstance(v, float) else v)
        for key, v in attributes.items()
    )
    content = content if isinstance(content, Markup) else printable(content)
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, content)


def svg(parts: list[Markup], width: int, height: int, label: str, **attributes: object) -> Markup:
    return tag(
        "svg",
        Markup().join(parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=printable(label),
        font_family="system-ui, sans-serif",
        font_size=12,
        **attributes,
    )


class Chart:
    def __init__(self, title: str, x: Axis, y: Axis, width: int, height: int) -> None:
        self.title, self.x, self.y, self.width, self.height = title, x, y, width, height
        most = (width - _LEFT) // 8
        heading = title if len(title) <= most else f"…{title[1 - most :]}"
        self.parts = [tag("text", heading, x=_LEFT, y=16, fill=INK, font_weight=600)]
        for tick in y.ticks:
            self.line((x.ticks[0], tick), (x.ticks[-1], tick), LINE)
            self._note(y.show(tick), _LEFT - 8, self.at(0, tick)[1] + 4, "end")
        for tick in x.ticks:
            self._note(x.show(tick), self.at(tick, 0)[0], height - _BOTTOM + 22, "middle")
        self._note(x.title, (_LEFT + width - _RIGHT) / 2, height - 5, "middle")

    def at(self, x: float, y: float) -> tuple[float, float]:
        """Return a point's place in pixels."""
        across, down = self.width - _LEFT - _RIGHT, self.height - _TOP - _BOTTOM
        return _LEFT + across * self.x.share(x), _TOP + down * (1 - self.y.share(y))

    def line(self, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
        (x1, y1), (x2, y2) = self.at(*start), self.at(*end)
        self.parts.append(tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour))

    def dot(self, x: float, y: float, radius: float, tip: str = "") -> None:
        cx, cy = self.at(x, y)
        content = tag("title", tip) if tip else ""
        self.parts.append(tag("circle", content, cx=cx, cy=cy, r=radius, fill=ACCENT))

    def svg(self, **attributes: object) -> Markup:
        return svg(self.parts, self.width, self.height, self.title, **attributes)

    def _note(self, text: str, x: float, y: float, anchor: str) -> None:
        self.parts.append(tag("text", text, x=x, y=y, fill=FAINT, text_anchor=anchor))
