"""How clips play on real characters in three.js, three-vrm and Blender.

python benchmarks/characters.py DATA_FOLDER
python benchmarks/characters.py DATA_FOLDER --scaling    # ten times the frames, or the files
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from timing import race, report

from kinesic.evals.statistics.wording import columns
from kinesic.motion import Clip, load, save
from kinesic.motion.files.characters import load_character
from kinesic.motion.files.export import encode
from kinesic.motion.rigs.character import MANNEQUIN, Character
from kinesic.motion.rigs.retargeting import on_rig
from kinesic.prompts.dataset import Recipe, convert_folder, pack
from support.characters import REAL, blender_error, gesture, perform
from support.checkers import import_in_blender


def in_three(character: Character, *, vrma: bool = False) -> tuple[str, ...]:
    shown = perform(character, vrma=vrma)
    shares = (shown.joints, shown.palm, shown.touch, shown.soles, shown.slide)
    name = character.name + " with .vrma" * vrma
    return name, str(len(shown.new_errors)), *(f"{s:.2%}" for s in shares), shown.shortfall or ""


def in_blender(character: Character) -> tuple[str, ...]:
    clip = replace(on_rig(gesture("walk while waving"), character.rig), name="checked")
    clip = replace(clip, duration=(clip.frames - 1) / 30)
    with tempfile.TemporaryDirectory() as folder:
        paths = [save(clip, f"{folder}/clip{end}", character=character) for end in (".glb", ".bvh")]
        errors = [blender_error(character, clip, heads) for heads in import_in_blender(paths)]
    return character.name, *(f"{1000 * error:.3f} mm" for error in errors)


def scaling(data: Path, folder: Path) -> None:
    """Time 2.5 s of a boxer on the character with the largest head, and ten times as much."""
    mage = load_character(data / "characters" / "kaykit_mage.glb")
    head, _, motion = (data / "cmu" / "17_10.bvh").read_text("utf-8").partition("Frame Time:")
    seconds, *rows = motion.splitlines()
    there = rows[1000:1300]
    captures = [folder / "short.bvh", folder / "long.bvh"]
    for path, frames in zip(captures, (there, (there + there[::-1]) * 5), strict=True):
        path.write_text("\n".join([f"{head}Frame Time:{seconds}", *frames, ""]), "utf-8")
    clips = [load(path).clip() for path in captures]

    def compare(work: str, do: Callable[[Any], object], inputs: Sequence[object]) -> None:
        usual, tenfold = race(*(partial(do, one) for one in inputs), rounds=3)
        report(work, tenfold, usual, 12)

    def retarget(clip: Clip) -> Clip:
        return on_rig(replace(clip), mage.rig)  # A copy, of which nothing is remembered.

    def make_dataset(sources: Path) -> None:
        output, recipe = folder / "dataset", Recipe(("anatomical",))
        with ThreadPoolExecutor(1) as executor:
            pack(list(convert_folder(sources, output, recipe, executor)), output, recipe)

    compare("import .bvh", load, captures)
    for end in (".glb", ".anim"):
        compare(f"import {end}", load, [save(c, folder / f"{c.frames}{end}") for c in clips])
    compare("retarget", retarget, clips)
    played = list(map(retarget, clips))
    for end in (".glb", ".vrma", ".bvh", ".anim"):
        compare(f"export {end}", lambda c, end=end: encode(replace(c), end, character=mage), played)
    compare("clips in one .glb", lambda count: encode(clips[:1] * count, ".glb"), (2, 20))
    for count in (2, 20):
        (folder / str(count)).mkdir()
        for number in range(count):
            shutil.copy(captures[0], folder / str(count) / f"{number}.bvh")
    compare("files in a dataset", make_dataset, [folder / "2", folder / "20"])


def fidelity(data: Path) -> None:
    cast = [load_character(data / "characters" / name) for name in REAL]
    rows = [("character", "new errors", "joints", "palm", "touch", "soles", "slide", "finding")]
    rows += map(in_three, cast)
    rows += [in_three(one, vrma=True) for one in cast if one.name.endswith(".vrm")]
    print(columns(rows), flush=True)
    print(columns([("in Blender", "GLB", "BVH"), *map(in_blender, [MANNEQUIN, *cast])]))


if __name__ == "__main__":
    if "--scaling" in sys.argv:
        with tempfile.TemporaryDirectory() as scratch:
            scaling(Path(sys.argv[1]), Path(scratch))
    else:
        fidelity(Path(sys.argv[1]))
