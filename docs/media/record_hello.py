"""Record hello.gif: `python docs/media/record_hello.py`.

This runs the README's first command, and draws the file that it writes, with its words.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gifs import as_gif
from PIL import Image, ImageDraw, ImageOps

from kinesic.motion import Clip, load
from kinesic.motion.body.bones import BONE
from kinesic.motion.disk import write_whole
from kinesic.viewer.camera import Camera, view_axes
from kinesic.viewer.lettering import INK, PAPER, Colour, text_width, write
from kinesic.viewer.pose import Pose, poses
from kinesic.viewer.shading import draw_shells

HERE = Path(__file__).parent
WIDTH, HEIGHT, FACE, CAPTION = 580, 300, 200, 40
TEXT_SIZE, UNSAID, TINT = 20, (190, 189, 186), (232, 226, 214)

Sentence = list[tuple[float, str]]
"""Words, each with the seconds at which it begins."""


def perform() -> tuple[Clip, list[Sentence]]:
    readme = (HERE.parents[1] / "README.md").read_text("utf-8")
    words = shlex.split(re.findall(r"uv run kinesic (perform .*)", readme)[0])
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "kinesic.cli", *words, "--json"]
        line = json.loads(subprocess.check_output(command, cwd=folder))
        clip = load(Path(folder, line["file"])).clip()
    times = iter(line["word_times"])
    sentences = re.split(r"(?<=[.?!]) ", line["text"])
    return clip, [[(next(times), word) for word in sentence.split()] for sentence in sentences]


def draw(pose: Pose, chest: np.ndarray) -> Image.Image:
    """Draw the body from the thighs up, round where its `chest` usually is, and the face."""
    picture = view(pose, chest - pose.hips + (0.38, 0, 0), 230, (WIDTH, HEIGHT - CAPTION), PAPER)
    face = view(pose, pose.joints[BONE["head"]] + (0, 0.06, 0), 600, (FACE, FACE), TINT)
    disc = Image.new("L", (4 * FACE, 4 * FACE))
    ImageDraw.Draw(disc).ellipse((0, 0, *disc.size), 255)
    picture.paste(face, (WIDTH - FACE - 10, 30), disc.reduce(4))
    return ImageOps.expand(picture, (0, 0, 0, CAPTION), PAPER)


def view(
    pose: Pose, middle: np.ndarray, scale: float, size: tuple[int, int], paper: Colour
) -> Image.Image:
    """`middle` is in metres from the hips, and `scale` in pixels a metre."""
    picture = Image.new("RGB", size, paper)
    draw_shells(picture, pose.shells, Camera(view_axes("front"), middle[:2], scale, size))
    return picture


def caption(picture: Image.Image, sentences: list[Sentence], now: float) -> None:
    sentence = [each for each in sentences if each[0][0] <= now or each is sentences[0]][-1]
    x = (WIDTH - text_width(" ".join(word for _, word in sentence), TEXT_SIZE)) / 2
    for time, word in sentence:
        colour = INK if time <= now else UNSAID
        write(picture, (x, HEIGHT - CAPTION / 2), word, TEXT_SIZE, colour, "lm")
        x += text_width(f"{word} ", TEXT_SIZE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=70, help="milliseconds a frame, in tens")
    parser.add_argument("-o", "--output", type=Path, default=HERE / "hello.gif")
    options = parser.parse_args()
    clip, sentences = perform()
    times = np.arange(0, clip.duration, options.step / 1000)
    chest = clip.world.positions[:, BONE["upperChest"]].mean(axis=0)
    frames = [draw(pose, chest) for pose in poses(clip, times)]
    for frame, now in zip(frames, times, strict=True):
        caption(frame, sentences, now)
    path = write_whole(options.output, as_gif(frames, options.step, colours=48))
    print(f"{path}: {len(frames)} frames, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
