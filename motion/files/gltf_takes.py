"""A glTF's animations, sampled into takes."""

from functools import partial
from pathlib import Path

import numpy as np

from .. import rotations as rot
from ..arrays import Floats
from ..errors import KinesicError
from ..rigs.armature import MAX_POSES, Take, require_finite
from .gltf_reader import Gltf, open_gltf, well_formed
from .keyed import frame_grid, hermite, locate
from .source import Source

_WIDTHS = {"rotation": 4, "translation": 3, "scale": 3}


def read_gltf(path: Path) -> Source:
    return gltf_source(open_gltf(path))


def gltf_source(gltf: Gltf) -> Source:
    with well_formed("list of animations"):
        names = tuple(str(item.get("name") or "") for item in gltf.document.get("animations", []))
    return Source(gltf.format, gltf.armature, names, partial(_take, gltf), gltf=gltf)


def _take(gltf: Gltf, index: int) -> Take:
    animation = gltf.item("animations", index)
    with well_formed(f"animations[{index}]"):
        samplers = {
            (target["node"], target["path"]): animation["samplers"][channel["sampler"]]
            for channel in animation["channels"]
            if "node" in (target := channel["target"]) and target["path"] in _WIDTHS
        }
        keys = sum(gltf.item("accessors", s["output"])["count"] for s in samplers.values())
        if keys > 3 * MAX_POSES:
            raise KinesicError(f"The animation has {keys:,} keys, over the limit. Split it up.")
        key_times = {i: _key_times(gltf, i) for i in {s["input"] for s in samplers.values()}}
        times = frame_grid(key_times.values(), len({node for node, _ in samplers}))
        tracks: dict[str, dict[int, Floats]] = {path: {} for path in _WIDTHS}
        for (node, path), sampler in samplers.items():
            gltf.item("nodes", node)
            values = gltf.accessor(sampler["output"]).astype(float)
            require_finite([values], "The animation")
            if values.shape[1:] != (_WIDTHS[path],):
                raise ValueError(f"a {path} needs {_WIDTHS[path]} numbers")
            interpolation = sampler.get("interpolation", "LINEAR")
            tracks[path][node] = _sample(key_times[sampler["input"]], values, interpolation, times)
        name = str(animation.get("name") or "")
    rotations, translations, scales = tracks.values()
    return Take(name, float(times[-1] - times[0]), len(times), rotations, translations, scales)


def _key_times(gltf: Gltf, accessor: int) -> Floats:
    times = gltf.accessor(accessor).astype(float)
    require_finite([times], "The animation")
    if times.ndim != 1 or not len(times) or (np.diff(times) < 0).any():
        raise ValueError("its key times do not rise")
    return times


def _sample(key_times: Floats, values: Floats, interpolation: str, times: Floats) -> Floats:
    cubic, turning = interpolation == "CUBICSPLINE", values.shape[1] == 4
    keys = values[1::3] if cubic else values
    if len(values) != len(key_times) * (3 if cubic else 1):
        raise ValueError(f"it has {len(key_times)} key times and {len(values)} values")
    if len(keys) == 1:
        sampled = np.repeat(keys, len(times), axis=0)
    elif cubic:
        sampled = hermite(key_times, keys, values[::3], values[2::3], times)
    else:
        before, amount, _ = locate(key_times, times)
        amount = np.floor(amount) if interpolation == "STEP" else amount
        start, end = keys[before], keys[before + 1]
        if turning:
            return rot.slerp(rot.normalise(start), rot.normalise(end), amount)
        return start + (end - start) * amount[:, None]
    return rot.normalise(sampled) if turning else sampled
