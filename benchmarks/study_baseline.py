"""The study's score as one would first write it: json, jsonschema and SciPy, joint by joint."""

import json
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from jsonschema import Draft202012Validator
from scipy.spatial.transform import Rotation

from kinesic.motion.formats.study.rig import JOINT, RANGES
from kinesic.schemas import load_schema


def plain_range_error(path: Path, format: str) -> float:
    data = json.loads(path.read_text("utf-8"))
    list(_validator(format).iter_errors(data))
    total = 0.0
    for joint, keys in _keys(data, format):
        if format.endswith("-deg"):
            rotations = Rotation.from_euler("YXZ", keys[:, [1, 0, 2]], degrees=True)
        else:
            keys[~keys.any(axis=1), 3] = 1
            rotations = Rotation.from_quat(keys)
        with warnings.catch_warnings(action="ignore"):  # Of gimbal lock.
            degrees = rotations.as_euler("YXZ", degrees=True)[:, [1, 0, 2]]
        low, high = RANGES[JOINT[joint]].T
        past, width = (degrees - low) % 360, high - low
        total += (np.minimum(past - width, 360 - past).clip(0).max(axis=0) / width).sum()
    return total


@cache
def _validator(format: str) -> Draft202012Validator:
    return Draft202012Validator(load_schema(format))


def _keys(data: dict, format: str) -> Iterator[tuple[str, np.ndarray]]:
    tracks = [t for t in data.get("keyframes", []) if "Rotation" in t["propertyName"]]
    if format.startswith("tokens"):
        joints = {joint: rows for joint, rows in data.items() if joint in JOINT}
    elif format.startswith("compressed"):
        joints = {track["path"]: track["value"] for track in tracks}
    else:
        curves: dict[str, dict[str, list[float]]] = {}
        for track in (track for track in tracks if track["curve"]):
            values = [point["value"] for point in track["curve"]]
            curves.setdefault(track["path"], {})[track["propertyName"][-1]] = values
        joints = {}
        for joint, axes in curves.items():
            columns = [axes.get(a, [0]) for a in ("xyz" if format.endswith("-deg") else "xyzw")]
            count = max(map(len, columns))
            joints[joint] = list(
                zip(*(c + c[-1:] * (count - len(c)) for c in columns), strict=True)
            )
    return ((joint, np.array(rows, float)) for joint, rows in joints.items() if rows)
