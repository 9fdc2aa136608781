from itertools import product

import numpy as np
import pytest

from kinesic.motion import convert, parse, score
from kinesic.motion import rotations as rot
from kinesic.motion.blending import hold, join, layer
from kinesic.motion.body.flesh import PLACES
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.clip.easing import holding
from kinesic.motion.clip.scenery import scenery
from kinesic.motion.library import edits
from kinesic.motion.loss import conversion_loss
from kinesic.motion.rigs.retargeting import on_rig
from support.clips import NOD, goal, prop, written
from support.hard_clips import WITH_PROPS
from support.sweeps import sweep

BUILDS = [Rig(STANDARD_RIG.positions * size) for size in ((1.15, 1.1, 1.1), (0.9, 0.85, 1.0))]
UP = np.array([0.0, 1.0, 0.0])


def ends(clip):
    """Return the base and the tip of a clip's first prop."""
    piece = scenery(clip)[0]
    half = rot.rotate(piece.rotations, UP) * piece.size[1] / 2
    return piece.middles - half, piece.middles + half


def palm(clip, side):
    return PLACES[f"{side}_hand"].path(clip.rig, clip.world)


CHANGES = [dict, edits.mirrored, lambda clip: edits.retimed(clip, 0.7)]


@pytest.mark.parametrize(("name", "change"), sweep(product(WITH_PROPS, CHANGES), 4))
def test_a_prop_is_used_with_no_finding(name, change):
    assert score(parse(change(WITH_PROPS[name].data))).details() == []


@pytest.mark.parametrize("name", sweep(WITH_PROPS, 1))
def test_the_mirrored_clip_has_the_props_mirror_image(name):
    source = WITH_PROPS[name]
    tip, image = (ends(each.clip())[1] for each in (source, parse(edits.mirrored(source.data))))
    np.testing.assert_allclose(image, tip * (-1, 1, 1), atol=0.01)
    np.testing.assert_allclose(ends(source.clip().mirrored())[1], tip * (-1, 1, 1), atol=1e-6)


def test_one_goal_stirs_three_level_circles():
    x, y, z = (ends(WITH_PROPS["stir"].clip())[1][21:100] - (0, 0.9, 0.42)).T
    np.testing.assert_allclose(np.hypot(x, z), 0.09, atol=0.01)
    assert np.abs(y).max() < 0.01
    assert np.ptp(np.unwrap(np.arctan2(x, z))) == pytest.approx(6 * np.pi, abs=0.2)


def test_a_cup_lies_where_it_is_taken_and_left_and_tips_at_the_mouth():
    clip = WITH_PROPS["drink"].clip()
    base, tip = ends(clip)
    for lying in (slice(0, 22), slice(114, None)):
        assert np.linalg.norm(base[lying] - (-0.2, 0.95, 0.4), axis=1).max() < 0.02
    _, table = scenery(clip)
    assert table.middles[0, 1] == pytest.approx(0.94, abs=0.02)
    upright = (tip - base)[:, 1] / 0.11
    assert upright[0] > 0.95 > 0.85 > upright[70]
    assert np.linalg.norm(tip[70] - PLACES["mouth"].path(clip.rig, clip.world)[70]) < 0.05


FITS = [*product([True, False], BUILDS), (False, STANDARD_RIG)]


@pytest.mark.parametrize(("name", "fit"), sweep(product(["chop", "sweep"], FITS), 1))
def test_both_hands_stay_on_a_stick_on_any_build(name, fit):
    solved_first, rig = fit
    clip = on_rig(WITH_PROPS[name].clip() if solved_first else WITH_PROPS[name], rig)
    base, tip = ends(clip)
    shaft = (tip - base) / np.linalg.norm(tip - base, axis=1, keepdims=True)
    for side in ("left", "right"):
        from_its_line = np.linalg.norm(np.cross(palm(clip, side) - base, shaft), axis=1)
        assert from_its_line.max() < 0.015 * rig.scale + 0.02


@pytest.mark.parametrize("rig", [STANDARD_RIG, *BUILDS])
def test_the_palms_stay_on_a_boxs_sides(rig):
    clip = on_rig(WITH_PROPS["hold up a box"], rig)
    np.testing.assert_allclose(
        palm(clip, "left") - palm(clip, "right"),
        [[0.36 * rig.scale, 0, 0]] * clip.frames,
        atol=0.02,
    )


def test_a_stick_that_must_point_down_from_a_level_forearm_is_turned_round_in_the_fist():
    stab = goal("right_hand", point=[-0.25, 1.45, 0.35], aim=[0, -1, 0])
    source = written(props=[prop("stick", [0.3])], goals=[stab])
    assert source.clip().props[0].tilt > 90
    assert score(source).details() == []


def test_a_prop_taken_at_the_belt_goes_with_the_hips_until_then():
    draw = goal(
        "right_hand", 2, 2.2, target="left_hip", offset=[0, 0.05, 0.14], aim=[0.3, -0.6, -0.8]
    )
    turning = {"pelvis__turn": [[0, 40], [1.2, 0]]}
    clip = written(3, turning, props=[prop("stick", [0.6], start=2.1)], goals=[draw]).clip()
    from_hips = np.linalg.norm(ends(clip)[1] - clip.root, axis=1)[:60]
    assert np.ptp(from_hips) < 0.01 < np.ptp(ends(clip)[1][:60, 0])


def test_a_prop_let_go_at_speed_flies_and_lands():
    points = {0.7: [-0.35, 1.65, -0.2], 1.0: [-0.25, 1.72, 0.25], 1.25: [-0.1, 1.4, 0.5]}
    goals = [goal("right_hand", time, time, point=point) for time, point in points.items()]
    ball = scenery(written(props=[prop("ball", [0.08], end=1.0)], goals=goals).clip())[0]
    assert ball.middles[-1, 1] == pytest.approx(0.04, abs=1e-3)
    assert ball.middles[-1, 2] > 0.6


def test_a_prop_goes_through_joins_layers_cuts_and_holds():
    stir, nod = WITH_PROPS["stir"].clip(), parse(NOD).clip()
    present = scenery(join(nod, stir))[0].present
    assert not present[:30].any()
    assert present[-90:].all()
    assert layer(nod, stir, start=1).props[0].taken == pytest.approx(1)
    np.testing.assert_allclose(ends(stir.cut(1, 2))[1], ends(stir)[1][30:61], atol=1e-6)
    assert scenery(hold(stir, 2))[0].present.all()


@pytest.mark.parametrize("name", sweep(WITH_PROPS, 1))
def test_a_solved_clip_is_written_back_with_its_prop(name):
    clip = WITH_PROPS[name].clip()
    again = convert(clip, "anatomical").clip()
    assert (
        np.linalg.norm(ends(again)[1] - ends(clip)[1], axis=1)[holding(clip, "right_arm")].max()
        < 0.03
    )


def test_a_format_without_props_says_so():
    source = WITH_PROPS["stir"]
    assert "full has no props, so the hands are empty." in conversion_loss(
        source, convert(source, "full")
    )


def test_a_prop_is_kept_up_between_goals_that_are_far_apart():
    goals = [
        goal("right_prop_base", start, start + 0.1, target="eyes", aim=[x, 0, 1])
        for start, x in ((0.8, 0.4), (2.6, -0.4))
    ]
    clip = written(3.4, goals=goals, props=[prop("stick", 0.4)]).clip()
    assert palm(clip, "right")[24:82, 1].min() > 1.45


def test_a_stick_turns_the_short_way_from_one_aim_to_the_next():
    goals = [
        goal("right_hand", 0.5, 0.7, point=[-0.15, 1.1, 0.3], aim=[0, 0.25, 1]),
        goal("right_hand", 1.3, 1.6, point=[-0.1, 1.35, 0.6], aim=[0, 0, 1], palm="down"),
    ]
    base, tip = ends(written(goals=goals, props=[prop("stick", 1.0)]).clip())
    assert (tip - base)[15:48, 2].min() > 0.95


def test_watching_a_prop_does_not_take_it_off_its_goal():
    path = {"shape": "line", "by": [0, 0.5, 0], "times": 2}
    goals = [
        goal("right_prop_tip", 0.6, 2.6, point=[-0.2, 1.3, 0.62], aim=[0, 1, 0.7], path=path),
        goal("head", 0.6, 2.6, target="right_prop_tip"),
    ]
    assert score(written(goals=goals, props=[prop("stick", 0.4)])).details() == []


def test_both_palms_are_up_under_an_offered_sword():
    offer = goal("right_prop", 0, 3, target="chest", offset=[0, 0, 0.35], aim=[-1, 0, 0], palm="up")
    sword = prop("stick", 0.95, hand="both", grip=[0.68, 0.27])
    assert score(written(goals=[offer], props=[sword]), "always palms point up").intent_met


def test_a_ball_that_is_let_go_as_a_quick_move_ends_flies_the_way_of_that_move():
    goals = [
        goal("right_prop", 0.9, 1.0, point=[0, 1.65, 0.25]),
        goal("right_prop", 1.3, 1.5, point=[0, 1.9, 0.45]),
    ]
    ball = prop("ball", 0.24, hand="both", end=1.3)
    x, y, z = scenery(written(goals=goals, props=[ball]).clip())[0].middles[-1]
    assert (abs(x) < 0.2, y < 0.15, z > 0.65) == (True, True, True)


def test_a_hat_is_worn_and_needs_no_table():
    hat = prop("box", [0.22, 0.08, 0.22], end=0.5)
    on_head = goal("right_hand", 0, 0.5, target="top_of_head", offset=[0, 0.07, 0], palm="down")
    clip = written(goals=[on_head], props=[hat], tracks={"spine__bend": [[1, 0], [2, 45]]}).clip()
    [piece] = scenery(clip)
    assert (
        np.linalg.norm(
            piece.middles - PLACES["top_of_head"].path(clip.rig, clip.world), axis=1
        ).max()
        < 0.1
    )
