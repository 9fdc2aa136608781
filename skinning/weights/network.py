"""The graph network for weights, which corrects those of heat diffusion.

After RigNet it has a block on the skeleton, blocks on the mesh, and a head. A node of the mesh's
graph is a vertex paired with one of its candidate bones. The forward pass is written once, for
numpy arrays and PyTorch tensors alike.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import softmax

from ...motion import rotations as rot
from ...motion.arrays import Floats, Indices, dot, length, unit
from ...motion.body.bones import BODY_BONES, BONES
from ..graphs import row_means
from ..parameters import Parameters
from ..skeleton import MIRROR, TWINS, FittedSkeleton
from ..surface import Surface
from .heat import diffuse
from .pieces import stiffened
from .survey import survey

CANDIDATES, WIDTH = 5, 32
_ROUNDS = 2
_DEPTHS, _TRUST = (0.1, 0.16), (0.0, 0.7)
"""The network's share in the result, by the metres from a vertex to the nearest bone.

Around a limb the nearest bone is the right one, and the network only adds the habits of one
school of weight painting. On a deep trunk, a skirt or a pack, nearness says little.
"""

_KINDS = np.where(TWINS < BODY_BONES, TWINS, [14 + ("Thumb" in name) for name in BONES])
"""Both sides' bones are of one kind, and so are all fingers but the thumbs."""
_PAIR_FEATURES, _BONE_FEATURES = 19, _KINDS.max() + 3

SHAPES = {
    "bone": (_BONE_FEATURES, WIDTH),
    "kin": (WIDTH, WIDTH),
    "pair": (_PAIR_FEATURES, WIDTH),
    "mix": (WIDTH, WIDTH),
    **{f"{part}{n}": (WIDTH, WIDTH) for n in range(_ROUNDS) for part in ("own", "near", "rivals")},
    "head": (WIDTH, 1),
}
"""Each dense layer's inputs and outputs."""


class Graph(NamedTuple):
    candidates: Any
    """(vertices, CANDIDATES): rows of `bones`."""
    pairs: Any
    """(vertices * CANDIDATES, features); the first is the logarithm of the heat."""
    shares: Any
    """(vertices, CANDIDATES, 1): the heat."""
    neighbours: Any
    """A sparse matrix that averages each pair over the same bone's pairs at adjacent vertices."""
    bones: Any
    """(bones, features)"""
    kin: Any
    """A sparse matrix that averages each bone over its parent and children."""

    def among(self, vertices: Indices) -> "Graph":
        """Return the graph of only some vertices."""
        pairs = (vertices[:, None] * CANDIDATES + np.arange(CANDIDATES)).ravel()
        return self._replace(
            candidates=self.candidates[vertices],
            pairs=self.pairs[pairs],
            shares=self.shares[vertices],
            neighbours=self.neighbours[pairs][:, pairs],
        )


def forward(graph: Graph, parameters: Mapping[str, Any], rectify: Any) -> Any:
    """Return the logits of each vertex's candidates: (vertices, CANDIDATES)."""

    def dense(name: str, x: Any) -> Any:
        return x @ parameters[f"{name}.weight"] + parameters[f"{name}.bias"]

    bones = rectify(dense("bone", graph.bones))
    bones = bones + dense("kin", graph.kin @ bones)
    x = rectify(dense("pair", graph.pairs) + bones[graph.candidates.reshape(-1)])
    x = rectify(dense("mix", x))
    for n in range(_ROUNDS):
        rivals = (graph.shares * x.reshape(-1, CANDIDATES, WIDTH)).sum(1)
        heard = dense(f"own{n}", x) + dense(f"near{n}", graph.neighbours @ x)
        heard = heard.reshape(-1, CANDIDATES, WIDTH) + dense(f"rivals{n}", rivals)[:, None]
        x = x + rectify(heard).reshape(-1, WIDTH)
    return (dense("head", x)[:, 0] + 3 * graph.pairs[:, 0]).reshape(-1, CANDIDATES)


def learned(surface: Surface, skeleton: FittedSkeleton, parameters: Parameters) -> Floats:
    graph = build_graph(surface, skeleton)
    trust = np.interp(skeleton.distances(surface.vertices).min(axis=1), _DEPTHS, _TRUST)[:, None]
    # The network is run only where it has a say, and on the vertices that those hear from.
    heard, logits = trust[:, 0] > 0, np.zeros(graph.candidates.shape, np.float32)
    for _ in range(_ROUNDS):
        heard |= surface.adjacency @ heard > 0
    logits[heard] = forward(
        graph.among(np.flatnonzero(heard)), parameters, lambda x: np.maximum(x, 0)
    )
    shares = trust * softmax(logits, axis=1) + (1 - trust) * graph.shares[..., 0]
    weights = np.zeros((len(surface), len(BONES)))
    np.put_along_axis(weights, graph.candidates, shares, axis=1)
    return stiffened(weights, surface, skeleton)


def build_graph(surface: Surface, skeleton: FittedSkeleton) -> Graph:
    """Describe a mesh in terms that do not depend on its side, its rest pose or its size."""
    seen = survey(surface, skeleton)
    warmth = diffuse(surface, skeleton, seen)
    closest = seen.distances.min(axis=1, keepdims=True)
    merit = warmth + 0.02 * (closest / seen.distances) ** 2 + 1e-6 * skeleton.present
    candidates = np.argpartition(-merit, CANDIDATES, axis=1)[:, :CANDIDATES]

    def pick(values: Floats) -> Floats:
        return np.take_along_axis(values, candidates, axis=1)

    own = seen.distances[np.arange(len(surface)), seen.bones]
    girths = (np.bincount(seen.bones, surface.areas * own, len(BONES)) + 5e-8) / (
        np.bincount(seen.bones, surface.areas, len(BONES)) + 1e-6
    )
    spans = length(skeleton.tails - skeleton.joints) + 1e-3
    points, girth, span = surface.vertices[:, None], girths[candidates], spans[candidates]
    along = dot(points - skeleton.joints[candidates], skeleton.axes[candidates])
    outward = unit(points - skeleton.nearest_points(points, candidates))
    # In the T-pose, with the right side mirrored onto the left.
    sided = rot.rotate(skeleton.to_t_pose[candidates], outward)
    sided[..., 0] = np.where(
        MIRROR[candidates] == candidates,
        np.abs(sided[..., 0]),
        sided[..., 0] * np.sign(MIRROR[candidates] - candidates),
    )
    shares, in_piece = pick(warmth), surface.piece_mean @ warmth
    piece_areas = np.bincount(surface.pieces, surface.areas)[surface.pieces, None]
    features = [
        np.log(shares + 2e-3) / 3,
        2 * shares - 1,
        pick(in_piece[surface.pieces]) * 2 - 1,
        in_piece.max(axis=1)[surface.pieces, None] * 2 - 1,
        np.log(piece_areas / surface.areas.sum()).clip(-8) / 4,
        np.log(pick(seen.distances) / closest).clip(max=2),
        np.log(pick(seen.distances) / girth).clip(-2, 2),
        np.tanh(along / girth),
        np.tanh((span - along) / girth),
        np.tanh(along / 0.1),
        np.tanh((span - along) / 0.1),
        (along / span).clip(-1, 2),
        dot(outward, seen.normals[:, None]),
        candidates == seen.bones[:, None],
        seen.in_sight[:, None],
        np.log(own / 0.06)[:, None].clip(-2, 2),
        *np.moveaxis(sided, -1, 0),
    ]
    pairs = np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
    sizes = np.log(np.column_stack([spans / 0.15, girths / 0.06])).clip(-3, 3)
    kin = np.zeros((len(BONES), len(BONES)))
    kin[skeleton.bones[1:], skeleton.parents[skeleton.bones[1:]]] = 1
    return Graph(
        candidates,
        pairs.reshape(-1, _PAIR_FEATURES),
        shares[..., None].astype(np.float32),
        _same_bone_neighbours(surface, candidates),
        np.hstack([np.eye(_KINDS.max() + 1)[_KINDS], sizes], dtype=np.float32),
        row_means(sparse.csr_array(kin + kin.T)).astype(np.float32),
    )


def _same_bone_neighbours(surface: Surface, candidates: Indices) -> sparse.csr_array:
    slots = np.full((len(surface), len(BONES)), -1, np.int32)
    np.put_along_axis(slots, candidates, np.arange(candidates.size).reshape(candidates.shape), 1)
    here, there = surface.adjacency.nonzero()
    columns = slots[there[:, None], candidates[here]]
    rows = here[:, None] * CANDIDATES + np.arange(CANDIDATES)
    rows, columns = rows[columns >= 0], columns[columns >= 0]
    shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
    return sparse.csr_array((shares, (rows, columns)), (candidates.size,) * 2)
