"""How far one set of weights is from another, and how far apart they put the skin."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Quats, length
from ...motion.errors import KinesicError
from ..deform import Blend, linear
from ..figure import Figure
from ..surface import Surface


@dataclass(frozen=True)
class Difference:
    """Distances are in centimetres on a body 1.75 m tall."""

    weight_l1: float
    """The mean over vertices of the summed differences in weight, within 0..2."""
    weight_l1_by_area: float
    mean_cm: float
    mean_cm_by_area: float
    rms_cm: float
    rms_cm_by_pose: tuple[float, ...]
    joint_cm: float


def compare(figure: Figure, reference: Figure, poses: Quats, blend: Blend = linear) -> Difference:
    """Pose two rigs of the same surface alike, each on its own skeleton."""
    areas = figure.surface.areas

    def posed(rig: Figure) -> Floats:
        return np.array(
            [blend(rig.surface.vertices, rig.weights, m) for m in rig.skeleton.pose(poses)]
        )

    gaps = 100 * length(posed(figure) - posed(reference))
    shared = figure.skeleton.present & reference.skeleton.present
    l1 = np.abs(figure.with_bones(shared).weights - reference.with_bones(shared).weights).sum(
        axis=1
    )
    return Difference(
        float(l1.mean()),
        float(np.average(l1, weights=areas)),
        float(gaps.mean()),
        float(np.average(gaps.mean(axis=0), weights=areas)),
        float(np.sqrt((gaps**2).mean())),
        tuple(np.sqrt((gaps**2).mean(axis=1)).tolist()),
        float(100 * length(figure.skeleton.joints - reference.skeleton.joints)[shared].mean()),
    )


def on_same_surface(reference: Figure, surface: Surface) -> Figure:
    """Return a reference rig on another file's surface, whose vertices may be in any order."""
    gaps, nearest = KDTree(reference.surface.vertices).query(surface.vertices)
    if np.mean(gaps) > 0.005:
        raise KinesicError(
            f"The reference is another mesh: its vertices are {100 * np.mean(gaps):.1f} cm away on "
            "average. Give a rig of the same mesh, in the same pose."
        )
    return Figure(surface, reference.skeleton, reference.weights[nearest])
