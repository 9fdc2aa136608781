"""How often the statistics are wrong, in N experiments: python benchmarks/calibration.py [N]"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.evals.statistics.power import plan_power, power
from kinesic.evals.statistics.wording import columns
from support.calibration import Design, rating_coverage, simulate, true_power

EXPERIMENTS = 500
DESIGNS = {
    "normal": Design("normal"),
    "log-normal": Design("skewed"),
    "success 50%": Design("binary"),
    "success 20%": Design("binary", rate=0.2),
    "success 90%": Design("binary", rate=0.9),
    "success 50%, 5 repeats": Design("binary", repeats=5),
    "success 50%, 40 repeats, 5 tasks": Design("binary", repeats=40, tasks=5),
    "normal, 6 conditions": Design("normal", groups=6),
    "success 50%, 6 conditions": Design("binary", groups=6),
    "normal, half a deviation apart": Design("normal", shift=0.5),
}
PLANS = [(10, 3, 2), (40, 1, 2), (40, 5, 2), (120, 1, 2), (15, 2, 3), (40, 1, 6)]
"""Tasks, repeats and conditions."""
RATINGS = {
    "2, level": {"strengths": (1, 1)},
    "2, 78% to 22%": {"strengths": (3.5, 1)},
    "2, 95% to 5%": {"strengths": (19, 1)},
    "2, a third tied": {"strengths": (3.5, 1), "ties": 1 / 3},
    "2, on 5 tasks": {"strengths": (3.5, 1), "tasks": 5},
    "4, far apart": {"strengths": (27, 9, 3, 1)},
}
VOTES = 5, 10, 20, 50


def tests(experiments: int) -> str:
    rows = [("outcome", "a winner", "any pair", "means covered", "differences covered")]
    for name, design in DESIGNS.items():
        rows.append((name, *(f"{share:.1%}" for share in simulate(design, experiments))))
    return columns(rows)


def plans(experiments: int) -> str:
    rows = [("tasks, repeats, conditions", "difference", "planned", "found")]
    for design in PLANS:
        for difference in (0.1, plan_power(*design, 0.1).detectable or 0.5):
            shares = (
                difference,
                power(*design, difference),
                true_power(*design, difference, 2 * experiments),
            )
            rows.append((", ".join(map(str, design)), *(f"{share:.0%}" for share in shares)))
    return columns(rows)


def ratings(experiments: int) -> str:
    rows = [("conditions", *(f"{votes} votes" for votes in VOTES))]
    for name, design in RATINGS.items():
        # Each fit of several conditions is 2,000 fits.
        some = experiments if len(design["strengths"]) == 2 else -(-experiments // 10)
        shares = (rating_coverage(votes=votes, experiments=some, **design) for votes in VOTES)
        rows.append((name, *(f"{share:.1%}" for share in shares)))
    return columns(rows)


if __name__ == "__main__":
    for table in (tests, plans, ratings):
        print(table(int(sys.argv[1]) if sys.argv[1:] else EXPERIMENTS), end="\n\n", flush=True)
