import numpy as np
import pytest
from scipy.interpolate import PchipInterpolator

from kinesic.motion.curves import envelope, interpolate, interpolate_all, smooth_path, thin

rng = np.random.default_rng(0)
KEY_TIMES, KEYS = np.cumsum(rng.uniform(0.1, 1, 12)), rng.normal(size=(12, 3))


def test_inner_spans_agree_with_scipys_monotone_cubic():
    times = np.linspace(KEY_TIMES[1], KEY_TIMES[-2], 300)
    theirs = PchipInterpolator(KEY_TIMES, KEYS)(times)
    np.testing.assert_allclose(interpolate(KEY_TIMES, KEYS, times), theirs, atol=1e-12)


def test_curves_hold_outside_their_keys_and_never_overshoot():
    values = interpolate(KEY_TIMES, KEYS, np.linspace(-5, 20, 2000))
    np.testing.assert_allclose(values[[0, -1]], KEYS[[0, -1]], atol=1e-12)
    assert (values <= KEYS.max(axis=0) + 1e-12).all()
    assert (values >= KEYS.min(axis=0) - 1e-12).all()


@pytest.mark.parametrize("frames", [1.0, 9.0])
def test_a_smoothed_path_keeps_its_ends_even_if_it_is_shorter_than_the_blur(frames):
    np.testing.assert_allclose(smooth_path(KEYS, frames)[[0, -1]], KEYS[[0, -1]], atol=1e-12)


def test_a_loop_flows_through_its_seam():
    times, keys = np.array([0, 0.25, 0.75, 1.0]), np.array([[0.0], [1], [-1], [0]])
    start, after, before, end = interpolate(
        times, keys, np.array([0, 1e-4, 1 - 1e-4, 1]), loop=True
    )
    assert after - start > 1e-4
    np.testing.assert_allclose(after - start, end - before, rtol=1e-2)


def test_thinned_keys_stay_within_the_tolerance():
    times = np.linspace(0, 4, 121)
    values = np.sin(3 * times)[:, None] * 40
    kept = thin(times, values, 0.5)
    assert len(kept) < 40
    assert np.abs(interpolate(times[kept], values[kept], times) - values).max() <= 0.5


def test_an_envelope_covers_its_values_and_comes_down_again():
    hill = envelope(np.eye(41)[20], 10)
    assert hill[20] == 1
    assert (np.diff(hill[10:21]) > 0).all()
    assert not hill[:10].any()


def test_curves_in_one_pass_do_not_touch_each_other():
    curves = [(KEY_TIMES[:n], KEYS[-n:], loop) for n in (1, 5, 2, 12) for loop in (True, False)]
    times = np.linspace(-1, 8, 100)
    alone = [interpolate(at, keys, times, loop=loop) for at, keys, loop in curves]
    np.testing.assert_array_equal(interpolate_all(curves, times), alone)
