"""Every reader gives a finite result or a refusal, whatever is done to a sound file."""

from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest

from fuzz.damage import damaged
from fuzz.targets import NAMES, target
from kinesic.motion import KinesicError
from support.sweeps import sweep, thorough


def read(reader, data):
    with TemporaryDirectory() as folder:
        reader.read(data, Path(folder))


# Each reading of an FBX starts processes.
@pytest.mark.parametrize("name", [pytest.param(n, marks=[thorough] * ("fbx" in n)) for n in NAMES])
def test_sound_files_are_read_and_damaged_ones_do_no_harm(name):
    reader = target(name)
    seeds, examples = reader.seeds(), getattr(reader, "EXAMPLES", 150)
    for seed in sweep(seeds, 1):
        read(reader, seed)
    for number in sweep(range(examples), max(examples // 20, 2)):
        random = Random(f"{name} {number}")
        data = damaged(random.choice(seeds), random)
        print(number, data[:2000])
        with suppress(KinesicError):
            read(reader, data)
