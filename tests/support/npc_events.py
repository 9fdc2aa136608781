"""Reading the engine routes' events back into Python, to check other clients against `Playback`."""

import json

import numpy as np

from kinesic.agents.npc import Frames, Motion, Playback
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONES


def events_in(stream):
    """Return the events of a text of server-sent events."""
    return [json.loads(line[5:]) for line in stream.split("\n") if line.startswith("data:")]


def frames_of(sent):
    def track(values, width):
        return np.broadcast_to(np.reshape(values, (-1, width)), (sent["count"], width))

    rotations = np.stack([track(sent["rotations"][bone], 4) for bone in BONES], axis=1)
    return Frames(rot.normalise(rotations), track(sent["root"], 3))


def playback_of(events):
    playback = Playback()
    for event in (event for event in events if event["type"] == "motion"):
        rest = event["rest"] and frames_of(event["rest"])
        playback.add(Motion(event["start"], frames_of(event["frames"]), rest))
    return playback
