from itertools import product

import numpy as np
import pytest
from scipy import stats

from kinesic.evals.statistics import Interval, Measurements, analyse, verdict
from kinesic.evals.statistics.intervals import bounded_interval, studentised_interval
from kinesic.evals.statistics.paired import fewest_tasks, holm, sign_flip_p
from kinesic.evals.statistics.wording import confidence, number, p_value, percent
from support.calibration import Design, simulate
from support.data import DATA, needs_data
from support.sweeps import sweep, thorough


def table(rates=False, **groups):
    values = np.column_stack(list(groups.values())).astype(float)
    return Measurements(tuple(map(str, range(len(values)))), tuple(groups), values, rates)


@pytest.mark.parametrize("outcome", ["normal", "binary"])
@thorough
def test_with_no_true_difference_winners_are_rare_and_intervals_cover(outcome):
    shares = simulate(Design(outcome), 400)
    assert shares.winner <= 0.07
    assert 0.92 <= shares.means_covered <= 0.98
    assert 0.92 <= shares.differences_covered <= 0.99


@thorough
def test_half_a_deviation_over_40_tasks_is_found():
    assert simulate(Design("normal", shift=0.5), 200).winner >= 0.8


def test_a_long_tables_interval_is_students_which_the_bootstrap_has_come_close_to():
    values = np.random.default_rng(0).lognormal(size=5001)
    students = stats.ttest_1samp(values, 0).confidence_interval()
    assert studentised_interval(values, 0) == pytest.approx(students)
    assert np.ptp(studentised_interval(values[1:], 0)) == pytest.approx(np.ptp(students), rel=0.05)


@pytest.mark.parametrize(("up", "down"), [(9, 1), (3, 3), (0, 6), (40, 22)])
def test_binary_outcomes_get_mcnemars_exact_p_whatever_the_ties(up, down):
    differences = np.repeat([1.0, -1.0, 0.0], [up, down, 25])
    assert sign_flip_p(differences) == pytest.approx(stats.binomtest(up, up + down).pvalue)


@pytest.mark.parametrize("thirds", [False, True])
def test_the_paired_p_is_that_of_scipys_full_permutation_test(thirds):
    differences = np.random.default_rng(1).normal(0.3, 0.5, 13)
    differences = np.rint(differences * 3) / 3 if thirds else differences
    full = stats.permutation_test([differences], np.mean, permutation_type="samples")
    assert sign_flip_p(differences) == pytest.approx(full.pvalue, rel=1e-9 if thirds else 0.03)


def test_thousands_of_tasks_get_the_p_of_a_t_test():
    differences = np.random.default_rng(2).normal(0.03, 1, 5000)
    expected = stats.ttest_1samp(differences, 0).pvalue
    assert sign_flip_p(differences) == pytest.approx(expected, rel=0.02)


def test_holm_steps_down_and_never_reorders():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])


@pytest.mark.parametrize("pairs", [1, 3, 15])
def test_the_fewest_tasks_are_just_enough(pairs):
    count = fewest_tasks(pairs)
    assert pairs * sign_flip_p(np.ones(count)) < 0.05 <= pairs * sign_flip_p(np.ones(count - 1))


@pytest.mark.parametrize("wins", [4, 20, 39])
def test_a_rate_gets_the_jeffreys_interval(wins):
    found = bounded_interval(np.repeat([1.0, 0.0], [wins, 40 - wins]), Interval(0, 1), seed=0)
    assert found == pytest.approx(stats.beta.interval(0.95, wins + 0.5, 40.5 - wins), abs=0.01)


def test_a_perfect_score_is_not_certain():
    [group] = analyse(table(rates=True, a=np.ones(10))).groups
    assert group.interval == pytest.approx((0.78, 1), abs=0.02)


def test_repeats_are_not_taken_for_more_tasks():
    observations = [(t, g, float(g == "a")) for t in "12345" for g in "ab" for _ in range(40)]
    analysis = analyse(Measurements.of("12345", "ab", observations, rates=True))
    assert analysis.pairs[0].p == 2 / 32
    assert verdict(analysis) == (
        "There is no evidence of a difference in mean between a and b over 5 tasks. "
        "It would take at least 6 tasks to show one."
    )


def test_a_small_steady_gain_shows_through_tasks_that_differ_widely():
    difficulty = np.arange(20) * 10.0
    analysis = analyse(table(a=difficulty + 1, b=difficulty), lowest_first=True)
    assert analysis.kruskal_wallis.p > 0.5
    assert verdict(analysis).startswith("b has the lowest mean, 95, and is clearly ahead of a")


def test_a_leader_that_does_not_beat_everyone_is_no_winner():
    ones = np.ones(20)
    analysis = analyse(table(rates=True, a=ones, b=[0, *ones[1:]], c=0 * ones))
    assert analysis.winner is None
    assert verdict(analysis) == (
        "There is no single winner: a has the highest mean, 100%, but cannot be told from b. "
        "It is clearly ahead of c."
    )


def test_skipping_the_hard_tasks_does_not_win():
    better = np.r_[np.full(10, 0.9), np.full(20, 0.1)]
    analysis = analyse(table(skips=np.r_[np.full(10, 0.8), np.full(20, np.nan)], all=better))
    assert analysis.groups[0].name == "skips"
    assert analysis.winner == "all"
    assert verdict(analysis).startswith(
        "all is clearly ahead of skips on the tasks that they share"
    )


@pytest.mark.parametrize("tasks", [1, 2, 9])
def test_constant_groups_leave_the_classical_tests_undefined(tasks):
    analysis = analyse(table(a=[0.1] * tasks, b=[0.1] * tasks, c=[0.1] * tasks))
    assert (analysis.friedman, analysis.kruskal_wallis, analysis.shapiro_wilk["a"]) == (None,) * 3
    assert "no evidence of a difference" in verdict(analysis)


def test_percentages_do_not_round_to_all_or_none():
    shown = [percent(share) for share in (0.225, 0.175, 0.998, 0.002, 1, -1e-17)]
    assert shown == ["23%", "18%", "99.8%", "0.2%", "100%", "0%"]


def test_what_is_shown_is_on_the_same_side_of_the_line_as_what_was_found():
    assert (percent(0.00003), p_value(0.04998), p_value(0.05)) == ("0.003%", "0.0499", "0.05")
    levels = [confidence(1 - 0.05 / pairs) for pairs in (1, 2, 15, 1225)]
    assert [level.split()[0] for level in levels] == ["95%", "97.5%", "99.7%", "99.996%"]


def random_table(generator, kind):
    shape = generator.choice([3, 6, 8, 12, 20, 45]), generator.integers(2, 6)
    values = generator.normal(size=shape) + generator.normal(size=shape[1]) * generator.random()
    values = {
        "pass or fail": values > 0,
        "repeats": np.clip(np.rint(values + 1), 0, 3) / 3,
        "skewed": np.exp(2 * values),
        "ties": np.maximum(np.rint(values), 0) * 1e-7,
    }[kind].astype(float)
    values[generator.random(shape) < generator.choice([0, 0.2])] = np.nan
    return table(kind in ("pass or fail", "repeats"), **dict(zip("abcde", values.T, strict=False)))


@pytest.mark.parametrize("kind", sweep(["pass or fail", "repeats", "skewed", "ties"], 1))
def test_a_verdict_its_p_and_its_interval_never_disagree(kind):
    generator, outcomes = np.random.default_rng(3), set()
    for _ in range(40):
        analysis = analyse(random_table(generator, kind))
        show = percent if analysis.table.rates else number
        for pair in analysis.pairs:
            low, high = pair.interval or (-np.inf, np.inf)
            assert low <= pair.difference <= high
            assert pair.significant == (not low <= 0 <= high) == (pair.p < 1 - pair.level)
            if pair.significant:
                assert show(low).strip("-0.%") and show(high).strip("-0.%")
            outcomes.add((pair.significant, pair.p < 0.05))
        assert ("clearly" in verdict(analysis)) == any(pair.significant for pair in analysis.pairs)
    assert outcomes == {(True, True), (False, True), (False, False)}


def test_a_differences_interval_is_what_the_full_permutation_test_does_not_reject():
    differences = np.random.default_rng(4).lognormal(size=12) - 0.5
    subsets = np.array(list(product([0, 1], repeat=12)))[1:]
    means = np.sort(subsets @ differences / subsets.sum(1))
    beyond = int(0.025 * 2**12) - 1
    pair = analyse(table(a=differences, b=np.zeros(12))).pair("a", "b")
    assert pair.interval == pytest.approx(means[[beyond, -beyond - 1]], abs=0.01 * means.std() * 4)


@pytest.mark.parametrize(("first", "low"), [(0, -0.22), (1, 0.66)])
def test_rates_that_agree_on_every_task_leave_room_for_doubt(first, low):
    [pair] = analyse(table(rates=True, a=np.full(10, first), b=np.zeros(10))).pairs
    assert pair.interval.low == pytest.approx(low, abs=0.1)


def test_the_best_mean_is_not_called_level_with_one_that_it_is_behind():
    hard, easy = np.full(12, 0.1), np.full(12, 0.9)
    none = np.full(12, np.nan)
    analysis = analyse(table(a=np.r_[easy, none], b=np.r_[easy + 0.01, hard], c=np.r_[none, hard]))
    assert "a has the highest mean, 0.9, but is behind b on the tasks" in verdict(analysis)


@needs_data
def test_a_skewed_difference_is_clear_by_its_interval_too(evals):
    _, out, _ = evals("stats", DATA / "judging" / "interval-vs-p.csv")
    assert "clearly ahead of full (difference -19, 95% interval -32.9 to -6.28, p = 5.09e-04" in out
