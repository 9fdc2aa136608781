"""Record chat.gif: `python docs/media/record_chat.py`, with Playwright, and Chromium on PATH.

It talks to a real `kinesic serve` with `offline`, whose lines are scripted. The page's clock is
stepped frame by frame, so a slow machine gives the same smooth motion.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from kinesic.motion.disk import write_whole

SCRIPT = {0.5: "Hello!", 3.1: "Where is the lantern?", 7.7: "Sit down", 10.5: "Clap"}
"""What is said, by the second at which it is sent."""
SECONDS, FRAME_SECONDS, LETTER_SECONDS = 13.5, 0.06, 0.04
WIDTH, HEIGHT = 840, 480

SHOW = """async ([time, typed]) => {
  player.clock.time = time;
  message.value = typed;
  for (const _ of "ab") await new Promise(requestAnimationFrame);
}"""


@contextmanager
def serving() -> Iterator[str]:
    command = [sys.executable, "-m", "kinesic.cli", "serve", "--model", "offline", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            announcement = server.stderr.readline()
            url = re.search(r"http://\S+", announcement)
            yield url[0] if url else sys.exit(announcement + server.stderr.read())
        finally:
            server.terminate()


def open_chat(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector("#send:enabled")
    page.evaluate("player.clock.playing = false")


def say(page: Page, text: str) -> None:
    page.evaluate("(text) => { message.value = text; saying.requestSubmit() }", text)
    page.wait_for_selector("[aria-busy=true]", state="detached")


def record(page: Page) -> Iterator[Image.Image]:
    begin, waiting = page.evaluate("player.clock.time"), list(SCRIPT.items())
    for frame in range(round(SECONDS / FRAME_SECONDS)):
        time, typed = frame * FRAME_SECONDS, ""
        if waiting and time >= waiting[0][0]:
            say(page, waiting.pop(0)[1])
        elif waiting:
            due, text = waiting[0]
            typed = text[: max(len(text) + 3 - round((due - time) / LETTER_SECONDS), 0)]
        page.evaluate(SHOW, [begin + time, typed])
        yield Image.open(BytesIO(page.screenshot())).convert("RGB")


def as_gif(frames: list[Image.Image]) -> bytes:
    # One palette for all frames, so that nothing flickers and only what moves is stored.
    samples = frames[:: len(frames) // 8]
    sheet = Image.new("RGB", (WIDTH, HEIGHT * len(samples)))
    for row, sample in enumerate(samples):
        sheet.paste(sample, (0, row * HEIGHT))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file, milliseconds = BytesIO(), round(FRAME_SECONDS * 1000)
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=others,
        duration=milliseconds,
        loop=0,
        optimize=True,
    )
    return file.getvalue()


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    with serving() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(120_000)
        # The server's clock runs while it works. A rehearsal leaves it less to do.
        open_chat(page, url)
        for text in SCRIPT.values():
            say(page, text)
        open_chat(page, url)
        frames = list(record(page))
    path = write_whole(Path(__file__).with_name("chat.gif"), as_gif(frames))
    print(f"{path}: {len(frames)} frames, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
