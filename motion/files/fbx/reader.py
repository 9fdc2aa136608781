"""Reading FBX through ufbx, in a process of its own."""

import io
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import rotations as rot
from ...clip import FPS
from ...disk import decode, read_bytes
from ...errors import KinesicError, quote
from ...rigs.bind_pose import Skin
from ...rigs.faces.controls import Controls, Morph
from ...rigs.limits import require_finite
from ...rigs.skeleton import Skeleton, Take
from ..keyed import frame_grid
from ..source import Source, require_few_animations
from . import worker

MAX_BYTES = 512 * 2**20
MAX_SECONDS = 120
MAX_MEMORY = 4 * 2**30
"""What ufbx gets for one job."""

_BINARY = b"Kaydara FBX Binary"


def read_fbx(path: Path) -> Source:
    found = ask(path, "skeleton")
    rest, bones, unit = found["transforms"], found["bones"], float(found["unit"])
    require_finite([rest], "The skeleton")
    require_few_animations(len(found["stacks"]))
    skeleton = Skeleton(
        tuple(found["names"].tolist()),
        found["parents"],
        rest[:, :3],
        rot.normalise(rest[:, 3:7]),
        rest[:, 7:],
        bones if bones.any() else ~bones,
        unit=unit if 1e-6 < unit < 1e6 else None,
    )
    names = tuple(found["stack_names"].tolist())
    fps = float(found["fps"]) if 1 <= found["fps"] <= 1000 else FPS
    shapes = zip(found["shape_nodes"].tolist(), found["shape_names"].tolist(), strict=True)
    controls = Controls(tuple(Morph(node, slot, name) for slot, (node, name) in enumerate(shapes)))

    def take(index: int) -> Take:
        require_finite([found["stack_times"][index]], "The animation")
        times = frame_grid([found["stack_times"][index]], len(rest), fps)
        moved = ask(path, "take", found["stacks"][index], times[0], times[-1], len(times))
        rotations, translations, scales = (
            {
                node: track[:, columns]
                for node, track in zip(moved["nodes"].tolist(), moved["transforms"], strict=True)
                if (track[:, columns] != rest[node, columns]).any()
            }
            for columns in (slice(3, 7), slice(0, 3), slice(7, 10))
        )
        duration = float(times[-1] - times[0])
        morphs = (controls.morphs[shape] for shape in moved["shapes"].tolist())
        weights = dict(zip(morphs, moved["weights"], strict=True))
        return Take(
            names[index], duration, len(times), rotations, translations, scales, weights=weights
        )

    binds = np.tile(np.eye(4), (len(found["bound"]), 1, 1))
    binds[:, :3] = found["binds"].reshape(-1, 4, 3).swapaxes(1, 2)
    skins = (Skin(found["bound"].tolist(), binds),) if len(binds) else ()
    return Source("fbx", skeleton, names, take, skins=skins, controls=controls)


def ask(path: Path, job: str, *arguments: object) -> dict[str, NDArray[Any]]:
    """Run one of `worker.JOBS` on a file, and return its arrays."""
    if find_spec("ufbx") is None:
        raise KinesicError(
            'Reading FBX needs an extra. In kinesic\'s folder, run: pip install ".[fbx]"'
        )
    if not (raw := read_bytes(path, MAX_BYTES)):
        raise KinesicError("The file is empty. Export it again.")
    if not raw.startswith(_BINARY):
        raw = decode(raw, path).encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    command = [sys.executable, "-P", worker.__file__, *map(str, (MAX_MEMORY, job, *arguments))]
    try:
        done = subprocess.run(command, input=raw, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        cause = f"reading it took over {MAX_SECONDS} s"
    else:
        if done.returncode == 0:
            with np.load(io.BytesIO(done.stdout), allow_pickle=False) as arrays:
                return dict(arrays)
        said = done.stderr.decode(errors="backslashreplace").strip().rpartition("\n")[2]
        cause = f"ufbx says {quote(said, 120)}" if said else "ufbx crashed on it"
    raise KinesicError(f"The file cannot be read as FBX: {cause}. Export it again, or as GLB.")
