"""The rating page and its routes. They never reveal which condition made a clip."""

import json
import secrets
from pathlib import Path
from typing import Any, get_args

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ...hosting.limits import TooLarge, read_bytes
from ...motion import KinesicError
from ...motion.disk import require_writable
from ...viewer.web import pack_mannequin, page
from ..playback import packed
from ..results import Results
from .choices import FILE_NAME, Choice, Side, store_choice
from .credit import all_choices, clip_name
from .pairing import matchups, next_matchup, rated

_ASSETS = Path(__file__).parent / "assets"


def rating_app(results: Results, rater: str, *, locked: bool) -> Starlette:
    """Return the app, which keeps a rater's choices in the first run's folder.

    If the server is `locked` by a token, the page asks for that first.
    """
    every, folder = matchups(results, rater), results.runs[0].folder
    if not every:
        raise KinesicError(
            "There is nothing to rate: no task has different valid clips from two conditions. "
            "Run a second model, format or prompt, or name another run's folder as well."
        )
    require_writable(folder / FILE_NAME)
    earlier = all_choices(results, {clip_name(results, e, s): e for e, s in results.samples()})
    done = rated(every, (choice for choice in earlier if choice.rater == rater))
    # Ids that no other page can guess, and that a tab left open from another run does not have.
    ids = {matchup: secrets.token_hex(8) for matchup in every}
    by_id = {id: matchup for matchup, id in ids.items()}
    html = page(
        "Rate clips",
        (_ASSETS / "rate.html").read_text(encoding="utf-8"),
        _ASSETS / "rate.js",
        data={"mannequin": pack_mannequin(), "locked": locked},
        styles=[_ASSETS / "rate.css"],
        allow={"connect-src": "'self'"},
    )

    async def home(_: Request) -> Response:
        return HTMLResponse(html, headers={"X-Frame-Options": "DENY"})

    async def offer(_: Request) -> Response:
        state: dict[str, Any] = {"rated": len(done), "total": len(every), "pair": None}
        if matchup := next_matchup(every, done):
            clips = packed([matchup.left, matchup.right])
            state["pair"] = {"id": ids[matchup], "request": matchup.task.request, "clips": clips}
        return JSONResponse(state, headers={"Cache-Control": "no-store"})

    async def choose(request: Request) -> Response:
        fields = await _fields(request)
        if fields.get("better") not in get_args(Side):
            return _refuse('Send JSON with "id", and "better": "left", "right" or "tie".', 400)
        if not (matchup := by_id.get(str(fields.get("id")))):
            return _refuse("This pair is from an earlier start of the server. Reload.", 404)
        try:
            store_choice(folder, Choice(rater, *matchup.keys, fields["better"]))
        except KinesicError as error:
            return _refuse(str(error), 500)
        done.add(matchup)
        return await offer(request)

    routes = [Route("/", home), Route("/pair", offer), Route("/choice", choose, methods=["POST"])]
    return Starlette(routes=routes)


async def _fields(request: Request) -> dict[str, Any]:
    """Return the body's JSON object, or an empty one if it holds anything else."""
    try:
        fields = json.loads(await read_bytes(request))
    except (TooLarge, ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _refuse(message: str, status: int) -> Response:
    return JSONResponse({"error": message}, status)
