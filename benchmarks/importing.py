"""How well real files are imported: python benchmarks/importing.py DATA

DATA holds bvh/, cmu/, characters/ and study/exports/. Needs bvhio and the `fbx` extra.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinesic.motion import Clip, KinesicError, load, score
from kinesic.motion import rotations as rot
from kinesic.motion.body.bones import BONE
from kinesic.motion.files.kinds import has_reader
from kinesic.motion.files.readers import open_source
from kinesic.motion.files.rigged import read_rigged
from kinesic.motion.formats.study import rig
from kinesic.motion.rigs.bone_map import map_bones
from kinesic.motion.rigs.bones import REQUIRED


def off_bvhio(path: Path, frames: int = 12) -> float:
    """Return how far our raw joints are from bvhio's in some frames, over the skeleton's size."""
    import bvhio

    lines = path.read_text("utf-8").strip().splitlines()
    start = next(n for n, line in enumerate(lines) if line.startswith("Frame Time")) + 1
    rows = [line for line in lines[start:] if line.strip()]
    chosen = np.unique(np.linspace(0, len(rows) - 1, frames).astype(int))
    with tempfile.TemporaryDirectory() as folder:  # bvhio takes minutes over whole files.
        short = Path(folder, "short.bvh")
        head = [*lines[: start - 2], f"Frames: {len(chosen)}", lines[start - 1]]
        short.write_text("\n".join([*head, *(rows[frame] for frame in chosen), ""]), "utf-8")
        root = bvhio.readAsHierarchy(str(short))
    theirs = []
    for frame in range(len(chosen)):
        root.loadPose(frame)
        theirs.append([tuple(joint.PositionWorld) for joint, _, _ in root.layout()])
    source = open_source(path)
    joints = np.flatnonzero(source.skeleton.joints).tolist()
    ours = source.skeleton.play(source.take(0), joints).positions[chosen]
    return float(np.abs(ours - theirs).max() / np.ptp(ours, axis=1).max())


def off_its_source(path: Path, clip: Clip) -> float:
    """Return the most degrees between a limb bone's direction in the file and in the clip."""
    character = read_rigged(path)
    bone_map, limbs = character.bone_map, REQUIRED[1:]
    played = bone_map.skeleton.play(character.source.take(0), [bone_map.bones[b] for b in limbs])
    both = [
        np.diff(places.reshape(-1, 4, 3, 3), axis=2)
        for places in (
            bone_map.to_ours(played.positions[-clip.frames :]),
            clip.world.positions[:, [BONE[bone] for bone in limbs]],
        )
    ]
    return float(np.degrees(rot.angle_between(rot.arc(*both), rot.IDENTITY).max()))


def off_unity(folder: Path) -> np.ndarray:
    """Return the degrees between an FBX and Unity's export of it, at each of the export's keys."""
    clip, export = load(folder / "source.fbx").clip(), load(folder / "compressed.json")
    angles = [
        rot.angle_between(
            rig.to_unity(clip.sample(track.times)[0][:, rig.JOINT_BONES])[:, rig.JOINT[joint]],
            rot.normalise(track.rotations),
        )
        for joint, track in export.json_format.keys(export.data).tracks.items()
    ]
    return np.degrees(np.concatenate(angles))


def lost_without_names(path: Path) -> set[str]:
    """Return the hips and limb bones that change when names are stripped, or are shuffled."""
    character = read_rigged(path)
    skeleton, known = character.bone_map.skeleton, character.bone_map.bones
    motion = (lambda: character.source.take(0)) if character.source.animations else None
    shuffled = tuple(np.random.default_rng(0).permutation(skeleton.names).tolist())
    lost = set()
    for names in (("",) * len(shuffled), shuffled):
        found = map_bones(replace(skeleton, names=names, declared={}), None, motion).bones
        lost |= {bone for bone in REQUIRED if found[bone] != known[bone]}
    return lost


def main(data: Path) -> None:
    captures, results = sorted(data.glob("[bc][vm][hu]/*.bvh")), []
    for path in list(captures):
        try:
            document = load(path)
        except KinesicError as error:
            print(f"{path.name}: {error}")
            captures.remove(path)
            continue
        clip, judged = document.clip(), score(document)
        head = np.quantile(clip.world.positions[:, BONE["head"], 1], 0.9)
        results.append((judged.plausible, head, off_bvhio(path), off_its_source(path, clip)))
        if not judged.plausible:
            print(f"{path.name}: {judged.findings[0].message}")
    plausible, heads, raw, limbs = np.array(results).T
    print(f"{plausible.sum():.0f} of {len(results)} plausible")
    print(f"head joint, at its 90th percentile: {heads.min():.2f} to {heads.max():.2f} m high")
    print(f"raw positions within {raw.max():.1e} of the skeleton's size of bvhio's")
    print(
        f"limb directions within {limbs.max():.1f}° of the file's (median {np.median(limbs):.1f}°)"
    )

    skeletons = captures + [path for path in (data / "characters").iterdir() if has_reader(path)]
    kept = sum(not lost_without_names(path) for path in skeletons)
    print(f"{kept} of {len(skeletons)} skeletons keep their hips and limbs without their names")
    for folder in sorted((data / "study" / "exports").iterdir()):
        off = off_unity(folder)
        print(f"{folder.name}: {np.mean(off < 1):.1%} of {len(off)} keys within 1° of Unity's")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
