"""A turn that nobody sees, so that the first player waits for no import and no table."""

import gc
import sys

from ..agents import Workspace
from ..agents.scene import Scene
from ..motion.rigs.character import MANNEQUIN
from .scenes.puppet import puppet_of

_LINE = "[gesture: point at self] I see, [gesture: step forward] yes."
_TURN_SECONDS = 0.001
"""The longest that the event loop waits for a thread to pass on the interpreter's lock."""
_COLLECTING = 700, 3, 200
"""Garbage collection stops everyone. So it looks at the middle-aged in small lots, and at the old,
who take 0.15 s in a crowd and are seldom garbage, a sixth as often as Python would."""


async def warm_up(workspace: Workspace) -> None:
    """Neither the server's model nor its voices are called, since they may cost money."""
    scene = Scene("offline", library=workspace.library)
    npc = await scene.add("Understudy")
    npc.actor.prompt(npc.persona)
    await scene.say("Understudy", _LINE)
    puppet_of(MANNEQUIN).channels(npc.actor.clip(0, 1))
    await scene.aclose()
    # What is left lasts as long as the process, and need not be scanned again.
    del scene, npc
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_COLLECTING)
    sys.setswitchinterval(_TURN_SECONDS)
