"""Record tavern.gif: `python docs/media/record_tavern.py`, with Playwright, and Chromium on PATH.

Install examples/tavern first, as its README says. This plays it against a real `kinesic serve`, and
steps the scene's clock frame by frame, so a slow machine gives the same smooth motion.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from gifs import as_gif
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from kinesic.motion.disk import write_whole

HERE = Path(__file__).parent
LONGEST, AFTER = 60.0, 0.4
WIDTH, HEIGHT = 640, 360

BEGIN = """async () => {
  const { stage } = await import("./main.js");
  const { renderer, scene, camera } = await import("./scenery.js");
  renderer.setAnimationLoop(null);
  document.querySelector("form").style.display = "none";
  stage.on("note", ({ message }) => console.error(message));
  await stage.step(1);
  const actors = [...stage.actors.values()];
  const rest = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let turns = [];
  window.advance = async (seconds) => {
    // Whatever has just been asked for is worked out while the clock stands still.
    await stage.step(0);
    if (actors.some(({ turn }, index) => turn !== turns[index])) {
      while (actors.some(({ turn }) => turn?.end === Infinity)) await rest(20);
      await rest(1000);
      turns = actors.map(({ turn }) => turn);
    }
    await stage.step(seconds);
    renderer.render(scene, camera);
    return Boolean(document.querySelector("#play"));
  };
  play.click();
}"""


@contextmanager
def serving(*arguments: str) -> Iterator[str]:
    """Run a module that is a server, and yield the address that it prints."""
    command = [sys.executable, "-u", "-m", *arguments]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, **streams) as server:
        try:
            announcement = server.stdout.readline()
            url = re.search(r"http://[\d.:]+", announcement)
            yield url[0] if url else sys.exit(announcement + server.stdout.read())
        finally:
            server.terminate()


def record(page: Page, step: float) -> Iterator[Image.Image]:
    page.evaluate(BEGIN)
    left = AFTER
    for _ in range(round(LONGEST / step)):
        left -= 0 if page.evaluate(f"advance({step})") else step
        yield Image.open(BytesIO(page.screenshot())).convert("RGB")
        if left < 0:
            return
    sys.exit(f"The play had not ended after {LONGEST:g} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tavern", type=Path, default=HERE.parents[1] / "examples" / "tavern")
    parser.add_argument("--query", default="", help="more of its address, such as tomas=hero.vrm")
    parser.add_argument("--step", type=int, default=100, help="milliseconds a frame, in tens")
    parser.add_argument("-o", "--output", type=Path, default=HERE / "tavern.gif")
    options = parser.parse_args()
    if not (options.tavern / "node_modules" / "kinesic").is_dir():
        sys.exit(f"Install the package in {options.tavern} first, as its README says.")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    serve = "kinesic.cli", "serve", "--model", "offline", "--port", "0"
    with (
        TemporaryDirectory() as folder,
        serving("http.server", "0", "--bind", "127.0.0.1", "-d", str(options.tavern)) as origin,
        serving(*serve, "--folder", folder, "--allow-origin", origin) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_default_timeout(120_000)
        page.on("console", lambda line: line.type == "error" and print(line.text))
        page.on("pageerror", print)
        page.goto(f"{origin}/?server={server}&{options.query}")
        frames = list(record(page, options.step / 1000))
    path = write_whole(options.output, as_gif(frames, options.step, colours=96))
    print(f"{path}: {len(frames)} frames, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
