"""Every reader gives a finite result or a refusal, whatever is done to a sound file."""

from contextlib import suppress

import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

from fuzz.damage import damaged
from fuzz.targets import NAMES, target
from kinesic.motion import KinesicError


@pytest.mark.parametrize("name", NAMES)
def test_sound_files_are_read_and_damaged_ones_do_no_harm(name, tmp_path_factory):
    reader = target(name)
    seeds = reader.seeds()
    for seed in seeds:
        reader.read(seed, tmp_path_factory.mktemp(name))

    @settings(max_examples=getattr(reader, "EXAMPLES", 150))
    @given(st.integers(0, len(seeds) - 1), st.randoms(use_true_random=True))
    def survives(which, random):
        data = damaged(seeds[which], random)
        note(data[:2000])
        with suppress(KinesicError):
            reader.read(data, tmp_path_factory.mktemp(name))

    survives()
