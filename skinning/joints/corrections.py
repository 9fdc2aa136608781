"""The small file in which a user corrects joints' positions."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...motion.arrays import Vectors
from ...motion.body.bones import BONES
from ...motion.disk import read_text
from ...motion.errors import KinesicError, unknown
from ...motion.rigs.limits import LARGEST

VERSION = 1
_BONES = {bone.lower(): bone for bone in BONES}
_EXAMPLE = '{"joints": {"leftLowerArm": [0.42, 1.4, 0]}}'


def write_joints(joints: Mapping[str, Vectors]) -> str:
    """Return the file's text, a joint a line. Positions are in the mesh's own space and units."""
    size = max(float(np.ptp(list(joints.values()), axis=0).max()), 1e-30)
    digits = 4 - int(np.floor(np.log10(size)))
    lines = (
        f'    "{name}": {(place.round(digits) + 0.0).tolist()}' for name, place in joints.items()
    )
    return f'{{\n  "version": {VERSION},\n  "joints": {{\n' + ",\n".join(lines) + "\n  }\n}\n"


def read_joints(path: str | os.PathLike[str]) -> dict[str, Vectors]:
    text = read_text(path, limit=2**20)
    try:
        return _parse(json.loads(text))
    except (ValueError, RecursionError) as error:
        cause = f"the text is not JSON ({error}). --save-joints writes a file to start from."
    except KinesicError as error:
        cause = str(error)
    raise KinesicError(f"In {path}, {cause}")


def _parse(data: Any) -> dict[str, Vectors]:
    fields = {name.lower(): value for name, value in data.items()} if isinstance(data, dict) else {}
    if str(fields.pop("version", VERSION)) not in (f"{VERSION}", f"{VERSION}.0"):
        raise KinesicError(f"the version is not {VERSION}. Upgrade kinesic.")
    listed = fields.get("joints", fields)
    if not (listed and isinstance(listed, dict)):
        raise KinesicError(f"there are no joints. Write {_EXAMPLE}.")
    joints = {}
    for name, place in listed.items():
        if (bone := _BONES.get(name.strip().lower().replace("_", ""))) is None:
            raise KinesicError(f"there is {unknown('joint', name, BONES)}")
        try:
            joints[bone] = np.array(place, float).reshape(3)
            if not (np.abs(joints[bone]) < LARGEST).all():
                raise ValueError
        except (ValueError, TypeError, OverflowError):
            raise KinesicError(f"{bone} needs three numbers, as in {_EXAMPLE}.") from None
    return joints
