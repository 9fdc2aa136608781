"""A coverage-guided run on one reader: python tests/fuzz/run.py bvh -max_total_time=120

It needs `atheris`. The flags are libFuzzer's. A file that fails is left in the working folder;
give it in place of the flags to see the failure again.
"""

import random
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from fuzz.damage import damaged
from fuzz.targets import target

name, *flags = sys.argv[1:]
with atheris.instrument_imports(include=["kinesic"]):
    from kinesic.motion import KinesicError

    reader = target(name)
    seeds = reader.seeds()
    # A first reading loads whatever is imported on first use, while imports are instrumented.
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            reader.read(seed, Path(folder))


def read(data):
    with tempfile.TemporaryDirectory() as folder, suppress(KinesicError):
        reader.read(data, Path(folder))


def mutate(data, longest, seed):
    chance = random.Random(seed)
    blind = chance.random() < 0.3
    return (atheris.Mutate(data, longest) if blind else damaged(data, chance))[:longest]


# NumPy warns when it makes a NaN.
warnings.simplefilter("error")
with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(seeds):
        Path(corpus, str(number)).write_bytes(seed)
    replaying = any(not flag.startswith("-") for flag in flags)
    limits = ["-timeout=20", "-rss_limit_mb=2048", f"-max_len={2 * max(map(len, seeds)) + 1000}"]
    atheris.Setup([name, *limits, *flags, *[corpus] * (not replaying)], read, custom_mutator=mutate)
    atheris.Fuzz()
