"""How often the statistics are wrong, in N experiments: python benchmarks/calibration.py [N]"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.evals.statistics.wording import columns
from support.experiments import Design, simulate

EXPERIMENTS = 1000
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

if __name__ == "__main__":
    experiments = int(sys.argv[1]) if sys.argv[1:] else EXPERIMENTS
    rows = [("outcome", "a winner", "any pair", "means covered", "differences covered")]
    for name, design in DESIGNS.items():
        rows.append((name, *(f"{share:.1%}" for share in simulate(design, experiments))))
    print(columns(rows))
