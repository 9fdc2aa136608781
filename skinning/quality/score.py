"""The quality of a skin, Q, from a geometric and a visual score, after Gazizov and Belov (2025)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ...motion.arrays import Floats, Indices, Quats
from ...motion.body.bones import BONES
from ..deform import Blend, linear
from ..figure import Figure
from .faults import PARTS, Gauge

ALPHA = 0.5
_SHARES = np.array([0.25, 0.25, 0.25, 0.25, 0.35, 0.25, 0.20, 0.20])
"""Each part's share in G (the first four) or in V."""
_POWERS = np.array([1, 0.5, 0.5, 0.5, 1, 1, 1, 1])
"""Three parts are root mean squares, so that a tear counts for more than a gentle stretch."""
_HALVES = np.array([0.15, 0.15, 0.12, 0.25, 0.03, 0.03, 0.12, 0.04])
"""The amount of each fault at which its part is one half."""
_NOTABLE = 0.015
"""A region is faulty if it loses this much of Q."""


@dataclass(frozen=True)
class Region:
    """The skin nearest to one joint."""

    joint: str
    fault: str
    """The part of Q that loses most there."""
    pose: int
    """The pose in which it is worst."""
    loss: float
    """How much of Q is lost there, over all faults and poses."""


@dataclass(frozen=True, eq=False)
class Quality:
    """Every score lies within 0..1, and 1 is flawless."""

    q: float
    geometric: float
    visual: float
    parts: dict[str, float]
    regions: tuple[Region, ...]
    """The worst first."""
    losses: Floats
    """(poses, vertices): shares of 1 - q, which sum to it."""
    amounts: Floats
    """(parts, vertices): each vertex's share in each fault."""
    prices: Floats
    """(parts,): how fast Q falls as each fault grows."""


def quality(
    figure: Figure,
    poses: Quats,
    blend: Blend = linear,
    alpha: float = ALPHA,
    gauge: Gauge | None = None,
) -> Quality:
    """Score a figure over poses (n, bones, 4). A `gauge` of its surface saves making one."""
    surface = figure.surface
    faults = (gauge or Gauge(surface)).faults(figure, figure.skeleton.pose(poses), blend)
    faults *= (surface.areas / surface.areas.sum() / len(poses)).astype(np.float32)
    amounts = faults.sum(axis=0, dtype=float)
    totals = amounts.sum(axis=1) + 1e-20
    parts = 0.5 ** (totals**_POWERS / _HALVES)
    shares = _SHARES * np.repeat([alpha, 1 - alpha], 4)
    faults *= (shares * (1 - parts) / totals)[:, None].astype(np.float32)
    return Quality(
        float(shares @ parts),
        float(_SHARES[:4] @ parts[:4]),
        float(_SHARES[4:] @ parts[4:]),
        dict(zip(PARTS, parts.tolist(), strict=True)),
        _regions(figure, faults),
        faults.sum(axis=1),
        amounts,
        shares * parts * np.log(2) * _POWERS * totals ** (_POWERS - 1) / _HALVES,
    )


def regions_of(figure: Figure) -> Indices:
    """Return each vertex's nearest joint, of those at the ends of its strongest bone."""
    skeleton, bones = figure.skeleton, figure.weights.argmax(axis=1)
    ends = (np.arange(len(BONES)) == bones[:, None]) | (skeleton.parents == bones[:, None])
    distances = cdist(figure.surface.vertices, skeleton.joints)
    return np.where(ends & skeleton.present, distances, np.inf).argmin(axis=1)


def _regions(figure: Figure, losses: Floats) -> tuple[Region, ...]:
    members = np.eye(len(BONES), dtype=np.float32)[regions_of(figure)]
    by_joint = np.moveaxis(losses @ members, -1, 0)
    regions = []
    for bone, lost in enumerate(by_joint):
        if lost.sum() >= _NOTABLE:
            part = int(lost.sum(axis=0).argmax())
            regions.append(
                Region(BONES[bone], PARTS[part], int(lost[:, part].argmax()), float(lost.sum()))
            )
    return tuple(sorted(regions, key=lambda region: -region.loss))
