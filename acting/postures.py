"""The postures that a body can stay in, and the gestures that lead from one to another."""

from collections import deque
from enum import StrEnum

from ..motion import Clip
from ..motion.arrays import UP
from ..motion.body.bones import BONE, FEET, SHINS
from ..motion.library.compose import WAYS_UP
from ..motion.library.traits import is_lowered


class Posture(StrEnum):
    STANDING = "standing"
    SEATED = "seated"
    KNEELING = "kneeling"
    LYING = "lying"


_WAYS_DOWN = {
    Posture.SEATED: "sit-down",
    Posture.KNEELING: "drop-to-knee",
    Posture.LYING: "lie-down",
}
EDGES = {(Posture.STANDING, posture): name for posture, name in _WAYS_DOWN.items()} | {
    (posture, Posture.STANDING): WAYS_UP[name] for posture, name in _WAYS_DOWN.items()
}
"""The library gesture on each edge of the graph."""

_UPRIGHT_CHEST = 0.5
"""The cosine of the chest's tilt, under which a lowered body lies."""
_KNEE_DOWN, _HIPS_UP = 0.1, 0.25
"""A kneeling body has a knee within these metres of its lower ankle, and its hips above these."""


def route(start: Posture, end: Posture) -> list[str]:
    """Return the fewest gestures that take a body from one posture to another."""
    ways: deque[tuple[Posture, list[str]]] = deque([(start, [])])
    while (way := ways.popleft())[0] is not end:
        ways += [(to, [*way[1], name]) for (at, to), name in EDGES.items() if at is way[0]]
    return way[1]


def posture_of(clip: Clip, frame: int) -> Posture:
    """Return the posture of one frame, from its pose alone. A crouch counts as seated."""
    if not is_lowered(clip, frame):
        return Posture.STANDING
    if clip.body.direct(BONE["upperChest"], UP)[frame, 1] < _UPRIGHT_CHEST:
        return Posture.LYING
    heights = clip.body.positions[frame, :, 1] / clip.rig.scale
    heights = heights - heights[FEET].min()
    kneels = heights[SHINS].min() < _KNEE_DOWN and heights[0] > _HIPS_UP
    return Posture.KNEELING if kneels else Posture.SEATED
