"""A Unity game under mono, driven a frame at a time, and the sums that check what it shows."""

import asyncio
import json
from contextlib import asynccontextmanager
from functools import partial

import numpy as np
import pytest

from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE, BONES, PARENTS
from kinesic.motion.body.rig import STANDARD_RIG
from support.mono import MIRROR
from support.wire_client import joined

TOKEN = "a-long-secret"
AXES = rot.normalise(np.random.default_rng(1).normal(size=(len(BONES), 4)))
"""Of a Unity character's bones, in its T-pose."""


class Game:
    """Game.cs, and while it is `watched`, a second client of its scene."""

    def __init__(self, process):
        self._process, self._log, self.state = process, [], {}

    def __call__(self, call, name=None, text=None, **fields):
        request = {"call": call, "name": name, "text": text, **fields}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        self._log += answer["log"]
        return answer["result"]

    def seen(self, kind, actor=None):
        return [e["fields"] for e in self._log if (e["kind"], e["actor"]) == (kind, actor)]

    def order(self, *kinds):
        return [(e["kind"], e["actor"]) for e in self._log if e["kind"] in kinds]

    def frame(self, seconds=None):
        self.state = self("frame", seconds=seconds)
        return self.state

    def actor(self, name):
        return self.state["actors"].get(name)

    async def until(self, test, seconds=None):
        async with asyncio.timeout(120):
            while not (found := self.frame(seconds) and test()):
                await asyncio.sleep(0.01)
        return found

    async def ask(self, *call, **fields):
        self(*call, **fields)
        await self.until(lambda: "answer" in self.state)
        return self.state["answer"]

    def connect(self, url, token=TOKEN):
        self("connect", url=url, token=token)
        self._log.clear()
        self("speed", speed=0)

    @asynccontextmanager
    async def watched(self, url, *actors):
        await self.until(lambda: self.state["open"] and all(map(self.actor, actors)))
        # By its answer, the server has taken all that was sent before.
        await self.ask("save")
        self._join = partial(joined, url, additional_headers={"Authorization": f"Bearer {TOKEN}"})
        async with self._join() as watcher:
            await watcher.open(scene=self.state["id"])
            self.watcher = watcher
            yield watcher

    async def go_to(self, time):
        await self.watcher.ask("clock", time=time)
        await self.until(lambda: self.state["time"] == pytest.approx(time, abs=1e-4))

    async def settled(self, name, time):
        """Go to a frame, wait until the game shows it, and return it as a newcomer has it."""
        number = round(time * 30)
        await self.go_to(number / 30)
        # The watcher's frames, like the game's, may be from before the last change.
        async with self._join() as newcomer:
            await newcomer.open(scene=self.state["id"])
            root, rotations, curves = (p[0] for p in await newcomer.poses(name, number, number + 1))
        async with asyncio.timeout(120):
            while True:
                shown = self.frame(2)["actors"][name]
                near = np.allclose(shown["root"], root, atol=3e-4)
                near &= np.allclose(shown["curves"], curves, atol=2e-3)
                if near and degrees_apart(in_order(shown), rotations) < 0.1:
                    return root, rotations, curves
                await asyncio.sleep(0.01)

    def solve(self, name, unit=1.0, size=1.0, **fields):
        places = STANDARD_RIG.positions @ MIRROR * unit
        rig = {b: places[BONE[b]].tolist() for b in ("hips", "leftUpperLeg", "rightUpperLeg")}
        rotations = dict(zip(BONES, AXES.tolist(), strict=True))
        return self("solve", name, rotations=rotations, size=size, **rig, **fields)


def in_order(pose):
    return rot.normalise(np.array([pose["rotations"][bone] for bone in BONES]))


def degrees_apart(a, b):
    return np.degrees(rot.angle_between(a, b)).max()


def joints_in_unity(solved):
    """As Unity would: each bone hangs from its parent, along that one's own axes."""
    places, turns, joints = STANDARD_RIG.positions @ MIRROR, in_order(solved), [solved["hips"]]
    for bone, parent in list(enumerate(PARENTS))[1:]:
        local = rot.rotate(rot.inverse(AXES[parent]), places[bone] - places[parent])
        joints.append(joints[parent] + rot.rotate(turns[parent], local))
    return np.array(joints)
