import pytest

from kinesic.evals.statistics.power import plan_power, planning_lines, power
from kinesic.motion import KinesicError
from support.calibration import true_power
from support.sweeps import sweep


@pytest.mark.parametrize(
    "design",
    sweep(
        [(40, 1, 2, 0.29), (40, 1, 2, 0.1), (8, 5, 2, 0.5), (30, 3, 3, 0.22), (12, 2, 3, 0.55)], 1
    ),
)
def test_planned_power_is_within_5_points_of_the_truth(design):
    assert power(*design) == pytest.approx(true_power(*design, 700), abs=0.05)


def test_what_a_plan_asks_for_is_just_enough():
    plan = plan_power(40, 2, 3, 0.15)
    tasks, repeats, least = plan.tasks_needed, plan.repeats_needed, plan.detectable
    assert power(tasks - 1, 2, 3, 0.15) < 0.8 <= power(tasks, 2, 3, 0.15)
    assert power(40, repeats - 1, 3, 0.15) < 0.8 <= power(40, repeats, 3, 0.15)
    assert power(40, 2, 3, least - 0.01) < 0.8 <= power(40, 2, 3, least)


@pytest.mark.parametrize(
    ("design", "words"),
    sweep(
        [
            (
                (40, 1, 2, 0.1),
                "is 29 points. A difference of 10 points would be found 12% of the time",
            ),
            ((40, 1, 2, 0.1), "283 tasks, or at best 8 repeats"),
            ((5, 9, 1, 0.1), "too small to show any difference in success from another run"),
            ((120, 5, 4, 0.3), "found over 99% of the time. This assumes"),
            ((40, 1, 4, 1e-6), "over a million tasks."),
        ],
        2,
    ),
)
def test_a_plan_in_words(design, words):
    assert words in " ".join(planning_lines(*design))


@pytest.mark.parametrize("wanted", [0, 1, 10, float("nan")])
def test_a_difference_is_a_share(wanted):
    with pytest.raises(KinesicError, match="as 10% or"):
        plan_power(40, 1, 2, wanted)
