"""Synthetic characters: a person, dressed, restyled, and then simplified."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from ...motion.arrays import Indices
from ..extras import require
from ..figure import Figure, strongest
from ..skeleton import FACE, FittedSkeleton, fit_skeleton
from ..surface import Surface
from . import assets
from .proportions import restyle
from .wardrobe import Piece, cut, outfit, segments

FEWEST_VERTICES, MOST_VERTICES = 1000, 5000
"""The size of a simplified mesh."""


@dataclass(frozen=True)
class Body:
    full: Figure
    simple: Figure
    recipe: dict[str, Any]
    """Every choice that made it, fit for JSON."""


def make_body(random: np.random.Generator) -> Body:
    traits: dict[str, float] = {}
    traits |= dict(zip(("sex", "age", "muscle", "weight"), random.random(4).tolist(), strict=True))
    traits["height"] = random.uniform(0.3, 0.8)
    ancestry = random.dirichlet(np.full(3, 0.7)).tolist()
    traits |= dict(zip(("african", "asian", "caucasian"), ancestry, strict=True))
    rig = str(random.choice(list(assets.RIGS)))
    style = random.choice([0.15, 0.6], p=[0.7, 0.3])
    segmented, coarse = random.random() < 0.15, random.random() < 0.35

    vertices = assets.shape(traits)
    joints, weights = assets.rig(rig)
    groups = assets.template()[1]
    skeleton = fit_skeleton(joints @ vertices, ~FACE, vertices[np.unique(groups["body"])])
    clothes = {} if segmented else outfit(vertices, weights, skeleton, random)
    matrices = restyle(skeleton, random, style)

    def dressed(body: Indices) -> Figure:
        skin = cut(vertices, weights, body)
        parts = segments(skin) if segmented else [skin, *clothes.values()]
        return _joined(parts, skeleton).moved(matrices).standing()

    full = dressed(groups["body"])
    simple = dressed(assets.coarse_body()) if coarse else full
    if not coarse or len(simple.surface) > MOST_VERTICES:
        simple = _decimated(simple, int(random.integers(1600, 4000)))
    recipe = {
        "traits": traits,
        "rig": rig,
        "style": float(style),
        "segmented": segmented,
        "clothes": list(clothes),
        "simplified": "topology" if coarse else "decimation",
    }
    return Body(full, simple, recipe)


def _joined(parts: list[Piece], skeleton: FittedSkeleton) -> Figure:
    starts = np.cumsum([0, *(len(part.vertices) for part in parts)])
    surface = Surface(
        np.vstack([part.vertices for part in parts]),
        np.vstack([part.triangles + start for part, start in zip(parts, starts, strict=False)]),
    )
    return Figure(surface, skeleton, strongest(np.vstack([part.weights for part in parts])))


def _decimated(figure: Figure, count: int) -> Figure:
    """Collapse edges down to about `count` vertices, and copy the weights over, piece by piece."""
    require("fast_simplification", "train")
    from fast_simplification import simplify  # pyright: ignore[reportMissingImports]

    surface = figure.surface
    parts = []
    for piece in range(surface.pieces.max() + 1):
        own = surface.triangles[surface.pieces[surface.triangles[:, 0]] == piece]
        part = cut(surface.vertices, figure.weights, own)
        wanted = max(24, len(own) * count // len(surface))
        if wanted < len(own):
            mesh = part.vertices.astype(np.float64), part.triangles.astype(np.int32)
            vertices, triangles, *_ = simplify(*mesh, target_count=wanted)
            nearest = KDTree(part.vertices).query(vertices)[1]
            part = cut(vertices, part.weights[nearest], triangles.astype(np.intp))
        parts.append(part)
    return _joined(parts, figure.skeleton)
