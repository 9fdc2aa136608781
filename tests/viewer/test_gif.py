from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence

from kinesic.motion.errors import KinesicError
from kinesic.viewer import Mark, animated_gif
from kinesic.viewer.marks import RED
from support.sweeps import thorough

SMALL = {"views": ["front"], "height": 140}


def play(gif):
    """Each frame's pixels, and its length in seconds."""
    with Image.open(BytesIO(gif), formats=["GIF"]) as image:
        assert image.info["loop"] == 0
        frames = [
            (np.asarray(frame.convert("RGB")), frame.info["duration"] / 1000)
            for frame in ImageSequence.Iterator(image)
        ]
    return np.array([pixels for pixels, _ in frames]), np.array([delay for _, delay in frames])


def test_the_default_is_small_and_has_the_height_and_rate_asked_for(wave):
    gif = animated_gif(wave)
    frames, _ = play(gif)
    assert frames.shape[:2] == (30, 320)
    assert len(gif) < 100_000


@pytest.mark.parametrize(("duration", "fps"), [(1.37, 24), (0.2, 1000), (1, 0.1), (0.02, 15)])
def test_it_plays_at_real_speed(make_clip, duration, fps):
    clip = make_clip(duration, spine=lambda t: (0, 0, 20 * t))
    _, delays = play(animated_gif(clip, fps=fps, **SMALL))
    assert delays.sum() == pytest.approx(duration, abs=0.006)
    assert delays.min() >= 0.02


def test_a_long_clip_keeps_its_length_with_a_bounded_number_of_frames(make_clip, monkeypatch):
    monkeypatch.setattr("kinesic.viewer.gif.MOST_FRAMES", 12)
    _, delays = play(animated_gif(make_clip(120), **SMALL))
    assert len(delays) == 12
    assert delays.sum() == pytest.approx(120)


@thorough
def test_what_does_not_move_does_not_flicker(wave):
    frames, _ = play(animated_gif(wave, views=["three-quarter"], height=240))
    legs = frames[:, 150:205]
    assert (legs == legs[0]).all()
    assert (frames[1, 30:120] != frames[0, 30:120]).any()
    assert len(np.unique(frames.astype(int) @ (65536, 256, 1))) <= 256


def test_a_fault_briefer_than_a_frame_still_shows(wave):
    mark = Mark("head", 1.05, "error", "pops", 1.05, 1.05)
    frames, _ = play(animated_gif(wave, [mark], fps=5, **SMALL))
    assert np.flatnonzero((frames == RED).all(axis=-1).any(axis=(1, 2))).tolist() == [5]


def test_any_name_and_many_marks_fit_the_smallest_picture(make_clip):
    marks = [Mark("head", 0, "error", "波\n" * 500, 0, 1)] * 50
    clip = make_clip(0.2, name="\ud800👋\n" * 9999)
    frames, _ = play(animated_gif(clip, marks, views=["side"], height=120))
    assert frames.shape[1] == 120


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"views": ["top"]}, "front, side, three-quarter"),
        ({"views": []}, "one to three views"),
        ({"views": "front"}, "a list"),
        ({"height": 10**6}, "120..1080"),
        ({"fps": 0}, "above 0"),
        ({"fps": float("nan")}, "above 0"),
    ],
)
def test_wrong_options_say_what_is_right(wave, options, advice):
    with pytest.raises(KinesicError, match=advice):
        animated_gif(wave, **options)


def test_a_clip_too_long_for_a_gif_is_refused(make_clip):
    with pytest.raises(KinesicError, match="at most 600 s"):
        animated_gif(replace(make_clip(), duration=601))
