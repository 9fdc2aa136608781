import argparse
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from ..motion import KinesicError
from ..motion.arrays import Quats
from ..motion.disk import require_writable, write_whole
from ..skinning import open_skinned
from ..skinning.deform import BLENDS
from ..skinning.poses import EXTREME_NAMES, extreme_poses, key_poses
from ..skinning.quality.comparison import compare, on_same_surface
from ..skinning.quality.correction import correct
from ..skinning.quality.picture import heat_map
from ..skinning.quality.score import ALPHA, quality
from ..terminal.options import add_json
from .batch import Report, read_clip, show
from .options import number_within
from .skin import correction_line, glb_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CHARACTER", help="a skinned GLB, glTF, VRM or FBX")
    parser.add_argument(
        "--clip",
        action="append",
        default=[],
        metavar="FILE",
        help="use this clip's key poses instead of the standard ones; may repeat",
    )
    parser.add_argument("--blend", choices=BLENDS, default="linear", help="(default: %(default)s)")
    parser.add_argument(
        "--alpha",
        type=number_within(0, 1),
        default=ALPHA,
        metavar="A",
        help="G's share of Q (default: 0.5)",
    )
    parser.add_argument(
        "--reference", metavar="FILE", help="another rig of the mesh to compare with"
    )
    parser.add_argument("--picture", metavar="OUT.png", help="draw a heat map of the faults")
    parser.add_argument(
        "--correct", metavar="OUT.glb", help="mend the weights, and score the result"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    output = options.correct and glb_output(options.correct, options.file)
    if options.picture:
        if Path(options.picture).suffix.lower() != ".png":
            raise KinesicError(f"The heat map is a PNG. End {options.picture} in .png.")
        require_writable(options.picture)
    skinned, (names, poses) = open_skinned(options.file), _poses(options.clip)
    reference = options.reference and on_same_surface(
        open_skinned(options.reference).figure, skinned.figure.surface
    )
    blend, fields, lines = BLENDS[options.blend], {}, list(skinned.notes)
    score = quality(skinned.figure, poses, blend, options.alpha)
    if output:
        figure, mended = correct(skinned.figure)
        skinned = replace(skinned, figure=figure)
        fields |= {"q_before": score.q, "corrected": mended}
        lines += [f"{correction_line(mended)} Q was {score.q:.3f}."]
        lines += [f"Wrote {write_whole(output, skinned.to_glb())}"]
        score = quality(figure, poses, blend, options.alpha)

    fields |= {"q": score.q, "g": score.geometric, "v": score.visual, "parts": score.parts}
    fields["regions"] = [asdict(r) | {"pose": names[r.pose]} for r in score.regions]
    lines += [", ".join(f"{part} {value:.2f}" for part, value in score.parts.items())]
    lines += [
        f"{r.joint} loses {r.loss:.3f}, mostly by {r.fault}; worst in {names[r.pose]}"
        for r in score.regions
    ]
    if reference:
        gap = compare(skinned.figure, reference, poses, blend)
        by_pose = dict(zip(names, gap.rms_cm_by_pose, strict=True))
        fields["reference"] = asdict(gap) | {"rms_cm_by_pose": by_pose}
        worst = max(by_pose, key=by_pose.__getitem__)
        lines += [
            f"From the reference: weight L1 {gap.weight_l1:.3f}, joints {gap.joint_cm:.2f} cm, "
            f"vertices {gap.rms_cm:.2f} cm RMS, and {by_pose[worst]:.2f} cm in {worst}"
        ]
    if options.picture:
        picture = heat_map(skinned.figure, score, poses, names, blend)
        lines += [f"Wrote {write_whole(options.picture, picture)}"]
    headline = f"Q {score.q:.3f} (G {score.geometric:.3f}, V {score.visual:.3f})"
    report = Report(fields, headline, [f"  {line}" for line in lines])
    show(options, {"file": options.file}, options.file, report)
    return 0


def _poses(files: list[str]) -> tuple[list[str], Quats]:
    if not files:
        return list(EXTREME_NAMES), extreme_poses()
    clips = {file: read_clip(file, None).clip() for file in files}
    keys = [(file, clip, frame) for file, clip in clips.items() for frame in key_poses(clip)]
    names = [f"{file} at {clip.times[frame]:.2f} s" for file, clip, frame in keys]
    return names, np.array([clip.rotations[frame] for _, clip, frame in keys])
