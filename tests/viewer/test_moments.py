import numpy as np
import pytest

from kinesic.viewer.moments import telling_times


def test_a_wave_is_shown_at_both_its_extremes(wave):
    swing = np.sin(5 * np.pi * telling_times(wave, 6))
    assert swing.max() > 0.95
    assert swing.min() < -0.95
    assert (abs(swing) > 0.9).sum() >= 4


@pytest.mark.parametrize("columns", [1, 2, 6])
def test_a_brief_nod_in_a_long_clip_is_found(make_clip, columns):
    nod = make_clip(20, head=lambda t: (15 * np.exp(-(((t - 13.3) / 0.15) ** 2)), 0, 0))
    assert abs(telling_times(nod, columns) - 13.3).min() < 0.04


def test_the_end_is_shown_when_it_differs_from_the_start(make_clip):
    times = telling_times(make_clip(spine=lambda t: (20 * t, 0, 0)), 6)
    assert (times[0], times[-1]) == (0, 2)


def test_the_first_wanted_times_are_kept_exactly_and_leave_room_for_the_motion(wave):
    times = telling_times(wave, 6, [1.234, 1.234, 0.41, 1.777, 0.555, 0.999])
    assert {1.234, 0.41, 1.777} <= set(times)
    assert not {0.555, 0.999} & set(times)


@pytest.mark.parametrize("duration", [0.01, 0.2, 3, 100])
@pytest.mark.parametrize("count", [1, 2, 6, 12])
@pytest.mark.parametrize("wanted", [[], [-5, 1e9, float("nan")]])
def test_times_always_rise_within_the_clip(make_clip, duration, count, wanted):
    times = telling_times(make_clip(duration), count, wanted)
    assert len(times) == count
    assert (np.diff(times) > 0).all()
    assert 0 <= times[0] <= times[-1] <= duration
