from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from kinesic.motion.errors import KinesicError
from kinesic.viewer import Mark, contact_sheet
from kinesic.viewer.camera import view_axes
from kinesic.viewer.framing import lay_out
from kinesic.viewer.lettering import legible, text_width, wrap
from kinesic.viewer.marks import AMBER, RED
from kinesic.viewer.pose import poses
from support.sweeps import sweep, thorough


def pixels(png):
    with Image.open(BytesIO(png), formats=["PNG"]) as image:
        return np.asarray(image)


@pytest.fixture(scope="module")
def usual(wave):
    """The sheet of the wave, with no options."""
    return contact_sheet(wave)


@pytest.fixture(scope="module")
def plain(make_clip):
    return pixels(contact_sheet(make_clip(name="plain"), columns=1))


def columns_with(colour, sheet):
    _, xs = np.nonzero((sheet == colour).all(axis=-1))
    return set(xs * 6 // sheet.shape[1])


@pytest.mark.parametrize("columns", sweep([1, 2, 12, 6], 2))
def test_a_sheet_is_small_enough_for_a_vision_model(wave, columns):
    height, width, _ = pixels(contact_sheet(wave, columns=columns)).shape
    assert 300 < width <= 1200
    assert 300 < height <= 1350


def test_the_same_clip_gives_the_same_sheet(wave, usual):
    assert contact_sheet(wave) == usual


def test_marks_show_in_their_own_colour_and_only_while_they_last(wave, usual):
    error = Mark("leftLowerLeg", 2.0, "error", "knee bends backward", 1.99, 2.0)
    warning = Mark("rightHand", 1.0, "warning", "wrist strained", 0.0, 2.0)
    marked, plain = pixels(contact_sheet(wave, [error, warning])), pixels(usual)
    assert columns_with(RED, marked) == {5}
    assert columns_with(AMBER, marked) == set(range(6))
    assert columns_with(RED, plain) == columns_with(AMBER, plain) == set()


def test_a_ring_is_on_its_joint_in_both_rows(make_clip):
    def rings(bone):
        sheet = pixels(contact_sheet(make_clip(), [Mark(bone, 1, "warning", "", 0, 2)], columns=1))
        found = np.argwhere((sheet == AMBER).all(axis=-1))
        in_front_row = found[:, 0] < found[:, 0].mean()
        return np.array([found[in_front_row].mean(axis=0), found[~in_front_row].mean(axis=0)])

    assert (rings("leftFoot")[:, 0] > rings("head")[:, 0] + 250).all()
    assert rings("leftHand")[0, 1] > rings("rightHand")[0, 1] + 80


@thorough
def test_a_flood_of_marks_does_not_swell_the_sheet(wave, usual):
    marks = [Mark("head", n / 500, "error", "very long " * 99, 0, 2) for n in range(1000)]
    assert len(pixels(contact_sheet(wave, marks))) < len(pixels(usual)) + 120


@pytest.mark.parametrize(
    "name",
    ["", "two\nlines\0", "手を振る 👋", "\ud800\u202e", "W" * 2_000_000, "\u0301" * 999],
    ids=["empty", "controls", "not latin", "broken", "huge", "accents alone"],
)
def test_any_name_stays_in_the_title(make_clip, plain, name):
    named = pixels(contact_sheet(make_clip(name=name), columns=1))
    assert (named[:34] != plain[:34]).any()
    assert (named[34:] == plain[34:]).all()
    assert (named[:, -40:] == plain[:, -40:]).all()


def test_text_is_brought_within_the_font_and_the_room():
    assert legible("Café \u2013 40°\n波") == "Cafe - 40° ?"
    lines = wrap("the left knee bends backward a very long way indeed, and stays", 12, 120, 2)
    assert len(lines) == 2
    assert lines[1].endswith("…")
    assert all(text_width(line, 12) <= 120 for line in lines)


def test_a_clip_that_flies_absurdly_far_is_still_drawn(make_clip):
    sheet = pixels(contact_sheet(make_clip(shift=lambda t: (1e20 * t, 1e9 * t, -1e30 * t))))
    shirt = sheet[..., 2].astype(int) - sheet[..., 0] > 70
    assert set(np.nonzero(shirt)[1] * 6 // sheet.shape[1]) == set(range(6))


def test_wrong_arguments_say_what_is_right(wave):
    with pytest.raises(KinesicError, match="1 to 12 columns"):
        contact_sheet(wave, columns=0)
    with pytest.raises(KinesicError, match='Did you mean "leftHand"'):
        Mark("left_hand", 0, "error", "", 0, 1)
    with pytest.raises(KinesicError, match="error, warning"):
        Mark("head", 0, "bad", "", 0, 1)


def test_a_lying_body_takes_more_lines_and_keeps_its_size(make_clip):
    shown = poses(make_clip(hips=(-90, 0, 0), shift=(0, -0.84, 0)), np.linspace(0, 2, 6))
    lines = lay_out(shown, view_axes("side"), 1200)
    assert [line.columns for line in lines] == [[0, 1, 2], [3, 4, 5]]
    assert lines[0].scale > 190


def test_close_ups_take_a_row_only_when_a_hand_has_a_shape(written, counting):
    def height(clip):
        return len(pixels(contact_sheet(clip, columns=2)))

    assert height(counting) > height(written(tracks=[])) + 150
