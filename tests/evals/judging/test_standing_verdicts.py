"""What every task requires without saying so, on tasks such as a user writes."""

from dataclasses import replace

import numpy as np
import pytest

from kinesic.evals.judge import uncalled_for, verdicts_on
from kinesic.evals.judge.ground import ground
from kinesic.evals.judge.tempo import tempo
from kinesic.evals.suites import Task, load_suite
from kinesic.motion import Finding, KinesicError, convert, load, parse, score
from kinesic.motion.blending import join
from kinesic.motion.intent.measures import Measures
from kinesic.motion.library import edits
from support.clips import both, document, goal, prop, step, support, written
from support.data import DATA, needs_data
from support.solutions import gesture_tasks, library, unmet
from support.sweeps import sweep

REACH = Task("reach", "Reach for the top shelf.", ("hand above top_of_head",))
REACHING = document(right_shoulder__flexion=170)


def asked(request, **fields):
    return replace(REACH, request=request, **fields)


def at_speed(speed):
    return parse(edits.retimed(REACHING.data, speed)).clip()


def lifted(metres, clip=None):
    clip = clip or REACHING.clip()
    return replace(clip, root=clip.root + np.array([0, metres, 0]))


def then(gesture):
    return join(REACHING, library()[gesture].perform())


def test_a_tasks_own_verdicts_come_first_and_the_rest_say_what_is_required():
    verdicts = verdicts_on(REACHING.clip(), REACH)
    assert [(verdict.expectation, verdict.met) for verdict in verdicts] == [
        ("hand above top_of_head", True),
        ("moves at a human tempo", True),
        ("stays on the ground, or on what bears it, but for jumps", True),
        ("does little else", True),
    ]


@pytest.mark.parametrize(
    ("speed", "task", "fault"),
    [
        (0.6, REACH, None),
        (1.6, REACH, None),
        (4, REACH, "too fast"),
        (0.25, REACH, "too slow"),
        (4, asked("Reach up quickly."), None),
        (0.25, asked("Slowly reach up."), None),
        (0.25, asked("Reach up, and not slowly."), "too slow"),
        (1.6, asked("Reach up.", tempo="slow"), "too fast"),
        (0.6, asked("Reach up.", tempo="brisk"), "too slow"),
        (0.1, asked("Reach up.", tempo="any"), None),
    ],
)
def test_tempo_follows_the_request_and_the_task(speed, task, fault):
    reasons = unmet(at_speed(speed), task)
    assert [fault in reason for reason in reasons] == [True] if fault else not reasons


def test_a_long_hold_must_be_asked_for():
    holding = document(9, right_shoulder__flexion=[[0, 0], [0.7, 170], [8.3, 170], [9, 0]]).clip()
    assert "its pauses run" in unmet(holding, REACH)[0]
    assert not unmet(holding, asked("Reach up for 7 seconds."))


@pytest.mark.parametrize(
    ("metres", "task", "fault"),
    [
        (1.2, REACH, "120 cm above the floor"),
        (0.2, REACH, "20 cm above the floor"),
        (-0.2, REACH, "20 cm under the floor"),
        (1.2, asked("Climb up and reach."), "above the floor"),
        (1.2, asked("Reach up and swat a fly."), "above the floor"),
        (1.2, asked("Hover, and reach up."), None),
        (1.2, asked("Reach up.", airborne=True), None),
    ],
)
def test_a_body_off_the_floor_fails_unless_it_is_to_fly(metres, task, fault):
    reasons = unmet(lifted(metres), task)
    assert [fault in reason for reason in reasons] == [True] if fault else not reasons


@pytest.mark.parametrize(
    ("request_", "lists"),
    [
        ("Hang from a bar.", {"supports": [support("hands", "bar", 0.8, 3)]}),
        ("Sit on a high stool.", {"supports": [support("hips", "seat", 0, 3, height=0.75)]}),
        (
            "Go up the stairs.",
            {
                "steps": [
                    step(("left", "right")[n % 2], 0.3 * n, 0.7 * n, 0.2 * n) for n in (1, 2, 3)
                ]
            },
        ),
    ],
)
def test_what_bears_the_body_counts_only_while_it_does(request_, lists):
    clip = written(**lists).clip()
    assert ground(Measures(clip), asked(request_)).met
    assert not ground(Measures(lifted(0.3, clip)), asked(request_)).met


def test_another_action_is_named_with_its_time():
    [reason] = unmet(then("kick"), REACH)
    assert reason.startswith("does little else: unasked, a foot is lifted")
    assert " from 2." in reason


@pytest.mark.parametrize(
    ("task", "passes"),
    [
        (REACH, False),
        (asked("Reach up, then bow."), True),
        (asked("Reach up without bowing."), False),
        (asked("Reach up.", may=("neck in front of hips by 10 cm",)), True),
        (asked("Reach up.", expect=(*REACH.expect, "neck in front of hips by 10 cm")), True),
        (asked("Reach up.", expect=(*REACH.expect, "always neck above hips")), False),
    ],
)
def test_an_action_is_accounted_for_by_the_request_an_expectation_or_may(task, passes):
    assert (not unmet(then("bow"), task)) == passes


def test_gestures_with_props_supports_and_steps_pass_as_tasks():
    names = ["sit-down", "chop-wood", "lie-down", "pick-up", "run", "push-up", "throw", "waltz"]
    names = sweep(names, 2)
    assert [why for task, clip in gesture_tasks(names) for why in unmet(clip, task)] == []


def test_a_two_handed_prop_accounts_for_both_arms():
    lifting = written(
        props=[prop("stick", [1.0], "both")],
        goals=[goal("right_hand", 1, 2, point=[0, 1.85, 0.15], aim=[0, 1, 0])],
    )
    task = Task("staff", "Raise the staff.", ("right_prop_tip above top_of_head by 70 cm",))
    assert not unmet(lifting.clip(), task)


def test_an_arm_left_in_the_t_pose_is_a_success_but_not_clean():
    stuck = convert(
        document(left_shoulder__abduction=[[0, 90]], right_shoulder__flexion=170), "full"
    )
    assert not unmet(stuck.clip(), REACH)
    assert [finding.kind for finding in uncalled_for(score(stuck).findings, REACH)] == ["t_pose"]


def test_a_request_calls_for_some_warnings():
    findings = [Finding(kind, "warning", "") for kind in ("foot_slide", "balance", "collision")]
    findings.append(Finding("joint_limit", "error", ""))

    def left(request):
        return [finding.kind for finding in uncalled_for(findings, asked(request))]

    assert left("Reach up.") == ["foot_slide", "balance", "collision"]
    assert left("Shuffle along, and stumble.") == ["collision"]
    assert left("Walk on ice without slipping.") == left("Reach up.")


def test_a_clip_of_two_still_frames_is_judged():
    still = document(0.01, **both(elbow__flexion=[[0, 0]])).clip()
    assert [verdict.met for verdict in verdicts_on(still, REACH)] == [False, True, True, True]


def suite_with(tmp_path, lines):
    path = tmp_path / "suite.toml"
    path.write_text(f'[[task]]\nrequest = "Reach."\nexpect = "hand above head"\n{lines}', "utf-8")
    return load_suite(path)


def test_a_suite_gives_the_optional_fields(tmp_path):
    lines = 'may = "body on tiptoe"\ntempo = "Slow"\nairborne = true\ntags = ["two-at-once"]'
    [task] = suite_with(tmp_path, lines).tasks
    assert (task.may, task.tempo, task.airborne) == (("body on tiptoe",), "slow", True)


@pytest.mark.parametrize(
    ("line", "message"),
    [('tempo = "slw"', "slow"), ('may = "be jolly"', "not a phrase"), ("airborne = 3", "true or")],
)
def test_a_bad_optional_field_is_refused_with_its_fix(tmp_path, line, message):
    with pytest.raises(KinesicError, match=message):
        suite_with(tmp_path, line)


@needs_data
def test_most_professional_clips_have_a_human_tempo_and_are_on_the_ground():
    paths = sorted((DATA / "professional").glob("*.json"))[::4]
    cases = [(Measures(load(p).clip()), asked(p.stem.replace("-", " "))) for p in paths]
    for verdict in (tempo, ground):
        assert np.mean([verdict(body, task).met for body, task in cases]) > 0.9


def test_a_walk_round_a_wide_circle_is_as_quick_as_its_steps():
    turns = np.radians(np.arange(1, 25) * 15)
    steps = [
        {
            "foot": ("left", "right")[n % 2],
            "point": [1 - (r := 0.9 + 0.2 * (n % 2)) * np.cos(turn), 0, r * np.sin(turn)],
            "time": 0.8 + 0.5 * n,
            "turn": np.degrees(turn),
        }
        for n, turn in enumerate(turns.tolist())
    ]
    clip = written(13, steps=steps).clip()
    assert tempo(Measures(clip), Task("", "Walk round the well.", ())).met
