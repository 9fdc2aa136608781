"""The humanoid without its appendages, which would mislead its joints, height and weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Indices, Mask, Vectors
from ...motion.body.bones import BONE
from ...motion.rigs.stance import nearest_axis
from ..joints.placement import USUAL_WAYS, find_turn, humanoid_logits, misfit, place_joints, turn_of
from ..model import Model
from ..parameters import Parameters
from ..scene import Scene
from ..skeleton import BODY, fit_skeleton
from ..surface import Surface
from .parts import Part, find_parts, seam_of

_DEPTHS = (0.1, 0.14, 0.22)
"""How far behind its chest a body may end, as shares of the mesh's height."""
_EARS = 0.22
"""The share of the height that long ears may take."""
_THRIFT = 12.0
"""The logit that cutting all away would be worth. Wings pass for arms, so the whole scores well."""
_CLEAR = 8.0
"""A logit that leaves no doubt about which side is the front."""
_CERTAIN = 10.0
"""A logit that leaves none about which end is up, however unusual that is for a file."""
_POINTS = 3000
_NO_PERSON = "its outline is not a person's"


@dataclass(frozen=True, eq=False)
class Body:
    """One reading of which part of a model is the humanoid. Its joints are placed on first use."""

    model: Model
    surface: Surface
    """That of the model, less the appendages."""
    logit: float
    """That it is a humanoid."""
    network: Parameters
    has_parts: bool = False
    """Whether what it leaves out was found to be appendages."""

    @cached_property
    def joints(self) -> Vectors:
        return place_joints(self.surface, self.network)

    @cached_property
    def doubt(self) -> str | None:
        """Why it may be no humanoid."""
        return _NO_PERSON if self.logit < 0 else self.doubt_with(self.joints)

    def doubt_with(self, joints: Vectors) -> str | None:
        """Say the same for corrected joints."""
        if self.logit < 0:
            return _NO_PERSON
        if _is_bird(joints, self.surface):
            return "its arms and legs are flat, as a bird's wings and tail are"
        return misfit(joints, self.surface)


def find_body(
    scene: Scene, network: Parameters, up: str | None, forward: str | None, appendages: bool
) -> Body:
    """Stand a mesh up, and tell its humanoid from its `appendages`.

    Parts are found from joints, and joints are misled by parts. So the joints are first placed on a
    rough cut of the mesh or, if that leads to no humanoid, on the whole.
    """
    turn, logit = find_turn(Surface(scene.vertices, scene.triangles), network, up, forward)
    model = Model.upright(scene, turn)
    found = nearest_axis(turn[1]), nearest_axis(turn[2])
    is_sure = logit >= (0 if found in USUAL_WAYS else _CERTAIN)
    if appendages and (not is_sure or _is_odd(model.surface)):
        ways = [way for way in USUAL_WAYS if up in (None, way[0]) and forward in (None, way[1])]
        if is_sure:
            # Wings may turn a body round, but do not lay it down.
            ways = [way for way in ways if way[0] == found[0]]
        ways = [found, *ways] if is_sure or found in ways else [*ways, found]
        rough = _best_cut(model, list(dict.fromkeys(ways)), network)
        if rough and (body := _without_parts(rough)) and not body.doubt:
            return body
    plain = Body(model, model.surface, logit, network)
    body = _without_parts(plain) if appendages else None
    return body if body and (not body.doubt or plain.doubt) else plain


def outside_parts(surface: Surface, parts: Sequence[Part]) -> Mask:
    return ~np.any([np.zeros(len(surface), dtype=bool), *(part.vertices for part in parts)], axis=0)


def spread_weights(surface: Surface, parts: Sequence[Part], weights: Floats) -> Floats:
    """Extend the weights of the body alone to its parts, which take those at their roots."""
    body = outside_parts(surface, parts)
    rows, vertices = np.cumsum(body) - 1, surface.vertices
    skin = KDTree(vertices[body])
    for part in parts:
        seam = body & seam_of(surface, part.vertices)
        anchors = np.union1d(skin.query(part.points[part.roots])[1], rows[seam])
        rows[part.vertices] = anchors[KDTree(skin.data[anchors]).query(vertices[part.vertices])[1]]
    return weights[rows]


def _cut_to(model: Model, kept: Mask, logit: float, network: Parameters) -> Body:
    if not kept.all():
        model = model.sized_by(kept)
    return Body(model, model.surface.only(kept), logit, network)


def _without_parts(rough: Body) -> Body | None:
    """Return the body that is left by the appendages that `rough`'s joints show, if any."""
    surface = rough.model.surface
    parts = find_parts(surface, fit_skeleton(rough.joints, BODY, rough.surface.vertices))
    if not parts:
        return None
    kept = outside_parts(surface, parts)
    (logit,) = humanoid_logits([surface.only(kept)], np.eye(3), rough.network)
    return replace(_cut_to(rough.model, kept, logit, rough.network), has_parts=True)


def _is_bird(joints: Vectors, surface: Surface) -> bool:
    """Seen from above, a bird has a person's outline. Unlike a paper doll, it has a deep trunk."""
    points = surface.points(4 * _POINTS)
    elbow, ankle, chest = joints[[BONE["leftLowerArm"], BONE["leftFoot"], BONE["chest"]]]
    sections = [
        points[np.abs(points[:, axis] - level) < 0.02]
        for axis, level in ((0, elbow[0]), (1, ankle[1] + 0.1), (1, chest[1]))
    ]
    if not all(map(len, sections)):
        return False
    # A big head or a skirt may be above or below the elbow, past a gap.
    cut = sections[0][np.argsort(sections[0][:, 1])]
    layers = np.cumsum(np.diff(cut[:, 1], prepend=-np.inf) > 0.04)
    sections[0] = cut[layers == layers[np.abs(cut[:, 1] - elbow[1]).argmin()]]
    arm, legs, trunk = (np.ptp(section, axis=0) for section in sections)
    return bool(arm[1] > 3 * arm[2] and trunk[2] > 2 * max(arm[2], legs[2]))


def _is_odd(surface: Surface) -> bool:
    """Return whether a mesh is deep or wide, or has something behind that changes its outline."""
    points = surface.points(_POINTS)
    width, height, depth = np.ptp(points, axis=0)
    front = points[:, 2] > points[:, 2].max() - 0.15 * height
    gaps = np.asarray(KDTree(points[front, :2]).query(points[:, :2])[0])
    return bool(depth > 0.4 * height or width > 1.15 * height or (gaps > 0.1).mean() > 0.1)


def _best_cut(model: Model, ways: list[tuple[str, str]], network: Parameters) -> Body | None:
    """Cut as much away from a mesh as still leaves something like a person."""
    whole = Surface(model.to_file(model.surface.vertices), model.surface.triangles)
    points, tried = whole.points(_POINTS), []
    for turn in (turn_of(*way) for way in ways):
        masks = _cuts(whole.vertices @ turn.T, points @ turn.T, model.surface.pieces)
        cuts = {rest: kept for kept in masks if (rest := whole.only(kept)).face_areas.any()}
        for rest, logit in zip(cuts, humanoid_logits(list(cuts), turn, network), strict=True):
            gain = _THRIFT * (1 - rest.face_areas.sum() / whole.face_areas.sum())
            tried += [(logit + gain, logit, turn, cuts[rest])] if logit > 0 else []
        if any(logit > _CLEAR for _, logit, _, _ in tried):
            break
    if not tried:
        return None
    _, logit, turn, kept = max(tried, key=lambda each: each[0])
    if np.array_equal(turn, model.turn):
        return _cut_to(model, kept, logit, network)
    turned = Model.upright(model.scene, turn)
    return _cut_to(turned, np.bincount(turned.merged, kept[model.merged]) > 0, logit, network)


def _cuts(vertices: Vectors, points: Vectors, pieces: Indices) -> Iterator[Mask]:
    """Yield the vertices that are left without the back, the top, or the widest pieces."""
    middle, height = np.median(points[:, 0]), np.ptp(points[:, 1])
    trunk = points[np.argsort(np.abs(points[:, 0] - middle))[: len(points) // 6]]
    for depth in _DEPTHS:
        yield vertices[:, 2] > np.quantile(trunk[:, 2], 0.97) - depth * height
    yield vertices[:, 1] < points[:, 1].max() - _EARS * height
    is_far = np.abs(vertices[:, 0] - middle) > 0.85 * np.abs(points[:, 0] - middle).max()
    yield ~np.isin(pieces, pieces[is_far])
