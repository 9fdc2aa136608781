"""Lines performed with no clock, and measures of the result."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kinesic.agents.npc import Actor
from kinesic.motion.body.bones import BONE
from kinesic.motion.retarget import load_character
from kinesic.motion.scoring import findings_of
from support.characters import character


def performed(line, **options):
    return Actor(clock=lambda: 0.0, **options).perform_line(line)


@cache
def reshaped(**shape):
    """The mannequin with other proportions, as a loaded character."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "hero.glb")).write_bytes(character(**shape).to_bytes())
        return load_character(path)


def at(clip, bone, seconds):
    """Where a bone is, at one time or at several."""
    return clip.world.positions[np.rint(np.multiply(seconds, 30)).astype(int), BONE[bone]]


def faults(clip):
    return [finding.message for finding in findings_of(clip)]
