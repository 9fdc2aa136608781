import pytest

from kinesic.motion import KinesicError, score
from kinesic.motion.intent import check_expectations, parse_expectations
from support.clips import both, document, goal

SWINGS = [[0.5, 80], *([0.75 + 0.25 * i, 80 if i % 2 else 35] for i in range(6)), [2.6, 80]]
CLIPS = {
    "still": document(),
    "wave": document(
        3.0,
        left_shoulder__abduction=[[0, 0], [0.5, 80], [2.2, 80], [3, 0]],
        left_shoulder__rotation=[[0, 0], [0.5, 85], [2.2, 85], [3, 0]],
        left_elbow__flexion=[[0, 0], *([t, v + 35] for t, v in SWINGS[:-1]), [3, 0]],
    ),
    "squat": document(**both(hip__flexion=80, knee__flexion=100), spine__bend=25),
    "touch then look": document(
        3.0, goals=[goal("right_hand", target="chin")], head__turn=[[1.8, 0], [2.5, 70]]
    ),
    "clap": document(
        3.0,
        goals=[
            goal(f"{s}_hand", t, t, target="other_hand")
            for s in ("left", "right")
            for t in (1, 1.5)
        ],
        **both(shoulder__flexion=[[0, 0], [0.6, 25]], elbow__flexion=[[0, 0], [0.6, 95]]),
    ),
    "circle": document(
        right_shoulder__flexion=[
            [0, 90],
            [0.25, 110],
            [0.75, 70],
            [1.25, 110],
            [1.75, 70],
            [2, 90],
        ],
        right_shoulder__abduction=[[0, 40], [0.5, 0], [1, 40], [1.5, 0], [2, 40]],
    ),
}


@pytest.mark.parametrize(
    ("expectation", "meeting"),
    [
        ("hand above head", {"wave", "circle"}),
        ("right_hand above head", {"circle"}),
        ("hands above head", set()),
        ("The left hand is above the left shoulder for 1 s.", {"wave"}),
        ("left_hand above head for 2.5 s", set()),
        ("hand oscillates sideways 3 times while hand above shoulder", {"wave"}),
        ("hand oscillates sideways 5+ times", set()),
        ("left_hand oscillates sideways 3 times while left_hand below hips", set()),
        ("left_elbow.flexion oscillates 3-4 times by 30°", {"wave"}),
        ("hand touches chin", {"touch then look"}),
        ("hand touches chin then head points left", {"touch then look"}),
        ("head points left then hand touches chin", set()),
        ("head.turn above 60 at the end", {"touch then look"}),
        ("head.turn above 60 at the start", set()),
        ("hips moves down by 20 cm then hips returns", {"squat"}),
        ("knees.flexion rises by 90 while feet stay still within 2 cm", {"squat"}),
        ("hand meets other_hand twice", {"clap"}),
        ("hand meets other_hand 3 times", set()),
        ("hands in front of chest by 15 cm while hands above hips", {"clap"}),
        ("hand circles 2 times by 20 cm", {"circle"}),
        ("always arm points forward within 45 deg", {"circle"}),
        ("hand level with shoulder while hand outside shoulder by 0.3 m", {"wave"}),
        ("hips moves down by 20 cm or hand above head", {"squat", "wave", "circle"}),
        ("head looks at [3, 1.6, 1] within 10 deg", {"touch then look"}),
        ("feet take 1+ steps", set()),
        ("hand touches head", {"touch then look"}),
        ("never hand far from hips by 35 cm", {"still", "squat"}),
    ],
)
def test_an_expectation_holds_on_just_the_clips_that_do_it(expectation, meeting):
    assert {
        name for name, clip in CLIPS.items() if score(clip, [expectation]).intent_met
    } == meeting


def test_a_miss_says_what_was_measured():
    apart = document(**both(shoulder__flexion=80))
    (verdict,) = check_expectations(apart.clip(), "left_hand touches right_hand")
    assert not verdict.met
    assert verdict.detail.startswith("at best, left_hand is 3")


def test_with_no_expectation_intent_is_unknown():
    assert score(CLIPS["wave"]).intent_met is None


def test_every_unreadable_expectation_is_reported_with_the_nearest_form():
    with pytest.raises(KinesicError) as raised:
        parse_expectations(["hands_ above head", "hand oscilates a lot", "always hips moves down"])
    for words in ('Did you mean "hand"?', "oscillates [sideways", "stand alone"):
        assert words in str(raised.value)


def test_small_circles_are_counted_despite_the_long_way_to_them():
    offsets = [[0, 0.05, 0], [0.05, 0, 0], [0, -0.05, 0], [-0.05, 0, 0]]
    times = [0.6 + 0.22 * index for index in range(10)]
    goals = [
        goal("right_hand", t, t, target="belly", offset=offsets[i % 4]) for i, t in enumerate(times)
    ]
    assert score(document(3.2, goals=goals), ["right_hand circles 2 times"]).intent_met


def test_a_goal_that_is_met_is_a_touch():
    squat = both(hip__flexion=[[0, 0], [0.7, 80]], knee__flexion=[[0, 0], [0.7, 90]])
    source = document(
        goals=[goal("left_hand", target="left_knee")], spine__bend=[[0, 0], [0.6, 40]], **squat
    )
    assert score(source, ["left_hand touches left_knee within 2 cm"]).intent_met


def test_standing_still_is_no_stroke_however_small_a_one_is_asked_for():
    judged = score(document(), ["elbow circles by 0 cm", "hand oscillates 2+ times by 0"])
    assert [verdict.met for verdict in judged.verdicts] == [False, False]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (
            "hand above head for 1 s while head points up",
            "hand above head while head points up for 1 s",
        ),
        (
            "The hand is above the head for 0.5 seconds, while head points up, then hand returns.",
            "the hand is above the head, while head points up for 0.5 seconds, then hand returns",
        ),
        (
            "hand above head at the end while head points up or hips moves",
            "hand above head while head points up at the end or hips moves",
        ),
    ],
)
def test_an_ending_before_while_is_shown_in_its_place(wrong, right):
    with pytest.raises(KinesicError, match=f'Write: "{right}"'):
        parse_expectations([wrong])
    assert parse_expectations([right])


def test_a_verdict_names_the_start_of_a_hold_and_no_rounding_noise():
    lift = [[0, 0], [0.5, 60], [1.5, 60], [2, 0]]
    clip = document(right_hip__flexion=lift, right_knee__flexion=lift).clip()
    held, still = check_expectations(clip, ["right_knee.flexion above 50", "left_foot stays still"])
    assert held.detail == "right_knee.flexion is 60 at 0.5 s"
    assert still.detail == "left_foot strays by 0 cm"
