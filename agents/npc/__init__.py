"""Characters that talk and move in one stream."""

from ...acting.things import Thing
from .actor import Actor
from .events import (
    Call,
    Cancel,
    Done,
    Event,
    Frames,
    Gesture,
    Grab,
    Interrupted,
    Motion,
    Note,
    Release,
    Sound,
    Speech,
)
from .npc import Npc
from .performance import Performance
from .playback import Playback

__all__ = [
    "Actor",
    "Call",
    "Cancel",
    "Done",
    "Event",
    "Frames",
    "Gesture",
    "Grab",
    "Interrupted",
    "Motion",
    "Note",
    "Npc",
    "Performance",
    "Playback",
    "Release",
    "Sound",
    "Speech",
    "Thing",
]
