"""Clips and the mannequin as compact JSON, which `assets/unpack.js` reads."""

import base64
import zlib
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...motion import Clip, Finding
from ...motion import rotations as rot
from ...motion.body.bones import BONES, PARENTS
from ...motion.body.rig import STANDARD_RIG
from ...motion.clip import FPS
from ...motion.mannequin import COLOURS, Paint, mannequin, on_mannequin

_TURN_STEP = 1 / 1024
"""Of a quaternion's components: about a tenth of a degree."""
_METRE_STEP = 0.0005
_LARGEST = 2**29


def pack_clip(clip: Clip, fps: float = FPS) -> dict[str, Any]:
    """Return a clip on the mannequin's rig, at no more than `fps`."""
    clip = on_mannequin(clip.resample(min(fps, clip.fps)))
    return {
        "duration": clip.duration,
        "rotations": _pack(rot.continuous(clip.rotations).reshape(clip.frames, -1), _TURN_STEP),
        "root": _pack(clip.root, _METRE_STEP),
    }


def pack_findings(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """Return findings as the player takes them, for its timeline and for rings round joints."""
    return [finding.to_json() | {"bone": finding.bone} for finding in findings]


@cache
def pack_mannequin() -> dict[str, Any]:
    """Return the standard skeleton and the mesh that is bound to it."""
    mesh = mannequin()
    return {
        "names": BONES,
        "parents": PARENTS.tolist(),
        "colours": [COLOURS[paint] for paint in Paint],
        "rest": _pack(STANDARD_RIG.positions, _METRE_STEP),
        "positions": _pack(mesh.positions, _METRE_STEP),
        "normals": _pack(mesh.normals, 1 / 64),
        "bones": _pack(mesh.bones, 1),
        "weights": _pack(mesh.weights, 1 / 128),
        "triangles": _pack(mesh.triangles, 1),
        "paints": _pack(mesh.paints[:, None], 1),
    }


def _pack(table: ArrayLike, step: float) -> dict[str, Any]:
    """Round a table (rows, columns) to multiples of `step`, and deflate its rows' differences."""
    steps = np.clip(np.rint(np.asarray(table) / step), -_LARGEST, _LARGEST).astype(np.int64)
    changes = np.diff(steps, axis=0, prepend=0).T.ravel()
    # With the sign in the lowest bit and like bytes together, three bytes in four are zeros.
    unsigned = ((changes << 1) ^ (changes >> 63)).astype("<u4")
    planes = unsigned.view(np.uint8).reshape(-1, 4).T.tobytes()
    data = base64.b64encode(zlib.compress(planes)).decode()
    return {"rows": len(steps), "step": step, "data": data}
