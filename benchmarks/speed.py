"""Times reading, scoring and kinematics beside their rivals: python benchmarks/speed.py DATA

DATA holds `study/` and `cmu/`. The rivals are in the `bench` dependency group.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from study_baseline import plain_range_error
from timing import race, report

from kinesic.motion import convert, describe, load, parse, score
from kinesic.motion.body.bones import PARENTS
from kinesic.motion.body.kinematics import forward_kinematics, pose_tree
from kinesic.motion.library import Library
from kinesic.motion.repair import repair
from kinesic.motion.scoring import range_error

WXYZ = [3, 0, 1, 2]


def study(data: Path) -> None:
    rows = csv.DictReader((data / "study" / "scores.csv").read_text("utf-8").splitlines())
    clips = [(data / "study" / row["file"], row["format"]) for row in rows]

    def ours() -> list[float]:
        return [range_error(load(*clip)).total for clip in clips]

    def theirs() -> list[float]:
        return [plain_range_error(*clip) for clip in clips]

    print(f"largest difference in range_error: {np.abs(np.subtract(ours(), theirs())).max():.4f}")
    times = [seconds / len(clips) for seconds in race(ours, theirs, rounds=3)]
    report(f"read, validate and range_error, each of {len(clips)} clips", *times, 1 / 5)


def command(data: Path) -> None:
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory() as folder:
        clips = [data / "study" / "formats" / "full-deg" / "1.json"]
        for name in ("wave", "salute"):
            clips.append(Path(folder, f"{name}.json"))
            clips[-1].write_text(Library([])[name].perform().text(), "utf-8")
        *ours, theirs = race(
            *(partial(run, [Path(sys.executable).with_name("kinesic"), "score", c]) for c in clips),
            partial(run, [sys.executable, "-c", "import numpy, jsonschema"]),
            rounds=41,  # With seven, the ratio moves by a tenth from run to run.
        )
    for clip, seconds in zip(clips, ours, strict=True):
        report(f"kinesic score {clip.name}", seconds, theirs, 1.2)


def kinematics(data: Path) -> None:
    """Give each library the file's own skeleton, and then the standard one with its fingers."""
    import pybvh
    from pybvh.spatial_coord import frames_to_node_positions
    from pymotion.io.bvh import BVH
    from pymotion.ops.skeleton import fk, fk_quat

    for name in ("02_01.bvh", "05_02.bvh", "14_06.bvh"):
        path, file = data / "cmu" / name, BVH()
        file.load(str(path))
        turns, places, parents, offsets, *_ = file.get_data()
        given = turns, places[:, 0], offsets, parents
        same = tuple(parents), offsets, np.roll(turns, -1, axis=-1), places[:, 0]
        np.testing.assert_allclose(pose_tree(*same).positions, fk(*given)[0], atol=1e-4)
        clip = load(path).clip()
        whole = clip.rotations[..., WXYZ].copy(), clip.root, clip.rig.offsets, PARENTS.clip(0)
        ours, ours_whole, *theirs, matrices_whole, quaternions_whole = race(
            partial(pose_tree, *same),
            partial(forward_kinematics, clip.rig, clip.rotations, clip.root),
            partial(frames_to_node_positions, pybvh.read_bvh_file(path)),
            *(partial(rival, *arrays) for arrays in (given, whole) for rival in (fk, fk_quat)),
            rounds=15,
        )
        work = f"kinematics of {name}, {len(turns)} frames"
        report(f"{work}, {len(parents)} bones", ours, min(theirs), 1 / 4)
        report(f"{work}, 55 bones", ours_whole, min(matrices_whole, quaternions_whole), 1 / 4)


def scaling(_data: Path) -> None:
    works = {
        "score": score,
        "describe": describe,
        "repair": repair,
        "convert": partial(convert, to="compressed-deg"),
    }
    for name in ("walk", "salute"):
        texts = [_repeated(name, times) for times in (10, 1)]
        for verb, work in works.items():
            times = race(*(lambda t=t, work=work: work(parse(t)) for t in texts), rounds=5)
            report(f"{verb}, ten times the frames of {name}", *times, 12)


def _repeated(gesture: str, times: int) -> str:
    """Return a gesture's clip played several times over, with a short rest after each."""
    clip = Library([])[gesture].perform().data
    starts = [turn * (clip["duration"] + 0.2) for turn in range(times)]
    tracks = [
        track
        | {"keys": [[start + time, value] for start in starts for time, value in track["keys"]]}
        for track in clip["tracks"]
    ]
    goals = [
        goal | {"start": start + goal["start"], "end": start + goal["end"]}
        for start in starts
        for goal in clip.get("goals", [])
    ]
    return json.dumps({"duration": starts[-1] + clip["duration"], "tracks": tracks, "goals": goals})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (study, command, kinematics, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    for part in [parts[options.only]] if options.only else parts.values():
        part(options.data)
