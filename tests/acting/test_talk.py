import asyncio
import random
import runpy
from pathlib import Path

import numpy as np
import pytest

from kinesic.agents.npc import Actor, Done, Playback
from support.acting import Clock, apart, at, faults, gather, of, performed, reshaped
from support.sweeps import sweep

# None of these is among the benchmark's lines.
LINES = [
    "The orchard belonged to my aunt, and she never let anybody prune a single branch of it.",
    "Take the second stair on the left. If the lamp is lit, knock twice and ask for Osric.",
    "Le bateau part à l'aube, mais le capitaine refuse toujours de prendre des passagers.",
    "这条路很长，你最好明天早上再出发。晚上山里有狼。",  # noqa: RUF001
]


@pytest.fixture(scope="module")
def benchmark():
    folder = Path(__file__).parents[2] / "benchmarks"
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        return runpy.run_path(str(folder / "acting.py"))


def outside_bands(benchmark, clip, column):
    measured = zip(benchmark["BANDS"].items(), benchmark["measures"](clip), strict=True)
    return {
        name: value
        for (name, bands), value in measured
        if bands[column] and not bands[column][0] <= value <= bands[column][1]
    }


def names(line, **options):
    return [gesture.name for gesture in performed(line, **options).gestures]


@pytest.mark.parametrize(("seed", "line"), list(enumerate(LINES, 100)))
def test_talk_and_listening_move_as_much_as_people_do(benchmark, seed, line):
    talk, listening = performed(line, seed=seed).clip, Actor(seed=seed).perform_listening(15)
    assert outside_bands(benchmark, talk, 0) == outside_bands(benchmark, listening, 1) == {}
    assert faults(talk) == faults(listening) == []


def test_hands_are_fastest_just_before_the_stressed_words_that_a_speech_engine_timed(benchmark):
    line = "The miller and the baker and the doctor and the farmer were in the garden."
    stressed = [1.0, 2.3, 3.9, 5.2, 7.0]
    times = [0.8, 1.0, 1.9, 2.1, 2.3, 3.5, 3.7, 3.9, 4.8, 5.0, 5.2, 6.4, 6.6, 6.8, 7.0]
    offsets = []
    for seed in range(5):
        said = Actor(seed=seed, clock=Clock()).perform_line(line, word_times=times)
        speed = np.linalg.norm(benchmark["hand_velocities"](said.clip), axis=2).max(axis=1)
        for word in (times[gesture.word] for gesture in said.gestures):
            assert word in stressed
            first = round(30 * (word - 0.4))
            offsets.append((first + speed[first : first + 24].argmax() + 0.5) / 30 - word)
    assert len(offsets) > 12
    assert np.mean([-0.2 <= offset <= 0.05 for offset in offsets]) >= 0.8


def test_ninety_seconds_of_listening_do_not_repeat(benchmark):
    actor = Actor(clock=Clock())
    assert benchmark["repetition"](actor.perform_listening(90)) < 0.3
    assert benchmark["repetition"](actor.clip(130, 190)) > 0.9  # After them, a loop.


@pytest.mark.parametrize("longest", sweep([7, 1, 40], 1))
@pytest.mark.parametrize(
    "line",
    [
        " ".join(LINES),
        "Well, [mood: sad] it is [gesture: shrug] gone. [gesture: sit down] All of it.",
    ],
)
def test_a_line_has_the_same_frames_in_whatever_chunks_it_comes(line, longest):
    async def chunks():
        dice, rest = random.Random(longest), line
        while rest:
            cut = dice.randint(1, longest)
            yield rest[:cut]
            rest = rest[cut:]
            await asyncio.sleep(0.003)

    def played(source):
        playback = Playback()
        events = asyncio.run(gather(Actor(seed=3, clock=Clock()).perform(source)))
        for event in events:
            playback.add(event)
        return playback.clip(0, of(Done, events)[0].end + 5)

    assert apart(played(line), played(chunks())) < 1e-4


def test_another_seed_is_another_take():
    first, again, other = (performed(LINES[0], seed=seed).clip for seed in (1, 1, 2))
    assert apart(first, again) == 0
    assert apart(first, other) > 0.15


def test_a_long_line_has_no_seam_between_its_blocks():
    clip = performed(" ".join(LINES[:3] * 4)).clip
    assert (clip.duration > 60, faults(clip)) == (True, [])


@pytest.mark.parametrize(
    ("line", "wrong"),
    [
        ("Never wave that sword at me.", "wave"),
        ("Thanks to you, my brother is dead.", "hand-on-heart"),
        ("He would not even say hello.", "wave"),
        ('She said "yes", and left.', "nod"),
        ("No doubt you are right.", "shake-head"),
        ("It was not big at all.", "big"),
        ("Do not go through the door.", "point at door"),
    ],
)
def test_no_gesture_contradicts_the_words(line, wrong):
    for seed in sweep(range(4), 2):
        made = names(line, seed=seed, things={"door": [2, 1, 2]})
        assert not [name for name in made if name.startswith(wrong)]


def test_the_hands_are_wider_apart_for_big_than_for_small():
    def width(word):
        said = performed(f"The fish that we caught was {word} by any measure.")
        stroke = next(g.stroke for g in said.gestures if g.name in ("big", "small")) + 0.3
        return np.linalg.norm(
            at(said.clip, "leftHand", stroke) - at(said.clip, "rightHand", stroke)
        )

    assert width("enormous") > width("tiny") + 0.2


@pytest.mark.parametrize("character", [{}, {"size": 0.8, "seed": 2}])
@pytest.mark.parametrize("mood", ["neutral", "tired"])
def test_talking_hands_stay_out_of_the_lap(character, mood):
    for seed in sweep(range(3), 1):
        line = f"Wait, [gesture: sit down] let me sit. {LINES[0]}"
        assert (
            faults(performed(line, seed=seed, mood=mood, character=reshaped(**character)).clip)
            == []
        )
