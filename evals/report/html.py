"""The report's page."""

from concurrent.futures import Executor
from pathlib import Path

from ...viewer.web import page
from ..measures import MEASURES, RANGE_ERROR
from ..results import verdict_on
from ..statistics import wording
from .chart import Axis
from .digest import Digest
from .gallery import gallery
from .plots import qq_plots, success_against

_ASSETS = Path(__file__).parent / "assets"


def as_html(digest: Digest, executor: Executor | None) -> str:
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
    data, errors = gallery(digest, executor), digest.analyses[RANGE_ERROR.name]
    body = environment.get_template("report.jinja").render(
        **vars(digest),
        measures=MEASURES,
        verdict_on=verdict_on,
        axis=Axis.covering,
        gallery=data,
        qq=qq_plots(errors) if errors.groups else None,
        trade_offs={
            "cost": success_against(digest.rows, "cost", "Success against cost", "${:g}".format),
            "latency": success_against(
                digest.rows, "latency", "Success against latency", "{:g} s".format
            ),
        },
    )
    title = f"kinesic: {digest.results.scope()}"
    return page(title, body, _ASSETS / "report.js", data=data, styles=[_ASSETS / "report.css"])
