from functools import cache

import numpy as np
import pytest

from kinesic.motion import load, score
from kinesic.motion.library import Library
from kinesic.motion.library.catalogue import BUILT_IN_FOLDER
from kinesic.motion.library.gesture import read_gesture
from kinesic.motion.library.requests import choose
from support.clips import document
from support.data import DATA, needs_data
from support.sweeps import sweep

LIBRARY = Library([])


@cache
def standing_still():
    return document(4.0)


def test_the_library_covers_each_topic():
    assert len(list(LIBRARY)) >= 60
    topics = "greeting yes no pointing direction beat emotion thinking listening sitting object"
    topics += " walking idle"
    assert set(topics.split()) <= {tag for gesture in LIBRARY for tag in gesture.tags}


def test_our_own_files_pass_all_that_a_users_must_and_are_read_alike():
    for gesture in LIBRARY:
        checked = read_gesture(BUILT_IN_FOLDER / f"{gesture.name}.json")
        assert vars(checked) | {"built_in": True} == vars(gesture)


@pytest.mark.parametrize("gesture", sweep(LIBRARY, 16), ids=lambda gesture: gesture.name)
def test_a_gesture_has_no_finding_and_does_what_it_says_as_standing_still_does_not(gesture):
    judged = score(gesture.perform(), gesture.expectations())
    assert (judged.details(), judged.intent_met) == ([], True)
    assert score(standing_still(), gesture.expectations()).intent_met is False


@pytest.mark.parametrize("gesture", sweep(LIBRARY, 4), ids=lambda gesture: gesture.name)
def test_a_gesture_stays_so_when_mirrored_scaled_and_repeated(gesture):
    variants = [({"side": "left"}, {"size": 0.7, "speed": 1.4})]
    if gesture.both:
        variants.append(({"side": "both"}, {}))
    if gesture.cycle:
        variants.append(({"count": gesture.count + 1}, {"size": 1.25}))
    for which, manner in variants:
        judged = score(gesture.perform(**which, **manner), gesture.expectations(**which))
        assert (judged.details(), judged.intent_met) == ([], True), (which, manner)


def test_a_gestures_name_and_phrases_ask_for_it_and_no_other():
    for gesture in LIBRARY:
        simple = [p for p in gesture.phrases if p.endswith(")") and p.count("(") == 1]
        for request in (gesture.name, *(phrase.partition("(")[0] for phrase in simple)):
            assert choose(request, LIBRARY).gesture is gesture, request


@pytest.mark.parametrize("size", [0.7, 1.0])
def test_a_run_leaves_the_floor_and_keeps_its_pace(size):
    clip = LIBRARY["run"].perform(count=4, size=size).clip().cut(1.2, 4.0)
    assert (clip.underside.foot_heights.min(axis=1) > 0.02).mean() > 0.2
    assert np.diff(clip.root[:, 2]) * clip.fps == pytest.approx(2.8, abs=0.1)


PROFESSIONAL = {
    "wave": ["waving"],
    "clap": ["clap-while-standing", "sitting-ethusiastic-clap"],
    "nod": ["nodding-head-yes"],
    "point": ["pointing-with-arm-bent"],
    "squat": ["air-squat-workout", "back-squat-workout"],
    "walk": ["standard-walk", "catwalk-walk"],
}


@needs_data
@pytest.mark.parametrize(
    ("action", "name"), [(a, n) for a, names in PROFESSIONAL.items() for n in names]
)
def test_a_professional_clip_meets_its_own_actions_expectations_and_no_others(action, name):
    clip = load(DATA / "professional" / f"{name}.json")
    met = [
        other
        for other in PROFESSIONAL
        if score(clip, LIBRARY[other].expectations(count=1)).intent_met
    ]
    assert met == [action]
