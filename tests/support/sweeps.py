"""Long sweeps, of which an ordinary run takes a sample. `KINESIC_THOROUGH=1` runs them whole."""

import os

import pytest

IS_THOROUGH = bool(os.environ.get("KINESIC_THOROUGH"))

thorough = pytest.mark.skipif(not IS_THOROUGH, reason="a long test: set KINESIC_THOROUGH=1")


def sweep(cases, sample):
    """Return all the cases in a thorough run, and otherwise so many, evenly spaced."""
    cases = list(cases)
    if IS_THOROUGH or len(cases) <= sample:
        return cases
    return [cases[number * len(cases) // sample] for number in range(sample)]
