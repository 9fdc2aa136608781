"""One body's files, in RigNet's layout: Y up, feet at 0, centred, the longest side 1."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from ...motion import rotations as rot
from ...motion.arrays import UP, Floats, Mask, Quats, Vectors
from ...motion.body.bones import BONE, BONES
from ...motion.disk import read_text
from ...motion.errors import KinesicError, quote
from ...motion.rigs.limits import require_finite
from ..archives import read_archive
from ..deform import linear
from ..figure import Figure
from ..rays import Rays
from ..skeleton import BODY, FittedSkeleton, fit_skeleton
from ..surface import Surface
from ..voxels import SIZE, Solid, geodesics, voxelise
from .bodies import FEWEST_VERTICES, MOST_VERTICES

SPLITS = ("train", "val", "test")
PATHS = (
    "obj/{}.obj",
    "rig_info/{}.txt",
    "obj_remesh/{}.obj",
    "rig_info_remesh/{}.txt",
    "vox/{}.binvox",
    "volumetric_geodesic/{}_volumetric_geo.npy",
    "pretrain_attention/{}.txt",
    "animations/{}.npz",
)
MAX_ANIMATION_BYTES = 256 * 2**20
_RAYS = 14
_EXTENT = 1.5
"""No coordinate of a sound body is larger."""


def body_files(
    number: int, full: Figure, simple: Figure, clips: dict[str, Quats]
) -> dict[str, bytes]:
    """Return the content of each of `PATHS`, by path."""
    shrink = np.eye(3, 4) / np.ptp(full.surface.vertices, axis=0).max()
    full, simple = (f.moved(np.tile(shrink, (len(BONES), 1, 1))) for f in (full, simple))
    solid = voxelise(simple.surface)
    distances = io.BytesIO()
    ends = rignet_bones(simple.skeleton)
    np.save(distances, geodesics(solid, simple.surface.vertices, *ends).astype(np.float32))
    contents = (
        _obj(full.surface),
        _rig(full),
        _obj(simple.surface),
        _rig(simple),
        _binvox(solid),
        distances.getvalue(),
        _lines(map(str, _attention(simple).astype(int))),
        _animations(simple, clips),
    )
    return {path.format(number): content for path, content in zip(PATHS, contents, strict=True)}


def rignet_bones(skeleton: FittedSkeleton) -> tuple[Vectors, Vectors]:
    """Return the bones' starts and ends: breadth first, with one of no length after each leaf."""
    pairs = []
    for parent, child in _breadth_first(skeleton):
        pairs.append((parent, child))
        if child not in skeleton.parents[skeleton.bones]:
            pairs.append((child, child))
    starts, ends = skeleton.joints[np.array(pairs).T]
    return starts, ends


def _breadth_first(skeleton: FittedSkeleton) -> list[tuple[int, int]]:
    queue = [0]
    for parent in queue:
        queue += [bone for bone in skeleton.bones if skeleton.parents[bone] == parent]
    return [(skeleton.parents[bone], bone) for bone in queue[1:]]


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _obj(surface: Surface) -> bytes:
    vertices = (f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in surface.vertices.tolist())
    faces = (f"f {a} {b} {c}" for a, b, c in (surface.triangles + 1).tolist())
    return _lines(vertices) + _lines(faces)


def _rig(figure: Figure) -> bytes:
    skeleton = figure.skeleton
    joints = [
        "joints {} {:.6f} {:.6f} {:.6f}".format(BONES[b], *skeleton.joints[b])
        for b in skeleton.bones
    ]
    skins = [f"skin {vertex}" for vertex in range(len(figure.surface))]
    for vertex, bone in np.argwhere(figure.weights >= 5e-5).tolist():
        skins[vertex] += f" {BONES[bone]} {figure.weights[vertex, bone]:.4f}"
    tree = [f"hier {BONES[parent]} {BONES[child]}" for parent, child in _breadth_first(skeleton)]
    return _lines([*joints, "root hips", *skins, *tree])


def _binvox(solid: Solid) -> bytes:
    """Encode runs of at most 255 cells, in which y varies fastest and then z."""
    cells = solid.filled.transpose(0, 2, 1).ravel()
    changes = np.flatnonzero(np.diff(cells)) + 1
    starts = np.union1d(changes, np.arange(0, len(cells), 255))
    runs = np.column_stack([cells[starts], np.diff(starts, append=len(cells))])
    corner = " ".join(f"{value:.6f}" for value in solid.corner)
    header = ["#binvox 1", f"dim {SIZE} {SIZE} {SIZE}", f"translate {corner}"]
    return _lines([*header, f"scale {solid.side:.6f}", "data"]) + runs.astype(np.uint8).tobytes()


def _attention(figure: Figure) -> Mask:
    """Mark the vertices near where rays from each joint, across its bone, meet the surface."""
    skeleton, surface = figure.skeleton, figure.surface
    angles = np.linspace(0, 2 * np.pi, _RAYS, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.zeros(_RAYS), np.sin(angles)])
    directions = rot.rotate(rot.arc(UP, skeleton.axes[skeleton.bones])[:, None], ring)
    origins = np.broadcast_to(skeleton.joints[skeleton.bones, None], directions.shape)
    rays = Rays(surface.vertices, surface.triangles)
    reach = rays.cast(origins.reshape(-1, 3), directions.reshape(-1, 3))[0].reshape(-1, _RAYS)
    near = reach < 2 * np.sort(reach, axis=1)[:, _RAYS // 5, None]
    hits = origins[near] + directions[near] * reach[near, None]
    return KDTree(hits).query(surface.vertices)[0] < 0.02


def _animations(figure: Figure, clips: dict[str, Quats]) -> bytes:
    """Store every frame's bone matrices, and the deformed vertices of each middle frame."""
    rotations, bones = np.array(list(clips.values())), figure.skeleton.bones
    matrices = figure.skeleton.pose(rotations.reshape(-1, len(BONES), 4))
    matrices = matrices.reshape(*rotations.shape[:3], 3, 4)
    middles = matrices[:, matrices.shape[1] // 2]
    deformed = [linear(figure.surface.vertices, figure.weights, middle) for middle in middles]
    content = io.BytesIO()
    np.savez(
        content,
        names=list(clips),
        bones=np.array(BONES)[bones],
        matrices=matrices[:, :, bones].astype(np.float32),
        deformed=np.array(deformed, np.float32),
    )
    return content.getvalue()


def read_split(folder: Path, split: str) -> list[int]:
    path = folder / f"{split}_final.txt"
    if not path.is_file():
        raise KinesicError(f"{folder} holds no finished data set. Make one with skin-dataset.")
    words = read_text(path, 2**20).split()
    if not all(word.isdecimal() and len(word) < 10 for word in words):
        raise KinesicError(f"{path} must list the bodies' numbers. Run skin-dataset again.")
    return list(dict.fromkeys(map(int, words)))


def read_body(folder: Path, number: int) -> tuple[Figure, Floats]:
    """Return a simplified body, and the bone matrices of all its frames (frames, bones, 3, 4)."""
    mesh, rig, animations = (folder / PATHS[index].format(number) for index in (2, 3, 7))
    try:
        figure = _read_rig(rig, _read_mesh(mesh))
        bones = figure.skeleton.bones
        frames = read_archive(animations, MAX_ANIMATION_BYTES)["matrices"]
        if frames.shape[2:] != (len(bones), 3, 4) or not frames.size:
            raise ValueError("the animations do not fit the rig")
        require_finite([frames], "An animation")
    except (KinesicError, ValueError, LookupError, OverflowError) as error:
        raise damaged(folder, number, error) from None
    return figure, np.concatenate(frames)[:, np.searchsorted(bones, figure.skeleton.owners)]


def damaged(folder: Path, number: int, cause: Exception) -> KinesicError:
    return KinesicError(
        f"Body {number} in {folder} is damaged: {quote(cause, 200)}. Run skin-dataset again to "
        "mend it."
    )


def _rows(path: Path) -> list[list[str]]:
    return [words for line in read_text(path, 2**22).splitlines() if (words := line.split())]


def _read_mesh(path: Path) -> Surface:
    rows = _rows(path)
    vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)
    triangles = np.array([row[1:] for row in rows if row[0] == "f"], np.intp) - 1
    if not FEWEST_VERTICES <= len(vertices) <= MOST_VERTICES:
        raise ValueError(f"the mesh must have {FEWEST_VERTICES} to {MOST_VERTICES} vertices")
    shaped = vertices.shape[1:] == triangles.shape[1:] == (3,)
    if not (shaped and 0 <= triangles.min() <= triangles.max() < len(vertices)):
        raise ValueError("the faces do not fit the vertices")
    if not (np.abs(vertices) <= _EXTENT).all():
        raise ValueError("the mesh's longest side is not 1")
    return Surface(vertices, triangles)


def _read_rig(path: Path, surface: Surface) -> Figure:
    joints, weights = np.full((len(BONES), 3), np.nan), np.zeros((len(surface), len(BONES)))
    for kind, name, *rest in _rows(path):
        if kind == "joints":
            joints[BONE[name]] = [float(word) for word in rest]
        elif kind == "skin":
            weights[int(name), [BONE[bone] for bone in rest[::2]]] = np.array(rest[1::2], float)
    present = np.abs(joints).max(axis=1) <= _EXTENT
    if not present[BODY].all():
        raise ValueError("a joint is missing, or far from the mesh")
    if not np.allclose(weights[:, present].clip(0, 1).sum(axis=1), 1, atol=0.01):
        raise ValueError("weights do not sum to 1")
    return Figure(surface, fit_skeleton(joints, present, surface.vertices), weights.clip(0, 1))
