import base64
import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from kinesic.motion import parse, score
from kinesic.motion.clip.scenery import scenery
from kinesic.motion.files.characters import load_character
from kinesic.viewer.web import pack_clip
from kinesic.viewer.web.view import view_page
from support import checkers
from support.characters import character
from support.clips import anatomical, document, goal

STAFF = {"name": "staff", "shape": "stick", "size": [1.0, 0.05], "hand": "right"}
HOLDING = anatomical(goals=[goal("right_hand", point=[-0.2, 1.2, 0.4])]) | {"props": [STAFF]}
LEANING = anatomical() | {"supports": [{"part": "back", "on": "wall", "start": 0.5, "end": 2}]}
PIXELS = """async () => {
  for (const _ of "abc") await new Promise(requestAnimationFrame);
  return document.querySelector(".stage").toDataURL().split(",")[1];
}"""


@pytest.fixture(params=["mannequin", "character"])
def show(request, visit, tmp_path):
    """Return a function that opens a page with one clip, at 1 s."""
    body = None
    if request.param == "character":
        checkers.require("three")
        (tmp_path / "hero.glb").write_bytes(character(size=0.5).to_bytes())
        body = load_character(tmp_path / "hero.glb")

    def open_page(clip):
        html = view_page([("a", clip, score(clip))], body, checkers.FOLDER / "node_modules/three")
        (tmp_path / "a.html").write_text(html, "utf-8")
        size = {"width": 400, "height": 400}
        page = visit(tmp_path / "a.html", viewport=size, reduced_motion="reduce")
        page.get_by_label("Time").fill("1")
        return page

    return open_page


def pixels(page):
    # Playwright takes seconds to hand over a picture as a list of numbers.
    with Image.open(BytesIO(base64.b64decode(page.evaluate(PIXELS)))) as picture:
        return np.asarray(picture.convert("RGBA"), int).reshape(-1, 4).T


def violet(page):
    red, green, blue, alpha = pixels(page)
    return np.sum((alpha == 255) & (red > green + 20) & (blue > red + 15))


def test_a_prop_is_drawn_only_while_it_is_there(show):
    clip = parse(json.dumps(HOLDING)).clip()
    page = show(replace(clip, props=(replace(clip.props[0], end=1.5, released=1.5),)))
    assert violet(page) > 50
    page.get_by_label("Time").fill("1.8")
    assert violet(page) == 0


def test_the_figure_shows_through_a_wall(show):
    page = show(parse(json.dumps(LEANING)).clip())
    page.evaluate("player.orbit.yaw = Math.PI")
    alpha = pixels(page)[3]
    figure, wall = np.sum(alpha == 255), np.sum((alpha > 100) & (alpha < 200))
    assert wall > figure > 1000


def test_the_page_places_a_prop_as_python_does(visit, tmp_path):
    clip = parse(json.dumps(HOLDING)).clip()
    (tmp_path / "a.html").write_text(view_page([("a", clip, score(clip))]), "utf-8")
    page = visit(tmp_path / "a.html", reduced_motion="reduce")
    page.wait_for_selector(".controls")
    middle = page.evaluate("[...player.views[0].source.at(1).scenery[0].root]")
    np.testing.assert_allclose(middle, scenery(clip)[0].middles[30], atol=0.001)


def test_a_clip_with_no_scenery_packs_none():
    assert set(pack_clip(document().clip())) == {"duration", "rotations", "root"}
