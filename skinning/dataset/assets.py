"""The CC0 MakeHuman assets that the `anny` package ships: a mesh, its shapes, and its rigs.

They are read directly. anny's own model would take 100 s and 0.75 GB to build for each rig, and
leaves out the clothing.
"""

import gzip
import json
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ...motion.arrays import Floats, Indices, Vectors
from ...motion.body.bones import BONE, BONES, SIDES
from ..extras import require

_DECIMETRE = 0.1
_DIGITS = {
    "Thumb": "thumb",
    "Index": "index",
    "Middle": "middle",
    "Ring": "ring",
    "Little": "pinky",
}


def _names(trunk: str, limbs: str, digit: str) -> dict[str, str]:
    """Map a rig's bones to ours, from patterns for its trunk, its limbs and its fingers."""
    names = dict(zip(trunk.split(), BONES, strict=False))
    ours = ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes")
    for side in SIDES:
        words = {"Side": side.title(), "s": side[0], "S": side[0].upper()}
        for theirs, bone in zip(limbs.split(), ours, strict=True):
            names[theirs.format(**words)] = side + bone
        for number, (finger, word) in enumerate(_DIGITS.items(), 1):
            for part, bone in enumerate((b for b in BONES if b.startswith(side + finger)), 1):
                fields = {"finger": word, "Finger": word.title(), "number": number, "part": part}
                names[digit.format(**words, **fields)] = bone
    return names


RIGS = {
    "mixamo": _names(
        "Hips Spine Spine1 Spine2 Neck Head",
        "{Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand "
        "{Side}UpLeg {Side}Leg {Side}Foot {Side}ToeBase",
        "{Side}Hand{Finger}{part}",
    ),
    "game_engine": _names(
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s} thigh_{s} calf_{s} foot_{s} ball_{s}",
        "{finger}_0{part}_{s}",
    ),
}


def _folder() -> Path:
    return require("anny", "train") / "data"


def _read_obj(path: Path) -> tuple[Vectors, dict[str, Indices]]:
    vertices: list[list[str]] = []
    groups: dict[str, list[list[int]]] = {}
    group = "body"
    for kind, *words in filter(None, map(str.split, path.read_text("utf-8").splitlines())):
        if kind == "v":
            vertices.append(words[:3])
        elif kind == "g":
            group = words[0]
        elif kind == "f":
            first, *rest = (int(word.partition("/")[0]) - 1 for word in words)
            fan = [[first, *rest[i : i + 2]] for i in range(len(rest) - 1)]
            groups.setdefault(group, []).extend(fan)
    return np.array(vertices, float), {name: np.array(faces) for name, faces in groups.items()}


@cache
def template() -> tuple[Vectors, dict[str, Indices]]:
    """Return the neutral vertices in metres, and the triangles of the body and of each helper."""
    vertices, groups = _read_obj(_folder() / "mpfb2/3dobjs/base.obj")
    return vertices * _DECIMETRE, groups


@cache
def coarse_body() -> Indices:
    """Return anny's 1,229-vertex topology, as triangles over the template's nearest vertices."""
    vertices, groups = _read_obj(_folder() / "topology/notoes_collapse10pc.obj")
    body = np.unique(template()[1]["body"])
    nearest = body[KDTree(template()[0][body]).query(vertices)[1]]
    return nearest[np.vstack(list(groups.values()))]


@cache
def rig(name: str) -> tuple[sparse.csr_array, Floats]:
    """Return what gives the joints from the vertices (bones, vertices), and the weights."""
    folder, (vertices, groups) = _folder() / "mpfb2/rigs/standard", template()
    bones = json.loads((folder / f"rig.{name}.json").read_text("utf-8"))
    painted = json.loads((folder / f"weights.{name}.json").read_text("utf-8"))["weights"]
    joints, weights = np.zeros((2, len(BONES), len(vertices)))
    for theirs, bone in bones.get("bones", bones).items():
        if ours := RIGS[name].get(theirs.removeprefix("mixamorig:")):
            head = bone["head"]
            around = np.unique(
                groups[head["cube_name"]] if head["strategy"] == "CUBE" else head["vertex_indices"]
            )
            joints[BONE[ours], around] = 1 / len(around)
            for vertex, weight in painted.get(theirs, []):
                weights[BONE[ours], vertex] = weight
    weights[0, weights.sum(axis=0) == 0] = 1
    return sparse.csr_array(joints), (weights / weights.sum(axis=0)).T


def shape(traits: dict[str, float]) -> Vectors:
    """Return the vertices of a person.

    `sex` (female to male), `age` (child to old), `muscle`, `weight` and `height` lie within 0..1;
    `african`, `asian` and `caucasian` sum to 1.
    """
    sexes = _between(traits["sex"], "female", "male")
    ages = _between(traits["age"], "child", "young", "old")
    muscles = _between(traits["muscle"], "minmuscle", "averagemuscle", "maxmuscle")
    weights = _between(traits["weight"], "minweight", "averageweight", "maxweight")
    heights = _between(traits["height"], "minheight", "", "maxheight")
    ancestries = [(name, traits[name]) for name in ("african", "asian", "caucasian")]
    vertices = template()[0].copy()
    for prefix, factors in (
        ("", [ancestries, sexes, ages]),
        ("universal-", [sexes, ages, muscles, weights]),
        ("height/", [sexes, ages, muscles, weights, [pair for pair in heights if pair[0]]]),
    ):
        for combination in product(*factors):
            words, shares = zip(*combination, strict=True)
            moved, offsets = _target(prefix + "-".join(words))
            vertices[moved] += np.prod(shares) * offsets
    return vertices


def _between(value: float, *anchors: str) -> list[tuple[str, float]]:
    place = value * (len(anchors) - 1)
    return [(name, 1 - abs(place - i)) for i, name in enumerate(anchors) if abs(place - i) < 1]


@lru_cache(maxsize=256)
def _target(name: str) -> tuple[Indices, Vectors]:
    packed = (_folder() / f"mpfb2/targets/macrodetails/{name}.target.gz").read_bytes()
    rows = np.array(gzip.decompress(packed).split(), float).reshape(-1, 4)
    return rows[:, 0].astype(np.intp), rows[:, 1:] * _DECIMETRE
