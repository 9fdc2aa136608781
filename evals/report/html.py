"""The report's page."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ...viewer.web import page
from ..measures import MEASURES, RANGE_ERROR
from ..results import verdict_on
from ..statistics import wording
from .chart import Axis, tag
from .digest import Digest
from .plots import qq_plots, success_against

_ASSETS = Path(__file__).parent / "assets"


def as_html(digest: Digest, gallery: dict[str, Any]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        name: getattr(wording, name) for name in ("counted", "p_value", "percent", "series", "span")
    }
    errors = digest.analyses[RANGE_ERROR.name]
    body = environment.get_template("report.jinja").render(
        **vars(digest),
        measures=MEASURES,
        verdict_on=verdict_on,
        marked=partial(_marked, [entry.name for entry in digest.results.entries]),
        axis=Axis.covering,
        gallery=gallery,
        qq=qq_plots(errors) if errors.groups else None,
        trade_offs={
            "cost": success_against(digest.rows, "cost", "Success against cost", "${:g}".format),
            "latency": success_against(
                digest.rows, "latency", "Success against latency", "{:g} s".format
            ),
        },
    )
    title = f"kinesic: {digest.results.scope()}"
    return page(title, body, _ASSETS / "report.js", data=gallery, styles=[_ASSETS / "report.css"])


def _marked(names: list[str], sentence: str) -> Markup:
    """Set off conditions' names, whose words would otherwise run into the sentence's own."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    parts = re.split(rf"(?<!\S)({choices})(?![^\s,.])", sentence)
    return Markup().join(tag("span", part) if n % 2 else part for n, part in enumerate(parts))
