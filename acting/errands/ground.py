"""`Ground`: the floor with what stands on it, and the way round that."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from ...motion import rotations as rot
from ...motion.arrays import FLAT, UP, Floats, Mask, Vectors, dot, length
from ..footing import Footing
from ..things import Thing

_UNSIZED, _SEAT = 0.5, 0.42
"""The metres across of something to avoid, and of a seat, whose size is not given."""
_UNDERFOOT, _OVERHEAD = 0.04, 1.85
_BERTHS = (0.4, 0.24)
"""The metres that a walker's middle would keep from things, and those that it can do with."""
_MOST_PASSED = 24
_CORNERS = np.array([(x, 0.0, z) for x, z in product((-1, 1), repeat=2)])


def bulk_of(thing: Thing) -> Thing:
    """Return the box that a thing takes up. A seat, or one with no size, goes down to the floor."""
    if thing.size and thing.use != "sit":
        return thing
    across = _SEAT if thing.use == "sit" else _UNSIZED
    (x, top, z), (width, _, depth) = thing.place, thing.size or (across, 0.0, across)
    top = min(top, 100.0) if top > _UNDERFOOT else _UNSIZED
    return Thing((x, top / 2, z), (width, top, depth), thing.use, thing.facing)


def nearest_on(thing: Thing, points: Vectors, inset: float = 0.0) -> Vectors:
    """Return the nearest places on the floor that are under a thing, and `inset` from its edge."""
    frame, size = Footing.at(thing.place, thing.facing), np.zeros(3)
    if thing.size or thing.use in ("sit", "avoid"):
        size = np.array(bulk_of(thing).size)
    half = (size / 2 - inset).clip(0) * FLAT
    return frame.in_scene(frame.seen(points).clip(-half, half))


def top_of(thing: Thing) -> float:
    return thing.place[1] + (thing.size[1] / 2 if thing.size and thing.use != "sit" else 0.0)


class Ground:
    def __init__(self, obstacles: Iterable[Thing], scale: float = 1.0) -> None:
        """`scale` is the walker's, who passes under what is over its head."""
        boxes = [bulk_of(thing) for thing in obstacles]
        self._middles = np.reshape([box.place for box in boxes], (-1, 3))
        self._halves = np.reshape([box.size or () for box in boxes], (-1, 3)) / 2
        self._turns = rot.about(UP, np.radians([box.facing for box in boxes]))
        self._bottoms, self._tops = (self._middles[:, 1] + s * self._halves[:, 1] for s in (-1, 1))
        self._in_the_way = (self._tops > _UNDERFOOT) & (self._bottoms < _OVERHEAD * scale)

    def room(self, points: Vectors) -> Floats:
        """Return the metres along the floor to the nearest obstacle: (n, 3) -> (n,)."""
        boxes = self._in_the_way
        return self._outside(self._own(points, boxes), boxes).min(axis=-1, initial=np.inf)

    def encloses(self, point: Vectors, by: float) -> bool:
        """Say whether a point is more than some metres inside an obstacle."""
        own = self._own(point[None], np.ones(len(self._tops), bool))[0]
        return bool((np.abs(own) < self._halves - by).all(axis=1).any())

    def top_under(self, point: Vectors) -> float:
        """Return the height of what a hand at a point would be over, or else 0."""
        boxes = self._bottoms < point[1]
        is_over = self._outside(self._own(point[None], boxes), boxes)[0] < 0.1
        return float(self._tops[boxes][is_over].max(initial=0.0))

    def hides(self, point: Vectors, starts: Vectors) -> Mask:
        """Say from which places something at a point's own height is in the way to it."""
        boxes = (self._bottoms < point[1]) & (point[1] + 0.1 < self._tops)
        boxes[boxes] = self._outside(self._own(point[None], boxes), boxes)[0] > 0
        ends = np.broadcast_to(point, starts.shape)
        return self._gaps(starts, ends, boxes).min(axis=1, initial=np.inf) < 0

    def way(self, start: Vectors, end: Vectors) -> Vectors | None:
        """Return the corners of a short way between two places, or None if they are shut off."""
        ways = (self._way(start * FLAT, end * FLAT, berth) for berth in _BERTHS)
        found = [way for way in ways if way is not None]
        # A long way round is worse than a squeeze.
        return min(found, key=lambda way: metres_of(way) + (way is not found[0]), default=None)

    def _way(self, start: Vectors, end: Vectors, berth: float) -> Vectors | None:
        solid = self._in_the_way.copy()
        # One who has been put inside something walks out of it.
        solid[solid] = self._outside(self._own(start[None], solid), solid)[0] > 0
        way, known = np.array([start, end]), np.zeros_like(solid)
        while (struck := self._struck(way[:-1], way[1:], solid, berth).any(axis=0)).any():
            known[np.flatnonzero(solid)[struck]] = True
            if known.sum() > _MOST_PASSED:
                return None
            corners = (self._halves[known, None] + 1.05 * berth) * _CORNERS
            corners = rot.rotate(self._turns[known, None], corners) + self._middles[known, None]
            corners = corners.reshape(-1, 3) * FLAT
            clear = self._outside(self._own(corners, solid), solid).min(axis=1) >= berth
            nodes = np.array([start, *corners[clear], end])
            starts, ends = np.repeat(nodes, len(nodes), axis=0), np.tile(nodes, (len(nodes), 1))
            shut = self._struck(starts, ends, known, berth).any(axis=1)
            metres = np.where(shut, np.inf, length(ends - starts)).reshape(len(nodes), -1)
            if order := _shortest(metres):
                way = nodes[order]
            elif (touching := self._beside(known, solid, berth)).any():
                known |= touching
            else:
                return None
        return way

    def _beside(self, known: Mask, solid: Mask, berth: float) -> Mask:
        """Return the other obstacles that may have covered the corners of the known ones."""
        radii = length(self._halves * FLAT) + 2 * berth
        apart = length((self._middles[:, None] - self._middles[known]) * FLAT)
        return (apart < radii[:, None] + radii[known]).any(axis=1) & solid & ~known

    def _struck(self, starts: Vectors, ends: Vectors, boxes: Mask, berth: float) -> Mask:
        """Say which lines come too near which boxes. They may be as near as their ends are."""
        own = np.minimum(*(self._outside(self._own(at, boxes), boxes) for at in (starts, ends)))
        return self._gaps(starts, ends, boxes) < np.clip(0.9 * own, 0.0, berth)

    def _gaps(self, starts: Vectors, ends: Vectors, boxes: Mask) -> Floats:
        """Return how near some lines come to some boxes, below 0 if through: (lines, boxes)."""
        start = self._own(starts, boxes) * FLAT
        way = self._own(ends, boxes) * FLAT - start
        corners = self._halves[boxes] * _CORNERS[:, None, None]
        nearest = dot(corners - start, way[None]) / np.maximum(dot(way, way), 1e-12)
        across = np.moveaxis(-start / np.where(way == 0, 1.0, way), -1, 0)
        shares = np.concatenate([nearest, across, np.ones_like(across[:1])]).clip(0, 1)
        return self._outside(start + shares[..., None] * way, boxes).min(axis=0)

    def _own(self, points: Vectors, boxes: Mask) -> Vectors:
        """(n, 3) -> (n, boxes, 3), in each box's axes."""
        return rot.rotate(rot.inverse(self._turns[boxes]), points[:, None] - self._middles[boxes])

    def _outside(self, own: Vectors, boxes: Mask) -> Floats:
        beyond = (np.abs(own) - self._halves[boxes])[..., ::2]
        return np.hypot(*np.moveaxis(beyond.clip(0), -1, 0)) + beyond.max(axis=-1).clip(None, 0)


def metres_of(way: Vectors) -> float:
    return float(length(np.diff(way, axis=0)).sum())


def _shortest(metres: Floats) -> list[int]:
    """Return the nodes from the first to the last, by Bellman and Ford; or none."""
    # SciPy has this, but importing it would hold up every actor for 0.4 s at the first obstacle.
    best, before = metres[0].copy(), np.zeros(len(metres), int)
    while (better := (through := best[:, None] + metres).min(axis=0) < best - 1e-9).any():
        before[better], best[better] = through.argmin(axis=0)[better], through.min(axis=0)[better]
    order = [len(metres) - 1]
    while order[-1]:
        order.append(int(before[order[-1]]))
    return order[::-1] if np.isfinite(best[-1]) else []
