"""The swing itself: each bone's direction is a damped spring, stepped at one fixed rate."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from ... import rotations as rot
from ...arrays import UP, Quats, Vectors, across, length, unit
from ..skeleton import Take
from .chains import Chains
from .contact import Contact

RATE = 120
"""Steps a second, whatever the clip's frame rate is."""
_GRAVITY = 9.81
_HARDEST_JOLT, _STRONGEST_WIND = 3 * _GRAVITY, 8.0
"""In m/s² and m/s. More is a cut in the motion."""
_SHARED_SPEED, _SHARED_BEND = 0.25, 0.004
"""What a bone takes on from its neighbours in a step, so that a kick makes no kink."""
_BOUNCE = 0.4
"""The share of a collider's push that a bone keeps as speed."""
_SETTLING, _LEAD_IN = RATE, 3 * RATE
"""The steps before the first frame: in its pose, or round a loop."""


def swing(chains: Chains, take: Take) -> dict[int, Quats]:
    """Return the local rotations (frames, 4) of the nodes that swing, as a take moves the body."""
    bone_map, colliders = chains.bone_map, chains.colliders
    skeleton, hips = bone_map.skeleton, bone_map.bones["hips"]
    nodes = skeleton.with_ancestors([hips, *chains.tips.tolist(), *colliders.nodes.tolist()])
    column = np.zeros(len(skeleton.names), dtype=int)
    column[nodes] = np.arange(len(nodes))
    pose = skeleton.play(take, nodes)
    places, world = bone_map.to_ours(pose.positions), rot.multiply(bone_map.turn, pose.rotations)
    resting = rot.multiply(bone_map.turn, skeleton.rest.rotations[nodes])
    turns = rot.multiply(world, rot.inverse(resting))

    starts, own_turns = places[:, column[chains.nodes]], turns[:, column[chains.nodes]]
    rigid = unit(places[:, column[chains.tips]] - starts)
    lap = rot.multiply(turns[0, column[hips]], rot.inverse(turns[-1, column[hips]]))
    lap = rot.about(UP, rot.twist_angle(lap, UP)) if take.loop else None
    pulls = rigid + _loads(chains, starts, own_turns, (take.frames - 1) / take.duration, lap)
    offsets = colliders.ends - bone_map.to_ours(skeleton.rest.positions[colliders.nodes, None])
    carriers = column[colliders.nodes, None]
    capsules = places[:, carriers] + rot.rotate(turns[:, carriers], offsets)
    contact = Contact(chains)
    roots, sideways = (
        starts[:, chains.lines.argmax(axis=1)],
        rot.rotate(own_turns, contact.sideways),
    )
    body = np.hstack([pulls, roots, sideways, capsules.reshape(take.frames, -1, 3)])

    steps = max(1, round(take.duration * RATE))
    at = np.linspace(0, steps, take.frames)
    before = np.minimum(at.astype(int), steps - 1)
    wanted = np.isin(np.arange(steps + 1), [before, before + 1])
    kept = np.array(list(compress(_steps(chains, contact, rigid[0], body, steps, lap), wanted)))
    rows = np.cumsum(wanted)[before] - 1
    directions = kept[rows] + (kept[rows + 1] - kept[rows]) * (at - before)[:, None, None]

    bent: dict[int, Quats] = {}
    for node in dict.fromkeys(chains.nodes.tolist()):
        # From the parent's own swing, so that no twist builds up between them.
        above, own = bent.get(int(skeleton.parents[node]), rot.IDENTITY), chains.nodes == node
        carried = rot.rotate(above, rigid[:, own].sum(axis=1))
        bent[node] = rot.multiply(rot.arc(carried, directions[:, own].sum(axis=1)), above)
        world[:, column[node]] = rot.multiply(bent[node], world[:, column[node]])
    local = skeleton.to_local(rot.multiply(rot.inverse(bone_map.turn), world), nodes)
    tracks = rot.normalise(local[:, column[list(bent)]])
    if take.loop:
        tracks = _closed(tracks)
    return dict(zip(bent, rot.continuous(tracks).swapaxes(0, 1), strict=True))


def _loads(chains: Chains, starts: Vectors, turns: Quats, fps: float, lap: Quats | None) -> Vectors:
    """Return what draws bones aside, where 1 is their own stiffness: (frames, bones, 3)."""
    moves = np.diff(starts, axis=0) * fps
    first, last = moves[:1], moves[-1:]
    if lap is not None:
        first, last = rot.rotate(lap, last), rot.rotate(rot.inverse(lap), first)
    moves = np.concatenate([first, moves, last])
    jolts = _at_most(np.diff(moves, axis=0) * fps, _HARDEST_JOLT)
    winds = _at_most((moves[1:] + moves[:-1]) / 2, _STRONGEST_WIND)
    # The rest pose was modelled under gravity, so only a change in its direction counts.
    weights = rot.rotate(turns, UP) - UP - jolts / _GRAVITY
    give = np.sqrt(chains.shares)
    springs = chains.springs
    return (give * springs.limpness)[:, None] * weights - (give * springs.drag)[:, None] * winds


def _at_most(vectors: Vectors, most: float) -> Vectors:
    return vectors * (most / np.maximum(length(vectors), most))[..., None]


def _steps(
    chains: Chains, contact: Contact, start: Vectors, body: Vectors, steps: int, lap: Quats | None
) -> Iterator[Vectors]:
    """Yield the bones' directions at each step from 0 to `steps`.

    For each frame, `body` has the bones' pulls, roots and sideways, and then the capsules' ends.
    `lap` turns a loop's last frame to its first.
    """
    count, springs, paces = len(start), chains.springs, chains.paces
    kept = (0.25 ** (paces / (springs.half_life * RATE)))[:, None]
    stiffness = ((2 * np.pi * springs.frequency * paces / RATE) ** 2)[:, None] * np.sqrt(kept)
    changes, pace = np.diff(body, axis=0), (len(body) - 1) / steps
    now, speed = start, np.zeros_like(start)
    first = -_SETTLING if lap is None else -_LEAD_IN
    if lap is not None:
        now = unit(body[int(first % steps * pace), :count])
    for step in range(first, steps + 1):
        if lap is not None and step <= 0 and step % steps == 0 and step > first:
            now, speed = rot.rotate(lap, now), rot.rotate(lap, speed)
        at = pace * (step if step >= 0 else 0 if lap is None else step % steps)
        frame = min(int(at), len(changes) - 1)
        here = body[frame] + changes[frame] * (at - frame)
        pulls, roots, sideways = here[: 3 * count].reshape(3, count, 3)
        shared = chains.laplacian @ (_SHARED_SPEED * speed + _SHARED_BEND * (now - unit(pulls)))
        speed = across((speed + shared) * kept + stiffness * pulls, now)
        free = unit(now + speed)
        now = contact.cleared(free, roots, sideways, here[3 * count :].reshape(-1, 2, 3))
        speed += _BOUNCE * (now - free)
        if step >= 0:
            yield now


def _closed(tracks: Quats) -> Quats:
    """Spread over a loop what little is left between its ends: (frames, nodes, 4)."""
    left = rot.to_rotvec(rot.multiply(rot.inverse(tracks[-1]), tracks[0]))
    return rot.multiply(tracks, rot.from_rotvec(np.linspace(0 * left, left, len(tracks))))
