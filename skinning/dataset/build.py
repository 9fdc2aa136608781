"""Making, checking and splitting the data set. Bodies that are already there are kept."""

import hashlib
import json
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, as_completed
from pathlib import Path
from typing import Any

import numpy as np

from ...motion.arrays import Quats
from ...motion.disk import read_text, write_whole
from ...motion.errors import KinesicError
from ..figure import INFLUENCES, Figure
from .animations import choose_animations, deal
from .bodies import FEWEST_VERTICES, MOST_VERTICES, make_body
from .captures import fingerprint, read_captures
from .layout import PATHS, SPLITS, body_files
from .specimens import PATH as SPECIMENS
from .specimens import make_specimens, specimens_file

VERSION = 1
FEWEST_BODIES = 3
_ATTEMPTS = 10


def build_dataset(
    folder: Path,
    executor: Executor,
    *,
    bodies: int = 60,
    animations: int = 20,
    seed: int = 0,
    motion: Path | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    warn: Callable[[str], None] = lambda message: None,
) -> dict[str, list[int]]:
    """Write the data set, and return the ids in each split.

    A body depends only on the seed and its id, whichever worker makes it. Workers return the files'
    content, so a cluster needs no shared disk. The folder of `motion` is read here, and each worker
    is sent its share.
    """
    if bodies < FEWEST_BODIES or animations < 1 or seed < 0:
        raise KinesicError(
            f"A data set needs {FEWEST_BODIES} bodies or more, an animation or more, and a seed "
            "of 0 or more."
        )
    captures = read_captures(motion, folder, warn) if motion else {}
    settings = {"version": VERSION, "seed": seed, "animations": animations}
    _claim(folder, settings | ({"motion": fingerprint(captures)} if captures else {}))
    missing = [number for number in range(bodies) if not _is_whole(folder, number)]
    progress(bodies - len(missing), bodies)
    shares = {number: deal(captures, animations, seed, number) for number in missing}
    jobs = as_completed([executor.submit(_make, seed, n, animations, shares[n]) for n in missing])
    for done, job in enumerate(jobs, bodies - len(missing) + 1):
        for path, content in job.result().items():
            write_whole(folder / path, content)
        progress(done, bodies)

    shapes = {_record(folder, n)["sha256"][PATHS[0].format(n)]: n for n in range(bodies)}
    distinct = np.random.default_rng(seed).permutation(sorted(shapes.values()))
    held = max(1, round(0.15 * len(distinct)))
    parts = np.split(distinct, [len(distinct) - 2 * held, len(distinct) - held])
    splits = {name: sorted(ids.tolist()) for name, ids in zip(SPLITS, parts, strict=True)}
    for name, ids in splits.items():
        write_whole(folder / f"{name}_final.txt", "".join(f"{number}\n" for number in ids))
    return splits


def read_settings(folder: Path) -> str:
    """Return the text that says how a data set was made, unless it is of a later version."""
    text = read_text(path := folder / "dataset.json", 2**20).strip()
    try:
        is_newer = json.loads(text)["version"] > VERSION
    except (ValueError, LookupError, TypeError, RecursionError):
        raise KinesicError(f"{path} is damaged. Make the data set again in a new folder.") from None
    if is_newer:
        raise KinesicError(f"{folder} is from a newer kinesic. Upgrade to train on it.")
    return text


def defects(figure: Figure) -> list[str]:
    """Return what makes a body unfit to learn from."""
    vertices, weights = figure.surface.vertices, figure.weights
    joints = figure.skeleton.joints[figure.skeleton.bones]
    outside = (joints < vertices.min(axis=0) - 0.03) | (joints > vertices.max(axis=0) + 0.03)
    checks = {
        "a vertex is not a number": not np.isfinite(vertices).all(),
        "weights do not sum to 1": not np.allclose(weights.sum(axis=1), 1),
        "a vertex has too many bones": (weights > 0).sum(axis=1).max() > INFLUENCES,
        "a joint is outside the mesh": outside.any(),
        "triangles have no area": (figure.surface.face_areas < 1e-12).mean() > 0.01,
    }
    return [defect for defect, found in checks.items() if found]


def _make(seed: int, number: int, animations: int, captured: dict[str, Quats]) -> dict[str, bytes]:
    """Return a body's files. Its record comes last, and so marks the others as written."""
    random, rejected = np.random.default_rng([seed, number]), []
    for _ in range(_ATTEMPTS):
        body = make_body(random)
        found = defects(body.full) + defects(body.simple)
        if not FEWEST_VERTICES <= len(body.simple.surface) <= MOST_VERTICES:
            found.append("the simplified mesh has too few or too many vertices")
        if not found:
            files = body_files(
                number, body.full, body.simple, choose_animations(animations, random, captured)
            )
            files[SPECIMENS.format(number)] = specimens_file(
                make_specimens(body.simple, seed, number)
            )
            sums = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
            record = body.recipe | {"rejected": rejected, "sha256": sums}
            return files | {f"bodies/{number}.json": json.dumps(record, indent=1).encode()}
        rejected += found
    raise KinesicError(f"Body {number} fails its checks: {rejected[-1]}. Try another --seed.")


def _record(folder: Path, number: int) -> dict[str, Any]:
    return json.loads(read_text(folder / f"bodies/{number}.json"))


def _is_whole(folder: Path, number: int) -> bool:
    try:
        sums = _record(folder, number)["sha256"]
        return all(
            hashlib.sha256((folder / path).read_bytes()).hexdigest() == sums[path]
            for path in (pattern.format(number) for pattern in (*PATHS, SPECIMENS))
        )
    except (KinesicError, OSError, ValueError, KeyError, TypeError):
        return False


def _claim(folder: Path, settings: Mapping[str, int | str]) -> None:
    """Refuse a folder that holds anything but this same data set."""
    path, text = folder / "dataset.json", json.dumps(settings)
    if path.exists():
        if (found := read_text(path).strip()) != text:
            if _before_motion(found) == _before_motion(text):
                made = "other captured motion" if '"motion"' in found else "no captured motion"
                raise KinesicError(
                    f"{folder} holds a data set made with {made}. Resume it with --motion as it "
                    "was then, with the same files, or choose another folder."
                )
            raise KinesicError(
                f"{folder} holds a data set made with {found[:100]}. Resume it with those "
                "settings, or choose another folder."
            )
    elif folder.is_dir() and any(folder.iterdir()):
        raise KinesicError(f"{folder} holds other files. Choose a new or empty folder.")
    write_whole(path, text + "\n")


def _before_motion(settings: str) -> str:
    """Return the text of the settings, up to the captured motion's fingerprint, which is last."""
    return settings.rstrip("}").partition(', "motion"')[0]
