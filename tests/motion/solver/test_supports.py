from itertools import product

import numpy as np
import pytest

from kinesic.motion import convert, parse, score
from kinesic.motion.body.bones import BONE, FEET
from kinesic.motion.body.rig import STANDARD_RIG, Rig
from kinesic.motion.clip.resting import rests
from kinesic.motion.clip.scenery import scenery
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import edits
from kinesic.motion.rigs.retargeting import on_rig
from support.clips import both, goal, step, support, written
from support.hard_clips import WITH_STEPS, WITH_SUPPORTS
from support.sweeps import sweep

LANKY, STOCKY = (Rig(STANDARD_RIG.positions * size) for size in ((1.0, 1.15, 1.0), (1.1, 0.8, 1.0)))
CLIPS = WITH_SUPPORTS | WITH_STEPS
CHANGES = [dict, edits.mirrored, lambda clip: edits.retimed(clip, 0.8)]


@pytest.mark.parametrize(("name", "change"), sweep(product(CLIPS, CHANGES), 7))
def test_supports_and_steps_need_no_tracks_to_play_with_no_finding(name, change):
    assert score(parse(change(CLIPS[name].data))).details() == []


# On the standard rig there is nothing to refit.
FITS = [(False, STANDARD_RIG), *product([False, True], [LANKY, STOCKY])]


@pytest.mark.parametrize(("name", "fit"), sweep(product(WITH_SUPPORTS, FITS), 3))
def test_a_supported_part_stays_on_its_surface_on_any_build(name, fit):
    solved_first, rig = fit
    clip = on_rig(WITH_SUPPORTS[name].clip() if solved_first else WITH_SUPPORTS[name], rig)
    assert max(rest.miss(clip).max() for rest in rests(clip)) < 0.01
    assert clip.underside.points[..., 1].min() > -0.02


@pytest.mark.parametrize(
    ("height", "rig"), sweep(product([0.3, 0.45, 0.55], [STANDARD_RIG, LANKY]), 2)
)
def test_a_seat_of_a_given_height_is_sat_on_with_the_feet_where_they_stood(height, rig):
    clip = written(supports=[support("hips", "seat", 1.4, 3, height=height)]).clip(rig)
    assert clip.root[-1, 1] - height == pytest.approx(0.11 * rig.scale, abs=0.02)
    assert np.ptp(clip.underside.soles[:, :, 1], axis=0).max() < 0.02
    seat = scenery(clip)[0]
    assert seat.middles[0, 1] + seat.size[1] / 2 == pytest.approx(height)


def test_feet_hang_from_a_high_seat():
    clip = written(supports=[support("hips", "seat", 0, 3, height=0.8)]).clip()
    assert clip.underside.foot_heights.min() > 0.3


def test_legs_that_are_written_roughly_are_made_to_fit():
    legs = both(hip__flexion=[[0, 0], [1.2, 70]], knee__flexion=[[0, 0], [1.2, 70]])
    clip = written(3, legs, supports=[support("hips", "seat", 1.2, 3)]).clip()
    assert clip.root[-1, 1] == pytest.approx(0.53, abs=0.01)
    assert np.abs(clip.underside.foot_heights).max() < 0.01


def test_written_elbows_set_the_depth_of_a_push_up():
    body = Measures(WITH_SUPPORTS["push-ups"].clip())
    assert body.angle("left_elbow.flexion").max() == pytest.approx(95, abs=10)
    assert np.ptp(body.point("chest")[:, 1]) > 0.12


def test_a_solved_clip_is_written_back_with_its_supports():
    clip = WITH_SUPPORTS["kneel"].clip()
    again = convert(clip, "anatomical").clip()
    assert again.supports == clip.supports
    np.testing.assert_allclose(again.body.positions[57:90], clip.body.positions[57:90], atol=0.03)


@pytest.mark.parametrize("rig", [STANDARD_RIG, STOCKY])
@pytest.mark.parametrize("name", WITH_STEPS)
def test_each_foot_lands_on_its_point_and_stays(name, rig):
    clip = WITH_STEPS[name].clip(rig)
    balls = clip.underside.soles[:, :, 1]
    for each in WITH_STEPS[name].data["steps"]:
        foot, frame = ("left", "right").index(each["foot"]), clip.frame_at(each["time"]) + 1
        wanted = np.array(each["point"]) * rig.stride + balls[0, foot] * (0, 0, 1)
        np.testing.assert_allclose(balls[frame : frame + 3, foot], [wanted] * 3, atol=0.03)


def test_a_walk_keeps_a_foot_down_and_a_run_does_not():
    walk, run = (
        WITH_STEPS[name].clip().underside.foot_heights.min(axis=1) for name in ("walk", "run")
    )
    assert walk.max() < 0.01 < 0.02 < run.max()


def test_idle_arms_swing_against_the_legs():
    at = WITH_STEPS["walk"].clip().body.positions[..., 2]
    hands, feet = (
        at[:, BONE["leftHand"]] - at[:, BONE["rightHand"]],
        at[:, FEET[0]] - at[:, FEET[1]],
    )
    assert np.corrcoef(hands, feet)[0, 1] < -0.9


def test_tracks_that_stride_as_well_do_not_add_to_the_steps():
    stride = {
        "left_hip__flexion": [[0, 0], [0.5, 45], [0.9, 14]],
        "left_knee__flexion": [[0, 0], [0.5, 70], [0.9, 5]],
    }
    clip = written(2, stride, steps=[step("left", 0.4, 0.9)]).clip()
    balls = clip.underside.soles[:, :, 1, 2]
    np.testing.assert_allclose(balls[-1] - balls[0], [0.4, 0], atol=0.02)


def test_the_body_turns_with_the_feet():
    steps = [step("left", -0.1, 0.7, turn=80), step("right", 0.1, 1.4, turn=80)]
    assert Measures(written(steps=steps).clip()).angle("pelvis.turn")[-1] == pytest.approx(
        80, abs=2
    )


def test_a_repeated_cycle_of_steps_goes_on_from_where_it_got_to():
    twice = parse(edits.repeated(WITH_STEPS["walk"].data, 2, (0.9, 2.02)))
    assert twice.clip().root[-1, 2] == pytest.approx(2.45 + 1.3, abs=0.03)
    assert score(twice).details() == []


def test_feet_pass_each_other_on_a_tightrope():
    steps = [
        step(("left", "right")[n % 2], 0, 1 + 0.8 * n) | {"point": [0, 0, 0.28 * (n + 1)]}
        for n in range(4)
    ]
    assert score(written(4, steps=steps)).details() == []


def test_a_foot_that_is_held_up_goes_along_in_a_hop():
    steps = [step("left", 0.4, 1.2), step("left", 0.8, 1.8)]
    source = written(steps=steps, tracks={"right_knee__flexion": [[0, 0], [0.5, 95]]})
    clip = source.clip()
    assert clip.underside.foot_heights[30].min() > 0.05
    assert clip.root[-1, 2] == pytest.approx(0.8, abs=0.1)
    assert score(source).plausible


def test_a_stance_with_one_foot_turned_out_does_not_turn_the_other():
    steps = [step("left", -0.2, 0, turn=80), step("right", 0.6, 1)]
    clip = written(steps=steps).clip()
    assert clip.body.direct(FEET[1], np.array([0.0, 0.0, 1.0]))[-1, 2] > 0.95


def test_one_legs_keys_do_not_spoil_the_way_to_a_seat():
    seat = [support("hips", "seat", 1.3, 3)]
    crossing = {
        "right_hip__flexion": [[0, 0], [1.3, 88], [2.2, 112]],
        "right_knee__flexion": [[0, 0], [1.3, 88], [2.2, 70]],
    }
    assert written(supports=seat, tracks=crossing).clip().underside.foot_heights[:38].max() < 0.03


def test_a_circles_phase_keeps_two_feet_opposite():
    circle = {"shape": "circle", "radius": 0.15, "axis": "left", "times": 2}
    pedals = [
        goal(f"{side}_foot", 0, 3, point=[x, 0.3, 0.3], path=circle | {"phase": phase})
        for side, x, phase in (("left", 0.12, 0), ("right", -0.12, 0.5))
    ]
    clip = written(goals=pedals, supports=[support("hips", "seat", 0, 3, height=0.75)]).clip()
    assert np.ptp(clip.underside.soles[:, :, 1].mean(axis=1), axis=0).max() < 0.03


@pytest.mark.parametrize(
    "parts", [("back", "feet", "hands"), ("knees", "hands", "head"), ("hips", "elbows")]
)
def test_a_posture_is_found_for_parts_that_rest_on_the_floor_together(parts):
    source = written(supports=[support(part, "floor", 0, 3) for part in parts])
    assert [finding.kind for finding in score(source).findings] == ["still"]


def test_one_who_lies_can_hold_a_leg_just_off_the_floor():
    tracks = {"right_hip__flexion": [[0, 9]]}
    clip = written(tracks=tracks, supports=[support("back", "floor", 0, 3)]).clip()
    assert np.diff(clip.underside.foot_heights[45]) > 0.06


def test_quick_jumps_are_light():
    steps = [step(foot, 0, 0.8 + 0.6 * n) for n in range(4) for foot in ("left", "right")]
    hips = written(3.4, steps=steps).clip().root[:, 1]
    assert np.ptp(hips[36:72]) < 0.2


@pytest.mark.parametrize(
    ("part", "on", "height"),
    [("hands", "wall", 0), ("left_hand", "table", 0.92), ("left_foot", "step", 0.4)],
)
def test_a_limb_goes_round_what_it_comes_to_rest_on(part, on, height):
    assert score(written(supports=[support(part, on, 1, 2, height=height)])).details() == []


def _met(document, *expect):
    result = score(document, expect)
    return [v for v in result.verdicts if not v.met] + [
        finding for finding in result.findings if finding.kind != "still"
    ]


@pytest.mark.parametrize("trunk", ["belly", "chest"])
def test_elbows_prop_up_one_who_lies_face_down(trunk):
    lying = written(supports=[support(trunk, "floor", 0, 3), support("elbows", "floor", 0, 3)])
    assert not _met(
        lying, "always neck above floor by 25 cm", "always knees near floor within 8 cm"
    )


def test_a_hand_and_a_knee_are_lifted_from_all_fours_without_rearing_up():
    staying = [support(part, "floor", 0, 4) for part in ("right_knee", "left_hand")]
    leaving = [support(part, "floor", 0, 0.5) for part in ("left_knee", "right_hand")]
    reach = {
        "left_hip__flexion": [[0.5, 82], [1.5, -8]],
        "left_knee__flexion": [[0.5, 104], [1.5, 0]],
        "right_shoulder__flexion": [[0.5, 84], [1.5, 170]],
    }
    stretched = written(4, reach, supports=staying + leaving)
    assert not _met(stretched, "always trunk points forward", "left_leg points back at the end")


def test_toes_stay_out_of_the_floor_under_written_legs_or_are_reported():
    legs = both(hip__flexion=[[0, 82]], knee__flexion=[[0, 94]]) | {"pelvis__bend": [[0, 82]]}
    supports = [support("knees", "floor", 0, 3), support("hands", "floor", 0, 3)]
    assert not _met(written(tracks=legs, supports=supports))
    square = legs | {"right_ankle__dorsiflexion": [[0, 0]]}
    assert not _met(written(tracks=square, supports=supports))
    clip = written(tracks=square, supports=supports).clip()
    sunk = clip.shifted(np.tile([0, -0.029, 0], (clip.frames, 1)))
    assert any("right toe" in finding.message for finding in score(sunk).findings)


@pytest.mark.parametrize("change", sweep([dict, edits.mirrored], 1))
@pytest.mark.parametrize(
    ("parts", "tracks"),
    sweep(
        [
            (["left_hand"], {"left_shoulder__abduction": [[0, 80]]}),
            (["head", "left_hand"], {"spine__side_bend": [[0, 18]]}),
            (["head", "right_hand"], {"spine__side_bend": [[0, 18]]}),
            (["left_shoulder", "right_hand"], {}),
        ],
        2,
    ),
)
def test_there_is_one_wall_and_it_is_where_the_body_leans(parts, tracks, change):
    leaning = written(tracks=tracks, supports=[support(part, "wall", 0, 3) for part in parts])
    clip = parse(change(leaning.data)).clip()
    (wall,) = scenery(clip)
    assert wall.middles[0, 0] * (1 if change is dict else -1) > 0.2
    assert max(rest.miss(clip).max() for rest in rests(clip)) < 0.01


def test_a_hand_that_shifts_along_a_bar_stays_up_and_a_path_that_is_lost_is_reported():
    holds = [("left_hand", 0, 0.7), ("left_hand", 1.1, 3), ("right_hand", 0, 3)]
    supports = [support(part, "bar", start, end) for part, start, end in holds]
    result = score(
        written(tracks={"root__left": [[0, 0], [3, 1]]}, supports=supports),
        ["always left_hand above top_of_head"],
    )
    assert result.intent_met
    assert [f.message[:23] for f in result.findings] == ["root.left is overridden"]


@pytest.mark.parametrize(
    ("first", "then", "ends"),
    [
        ("back", "belly", "chest faces down"),
        ("belly", "back", "chest faces up"),
        ("back", "left_shoulder", "chest faces left"),
        ("right_shoulder", "belly", "chest faces down"),
    ],
)
def test_one_who_lies_rolls_over_and_does_not_get_up(first, then, ends):
    rolling = written(4, supports=[support(first, "floor", 0, 1), support(then, "floor", 2.8, 4)])
    assert not _met(rolling, f"{ends} at the end", "always head near floor within 45 cm")


def test_a_bent_hip_turns_out_far_enough_to_cross_the_legs_but_a_straight_one_does_not():
    turned = {"right_hip__abduction": [[0, 38]], "right_hip__rotation": [[0, 98]]}
    bent = {"right_hip__flexion": [[0, 112]], "right_knee__flexion": [[0, 98]]}
    seated = written(tracks=turned | bent, supports=[support("hips", "seat", 0, 3)])
    assert not _met(seated, "right_heel near left_knee within 20 cm")
    assert "joint_limit" in [finding.kind for finding in score(written(tracks=turned)).findings]


def test_a_foot_that_is_sent_to_the_other_knee_gets_near_it():
    seated = written(
        goals=[goal("right_foot", 1, 3, target="left_knee")],
        supports=[support("hips", "seat", 0, 3)],
    )
    assert score(seated, ["right_toes near left_knee within 13 cm at the end"]).intent_met


def test_hands_and_head_that_come_down_a_moment_apart_make_one_bow():
    parts = {"knees": 1.4, "hands": 3.2, "head": 3.4}
    supports = [support(part, "floor", start, 5) for part, start in parts.items()]
    arms = both(shoulder__flexion=[[0, 0], [1.4, 10], [3.3, 165]], elbow__flexion=[[0, 5]])
    bowed = [
        "head rests on floor while hands rest on floor at the end",
        "always head.bend above -60",
    ]
    result = score(written(5, arms, supports=supports), bowed)
    assert result.plausible
    assert result.intent_met


def test_a_wall_is_as_long_as_the_way_that_a_back_slides_along_it():
    steps = [step(("left", "right")[n % 2], 0, 1 + 0.6 * n) for n in range(6)]
    for n, each in enumerate(steps):
        each["point"][0] += 0.4 * (n // 2 + 1)
    sidling = written(5, steps=steps, supports=[support("back", "wall", 0, 5)])
    assert not _met(sidling, "always back rests on wall", "hips move left by 110 cm")


def test_an_elbow_keeps_out_of_the_floor_under_one_who_lies_on_it():
    clutching = written(
        goals=[goal("right_hand", 0, 3, target="belly")],
        supports=[support("right_shoulder", "floor", 0, 3)],
    )
    assert score(clutching, ["always right_elbow above floor by 0 cm"]).intent_met
