"""Lines performed with no clock, and measures of the result."""

import asyncio
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kinesic.agents.models import Answer
from kinesic.agents.npc import Actor
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.retarget import load_character
from kinesic.motion.scoring import findings_of
from support.characters import character


class Clock:
    time = 0.0

    def __call__(self):
        return self.time


class Writer:
    """A stand-in for the model that writes new gestures."""

    name = "scripted"

    def __init__(self, answer, seconds=0.0):
        self.answer, self.seconds, self.asked = answer, seconds, 0

    def ask(self, question):
        raise NotImplementedError

    async def ask_async(self, question):
        self.asked += 1
        await asyncio.sleep(self.seconds)
        if isinstance(self.answer, Exception):
            raise self.answer
        return Answer(json.dumps(self.answer))


async def gather(events):
    return [event async for event in events]


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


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


def heading(clip, bone):
    """The degrees by which a bone is turned left in the scene, in each frame."""
    way = rot.rotate(clip.world.rotations[:, BONE[bone]], np.array([0.0, 0.0, 1.0]))
    return np.degrees(np.arctan2(way[:, 0], way[:, 2]))


def apart(a, b):
    """The most metres by which any joint differs between two clips, while both last."""
    frames = min(a.frames, b.frames)
    return np.linalg.norm(a.world.positions[:frames] - b.world.positions[:frames], axis=2).max()
