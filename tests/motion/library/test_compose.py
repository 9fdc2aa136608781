import json

import pytest

from kinesic.motion import KinesicError, convert, parse, score
from kinesic.motion.library import Library, UnknownGesture, compose
from kinesic.motion.library.requests import choose
from support.clips import NOD

LIBRARY = Library([])


@pytest.mark.parametrize(
    ("request_", "name", "side", "count"),
    [
        ("wave hello with the right hand", "wave", "right", None),
        ("Please wave goodbye, twice, with your LEFT hand!", "wave", "left", 2),
        ("waving both hands", "wave", "both", None),
        ("she nods her head five times", "nod", None, 5),
        ("do 5 squats", "squat", None, 5),
        ("clap 12x", "clap", None, 12),
        ("shake your head", "shake-head", None, None),
        ("point to the left", "point-aside", "left", None),
        ("point with the left hand", "point", "left", None),
        ("point at yourself", "point-at-self", None, None),
        ("put your hands up", "raise-hand", "both", None),
        ("two thumbs up", "thumbs-up", "both", None),
        ("take a step back", "step-back", None, None),
    ],
)
def test_sides_and_counts_are_understood(request_, name, side, count):
    choice = choose(request_, LIBRARY)
    assert (choice.gesture.name, choice.side, choice.count) == (name, side, count)


@pytest.mark.parametrize("steps", [4, 5, 8])
def test_steps_are_counted_as_steps(steps):
    assert score(compose(f"walk {steps} steps", LIBRARY), [f"feet take {steps} steps"]).intent_met


def test_adverbs_set_size_and_speed():
    slow, slower = choose("wave slowly", LIBRARY), choose("wave very slowly", LIBRARY)
    assert slower.speed < slow.speed < 1 < choose("wave quickly", LIBRARY).speed
    assert choose("a small nod", LIBRARY).size < 1 < choose("a big nod", LIBRARY).size


@pytest.mark.parametrize(
    "request_",
    [
        "do a backflip",
        "don't wave",
        "wave your foot",
        "wave a sword",
        "look at me",
        "tilt your head, upside down",
        "turn 45 degrees",
        "nod off to sleep",
        "point with your chin",
        "wave then juggle",
        "clap while waving",
        "sit down then jump",
        "",
    ],
)
def test_what_the_library_lacks_is_refused_and_never_approximated(request_):
    with pytest.raises(UnknownGesture):
        compose(request_, LIBRARY)


def test_a_refusal_names_the_nearest():
    with pytest.raises(UnknownGesture, match=r'no "wave a flag"\. The nearest: wave'):
        compose("wave a flag", LIBRARY)


@pytest.mark.parametrize(
    ("request_", "expectation"),
    [
        (
            "nod, then wave",
            "head.bend oscillates then hand oscillates sideways 3 times while hand above shoulder",
        ),
        ("salute and then bow", "index near temple then head moves down by 10 cm"),
        ("wave while walking", "hips moves forward by 50 cm while hand above shoulder"),
        (
            "nod while clapping",
            "head.bend oscillates while hand near other_hand within 50 cm while hands above belly",
        ),
        (
            "sit down, then wave, then stand up",
            "hand above shoulder while hips below knees by -20 cm then hips moves up by 30 cm",
        ),
        ("turn left then walk", "hips points left then hips moves left by 80 cm"),
    ],
)
def test_gestures_join_in_order_and_by_body_part_with_no_finding(request_, expectation):
    judged = score(compose(request_, LIBRARY), [expectation])
    assert (judged.details(), judged.intent_met) == ([], True)


def test_search_ranks_by_topic_and_forgives_spelling():
    assert LIBRARY.search("salut")[0].name == "salute"
    assert {"wave", "bow"} <= {gesture.name for gesture in LIBRARY.search("greetings")}
    assert LIBRARY.search("xylophone") == []


def test_a_users_folder_adds_gestures_and_wins_on_a_name(tmp_path, monkeypatch):
    (tmp_path / "Secret Sign.JSON").write_text(convert(parse(NOD), "full").text())
    (tmp_path / "wave.json").write_text(json.dumps({"phrases": ["ahoy"], "clip": NOD}))
    monkeypatch.setenv("KINESIC_GESTURES", str(tmp_path))
    assert compose("ahoy").data["tracks"] == compose("wave").data["tracks"] == NOD["tracks"]
    assert score(compose("secret sign twice"), ["head.bend oscillates 4 times"]).intent_met


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"side": "up"}, "no side"),
        ({"cycle": [1, 9]}, "cycle"),
        ({"expect": ["fly"]}, "fly"),
        ({"clip": {"tracks": []}}, "duration"),
    ],
)
def test_a_bad_gesture_file_is_named_with_its_fault(tmp_path, fields, words):
    (tmp_path / "bad.json").write_text(json.dumps({"clip": NOD} | fields))
    with pytest.raises(KinesicError, match=rf"(?s)bad\.json.*{words}"):
        list(Library([tmp_path]))


def test_the_words_that_a_gesture_does_not_cover_are_named():
    with pytest.raises(UnknownGesture, match='of wave do not cover "flag"'):
        compose("slowly wave a flag twice with the left hand", LIBRARY)
