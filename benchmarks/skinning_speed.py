"""The CPU time to rig a bare mesh, here and in another checkout, by turns.

    python benchmarks/skinning_speed.py CHECKOUT [--rounds N] [--format glb|obj] [--only PATTERN]

The meshes are the characters of KINESIC_TEST_DATA without their rigs, as they are and with a tail
or wings grafted on. Each time is the least of the rounds, from reading the file to the GLB's bytes.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from kinesic.motion.arrays import Indices, Vectors
from kinesic.motion.files.gltf.packing import packed
from kinesic.skinning.files.reading import open_scene
from support.data import ROOT
from support.grafts import GRAFTS, grafted
from support.meshes import obj_text

# Forced, since a version that knows no wings refuses some of these.
WORKER = """
import sys, time
from kinesic import skinning
print(skinning.__file__, flush=True)
for line in sys.stdin:
    start = time.process_time()
    skinning.skin(line.strip(), force=True).to_glb()
    print(time.process_time() - start, flush=True)
"""


@contextmanager
def timer(checkout: Path) -> Iterator[Callable[[Path], float]]:
    """Yield a function that gives the seconds in which a checkout's own process rigs a file."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kinesic").symlink_to(checkout.resolve())
        settings = os.environ | {"PYTHONPATH": folder, "OPENBLAS_NUM_THREADS": "1"}
        command, pipe = [sys.executable, "-c", WORKER], subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, cwd=folder, env=settings, encoding="utf-8"
        ) as worker:
            assert worker.stdout
            answers = worker.stdout
            if not Path(answers.readline().strip()).resolve().is_relative_to(checkout.resolve()):
                sys.exit(f"{checkout} is no checkout of kinesic.")

            def seconds(path: Path) -> float:
                print(path, file=worker.stdin, flush=True)
                return float(answers.readline())

            yield seconds


def meshes(pattern: str) -> Iterator[tuple[str, Vectors, Indices]]:
    for name, (character, *parts) in GRAFTS.items():
        for title, extra in ((name, ()), (f"{name}, grafted", parts)):
            if re.search(pattern, title):
                yield title, *grafted(character, *extra)[:2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--format", choices=("glb", "obj"), default="glb")
    parser.add_argument("--only", default="", help="a regular expression for the rows to measure")
    options = parser.parse_args()
    print("| mesh | vertices | there, s | here, s | ratio |\n|" + " --- |" * 5)
    with (
        tempfile.TemporaryDirectory() as folder,
        timer(options.checkout) as there,
        timer(ROOT) as here,
    ):
        obj, path = Path(folder, "mesh.obj"), Path(folder, f"mesh.{options.format}")
        for row, (name, vertices, triangles) in enumerate(meshes(options.only)):
            obj.write_text(obj_text(vertices, triangles), encoding="utf-8")
            obj.with_suffix(".glb").write_bytes(packed(open_scene(obj).gltf).to_bytes())
            if row == 0:
                # The first run loads the libraries and the networks.
                there(path)
                here(path)
            times = [(there(path), here(path)) for _ in range(options.rounds)]
            old, new = map(min, zip(*times, strict=True))
            print(f"| {name} | {len(vertices):,} | {old:.2f} | {new:.2f} | {new / old:.2f} |")


if __name__ == "__main__":
    main()
