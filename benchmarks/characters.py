"""How clips play on real characters in three.js, three-vrm and Blender.

python benchmarks/characters.py DATA_FOLDER
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.evals.statistics.wording import columns
from kinesic.motion import save
from kinesic.motion.retarget import MANNEQUIN, Performer, load_performer, on_rig
from support.characters import REAL, blender_error, gesture, perform
from support.checkers import import_in_blender


def in_three(performer: Performer, *, vrma: bool = False) -> tuple[str, ...]:
    shown = perform(performer, vrma=vrma)
    shares = (shown.joints, shown.palm, shown.touch, shown.soles, shown.slide)
    name = performer.name + " with .vrma" * vrma
    return name, str(len(shown.new_errors)), *(f"{s:.2%}" for s in shares), shown.shortfall or ""


def in_blender(performer: Performer) -> tuple[str, ...]:
    clip = replace(on_rig(gesture("walk while waving"), performer.rig), name="checked")
    clip = replace(clip, duration=(clip.frames - 1) / 30)
    with tempfile.TemporaryDirectory() as folder:
        paths = [save(clip, f"{folder}/clip{end}", character=performer) for end in (".glb", ".bvh")]
        errors = [blender_error(performer, clip, heads) for heads in import_in_blender(paths)]
    return performer.name, *(f"{1000 * error:.3f} mm" for error in errors)


if __name__ == "__main__":
    cast = [load_performer(Path(sys.argv[1]) / "characters" / name) for name in REAL]
    rows = [("character", "new errors", "joints", "palm", "touch", "soles", "slide", "finding")]
    rows += map(in_three, cast)
    rows += [in_three(one, vrma=True) for one in cast if one.name.endswith(".vrm")]
    print(columns(rows), flush=True)
    print(columns([("in Blender", "GLB", "BVH"), *map(in_blender, [MANNEQUIN, *cast])]))
