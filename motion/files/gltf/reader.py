"""A glTF's animations, sampled into takes."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ... import rotations as rot
from ...arrays import Floats
from ...errors import KinesicError
from ...rigs.limits import MAX_FRAMES, MAX_POSES, require_finite
from ...rigs.skeleton import Take
from ..keyed import frame_grid, hermite, locate
from ..source import Source, require_few_animations
from .container import last_added
from .document import Gltf, open_gltf, well_formed
from .kept import GltfSource
from .skins import skins_of
from .vrm import ANIMATION

MAX_KEYS = 3 * MAX_POSES
"""In one animation: enough to place, turn and scale every node in every pose."""

_VALUES_A_KEY = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}
_WIDTHS = {"rotation": 4, "translation": 3, "scale": 3}


def read_gltf(path: Path) -> Source:
    return gltf_source(open_gltf(path))


def gltf_source(gltf: Gltf) -> Source:
    if gltf.format == "vrma" and not gltf.extension(ANIMATION).get("humanoid"):
        raise KinesicError(
            "The VRM animation has no humanoid, and expressions and gaze are not read. Give one "
            "that moves the body."
        )
    with well_formed("list of animations"):
        animations = gltf.document.get("animations", [])
        require_few_animations(len(animations))
        names = tuple(str(animation.get("name") or "") for animation in animations)
    added = last_added(gltf.document)
    return GltfSource(
        gltf.format,
        gltf.skeleton,
        names,
        partial(_take, gltf),
        gltf=gltf,
        added=added,
        skins=skins_of(gltf),
    )


def _take(gltf: Gltf, index: int) -> Take:
    animation = gltf.item("animations", index)
    with well_formed(f"animations[{index}]"):
        samplers = _samplers(gltf, animation)
        _require_few_keys([_key_count(gltf, sampler) for sampler in samplers.values()])
        key_times = {i: _key_times(gltf, i) for i in {s["input"] for s in samplers.values()}}
        # An animation begins at 0, and holds its first keys until their time comes.
        times = frame_grid(key_times.values(), len({node for node, _ in samplers}), start=0.0)
        tracks: dict[str, dict[int, Floats]] = {path: {} for path in _WIDTHS}
        for (node, path), sampler in samplers.items():
            values = gltf.accessor(sampler["output"]).astype(float)
            require_finite([values], "The animation")
            if values.shape[1:] != (_WIDTHS[path],):
                raise ValueError(f"a {path} needs {_WIDTHS[path]} numbers")
            own_times = key_times[sampler["input"]]
            tracks[path][node] = _sample(own_times, values, _interpolation(sampler), times)
        name = str(animation.get("name") or "")
    rotations, translations, scales = tracks.values()
    return Take(name, float(times[-1] - times[0]), len(times), rotations, translations, scales)


def _samplers(gltf: Gltf, animation: dict[str, Any]) -> dict[tuple[int, str], dict[str, Any]]:
    """Return the sampler of each node and path that counts."""
    samplers, bones = {}, gltf.skeleton.declared
    # In a VRM animation no bone is scaled, and only the hips are moved.
    rigid = {node for node in bones.values() if gltf.format == "vrma"}
    for channel in animation["channels"]:
        node, path = channel["target"].get("node"), channel["target"]["path"]
        if node is None or path not in _WIDTHS:
            continue
        gltf.item("nodes", node)
        if channel["sampler"] not in range(len(animation["samplers"])):
            raise ValueError("a channel has no sampler")
        travels = path == "translation" and node == bones.get("hips")
        if node not in rigid or path == "rotation" or travels:
            samplers[node, path] = animation["samplers"][channel["sampler"]]
    return samplers


def _interpolation(sampler: dict[str, Any]) -> str:
    if (name := sampler.get("interpolation", "LINEAR").strip().upper()) not in _VALUES_A_KEY:
        raise ValueError(f"{name} is no interpolation")
    return name


def _key_count(gltf: Gltf, sampler: dict[str, Any]) -> int:
    times, values = gltf.count(sampler["input"]), gltf.count(sampler["output"])
    if values != times * _VALUES_A_KEY[_interpolation(sampler)]:
        raise ValueError(f"it has {times} key times and {values} values")
    return times


def _require_few_keys(counts: list[int]) -> None:
    if max(counts, default=0) > MAX_FRAMES or sum(counts) > MAX_KEYS:
        raise KinesicError(
            f"The animation is over the limit of {MAX_FRAMES:,} keys in a curve, or {MAX_KEYS:,} "
            "in all. Split it up."
        )


def _key_times(gltf: Gltf, accessor: int) -> Floats:
    times = gltf.accessor(accessor).astype(float)
    require_finite([times], "The animation")
    # Some exporters repeat a time to make a step. An accessor that stores nothing repeats them all.
    distinct = len(np.unique(times))
    if times.ndim != 1 or (np.diff(times) < 0).any() or not 0 < len(times) <= 3 * distinct:
        raise ValueError("its key times do not rise")
    return times


def _sample(key_times: Floats, values: Floats, interpolation: str, times: Floats) -> Floats:
    cubic, turning = interpolation == "CUBICSPLINE", values.shape[1] == 4
    keys = values[1::3] if cubic else values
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
