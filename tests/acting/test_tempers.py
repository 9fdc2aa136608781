import json

import numpy as np
import pytest

from kinesic.acting.moods import MOODS
from kinesic.acting.styles import STYLES, as_style
from kinesic.agents.npc import Actor
from kinesic.motion import KinesicError, score
from kinesic.motion.intent.measures import Measures
from support.acting import Clock, apart, at, faults, performed

LINE = "The orchard belonged to my aunt, and she let the whole village pick from it every autumn."


def bowed(clip):
    measures = Measures(clip)
    return measures.angle("head.bend") + measures.angle("spine.bend")


@pytest.fixture(scope="module")
def neutral():
    return performed(LINE).clip


TEMPERS = [{"mood": name} for name in MOODS] + [{"style": name} for name in STYLES]


@pytest.mark.parametrize("temper", TEMPERS, ids=str)
def test_every_mood_and_style_is_sound_and_its_own(temper, neutral):
    clip = performed(LINE, **temper).clip
    assert faults(clip) == []
    assert (apart(clip, neutral) > 0.08) != ("neutral" in temper.values())


def test_a_mood_is_set_for_a_character_for_a_line_or_from_a_word():
    actor = Actor(mood="proud", clock=Clock())
    proud, sad, again = (
        np.median(bowed(actor.perform_line(LINE, mood=mood).clip)) for mood in (None, "sadly", None)
    )
    assert max(proud, again) < 0 < 15 < sad
    said = actor.perform_line(f"{LINE} [mood: sad] {LINE}")
    before, after = np.split(bowed(said.clip), [round(30 * said.word_times[len(LINE.split())])])
    assert np.median(before) < 0 < 15 < np.median(after)
    assert ("mood" in said.text, faults(said.clip), actor.mood) == (False, [], "proud")


def test_a_cue_for_an_unknown_mood_gives_a_note_and_a_setting_gives_an_error():
    assert "no mood" in performed("[mood: purple] Hello there.").notes[0]
    with pytest.raises(KinesicError, match='Did you mean "happy"'):
        Actor(mood="hapy")


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_style_file_says_which_hand_leads(tmp_path, side):
    (path := tmp_path / "mine.json").write_text(json.dumps({"hand": side, "both_hands": 0}))
    clip = performed(LINE, style=path).clip
    heights = {s: at(clip, f"{s}Hand", clip.times)[:, 1].mean() for s in ("left", "right")}
    assert heights.pop(side) > heights.popitem()[1] + 0.1


def test_a_style_with_no_gestures_keeps_the_hands_down():
    said = performed(f"Hello! {LINE}", style={"amount": 0})
    assert said.gestures == ()
    assert score(said.clip, ["always hands below belly"]).intent_met


def test_a_style_takes_what_it_leaves_out_from_the_preset_that_it_is_like():
    style = as_style({"like": "gruff", "size": 1.2})
    assert (style.rest, style.size) == ("crossed", 1.2)


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ("grufff", 'Did you mean "gruff"'),
        ({"size": 9}, "size"),
        ({"tempoo": 1}, "tempo"),
        ({"version": 2}, "version"),
        ("missing.json", "missing.json"),
    ],
)
def test_a_bad_style_is_refused_by_name(style, message):
    with pytest.raises(KinesicError, match=message):
        Actor(style=style)


def test_a_cue_never_reads_a_style_file(tmp_path):
    (path := tmp_path / "mine.json").write_text("{}")
    assert "no style" in performed(f"[style: {path}] Hello there.").notes[0]
