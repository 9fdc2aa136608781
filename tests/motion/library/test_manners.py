import numpy as np
import pytest

from kinesic.motion import score
from kinesic.motion.body.bones import BONE
from kinesic.motion.body.channels import COLUMN
from kinesic.motion.body.posing import measure
from kinesic.motion.library import Library, compose
from kinesic.motion.library.bearings import BEARINGS
from kinesic.motion.library.compose import plan
from kinesic.motion.library.manners import mood_named
from kinesic.motion.library.requests import choose
from support.sweeps import sweep

LIBRARY = Library([])
EVERYDAY = [
    "sadly",
    "angrily",
    "nervously",
    "shyly",
    "proudly",
    "wearily",
    "happily",
    "excitedly",
    "gently",
    "politely",
    "impatiently",
    "reluctantly",
    "casually",
    "with a sad look",
    "in anger",
    "with a weary look on your face",
    "as if afraid",
    "in a friendly way",
    "with great sadness",
    "half-heartedly",
    "while smiling",
    "out of fear",
]


@pytest.mark.parametrize(
    ("word", "mood"),
    [
        *((mood, mood) for mood in BEARINGS),
        ("Sadly", "sad"),
        ("sorrowful", "sad"),
        (" FURIOUS! ", "angry"),
        ("very scared", "afraid"),
        ("weariness", "tired"),
        ("calm", "neutral"),
        ("not happy", None),
        ("wave sadly", None),
        ("slowly", None),
        ("", None),
    ],
)
def test_a_word_names_one_of_the_eight_moods_or_none(word, mood):
    assert mood_named(word) == mood


@pytest.mark.parametrize("manner", EVERYDAY)
def test_an_everyday_manner_is_understood(manner):
    choice = choose(f"wave {manner}", LIBRARY)
    assert (choice.gesture.name, choice.passed_over) == ("wave", ())


@pytest.mark.parametrize("manner", sweep(EVERYDAY, 5))
def test_a_manner_changes_tempo_and_bearing_and_the_wave_stays_a_wave(manner):
    choice = choose(f"wave {manner}", LIBRARY)
    plain, made = compose("wave", LIBRARY).clip(), choice.perform()
    judged = score(made, choice.expectations())
    assert (judged.details(), judged.intent_met) == ([], True)
    assert abs(np.log(made.clip().duration / plain.duration)) > 0.1
    ours, theirs = (measure(c.sample(c.duration / 2)[0])[0] for c in (made.clip(), plain))
    trunk = [column for name, column in COLUMN.items() if name.startswith(("spine", "head"))]
    assert np.abs(ours - theirs)[trunk].max() > 4


@pytest.mark.parametrize(
    "request_",
    sweep(
        [
            "kneel fearfully",
            "walk angrily",
            "look up very sadly",
            "sigh wearily",
            "lie down proudly",
        ],
        2,
    ),
)
def test_a_manner_gives_way_where_it_would_spoil_the_gesture(request_):
    choice = choose(request_, LIBRARY)
    made = choice.perform()
    judged = score(made, choice.expectations())
    assert (judged.details(), judged.intent_met) == ([], True)
    assert made.clip().duration != choice.gesture.perform().clip().duration


def test_a_sad_gesture_hangs_its_head_but_starts_and_ends_at_rest():
    sad, plain = (compose(text, LIBRARY).clip() for text in ("point sadly", "point"))
    heights = sad.world.positions[:, BONE["head"], 1]
    assert heights.min() < plain.world.positions[:, BONE["head"], 1].min() - 0.01
    assert sad.rotations[[0, -1]] == pytest.approx(plain.rotations[[0, -1]], abs=1e-3)


@pytest.mark.parametrize(
    ("request_", "name", "mood"),
    [
        ("a happy jump", "jump", "happy"),
        ("look down sadly", "look-down", "sad"),
        ("lean in anger", "lean-forward", "angry"),
        ("be sad", "cry", None),
        ("wave to the angry guard", "wave", None),
        ("wave slowly", "wave", None),
    ],
)
def test_a_choice_has_the_mood_of_its_manner_alone(request_, name, mood):
    choice = choose(request_, LIBRARY)
    assert (choice.gesture.name, choice.mood) == (name, mood)


def test_to_stand_in_some_manner_is_not_to_get_up_unless_the_body_is_down():
    assert compose("stand nervously", LIBRARY).data["name"] == "idle"
    assert compose("stand up wearily", LIBRARY).data["name"] == "stand-up"
    assert plan("sit, then stand wearily", LIBRARY)[1][0].gesture.name == "stand-up"


@pytest.mark.parametrize("name", ["walk", "clap", "idle"])
def test_a_gesture_that_can_go_on_lasts_about_as_long_as_asked(name):
    assert compose(f"{name} for 12 seconds", LIBRARY).data["duration"] == pytest.approx(12, abs=0.6)
