from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kinesic.motion import score
from kinesic.viewer.pose import poses
from kinesic.viewer.web import pack_clip, pack_findings, pack_mannequin, page
from support.clips import document

WAVE = document(3.0, right_shoulder__abduction=150, right_elbow__flexion=60).clip()
KNEE = document(right_hip__flexion=50, right_knee__flexion=-40)
MARKUP = "</script><!-- <script>alert(1)</script>"

COUNT_PIXELS = """([index, red, green, blue]) => {
  const canvas = document.querySelectorAll("canvas")[index];
  const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const near = (i) => Math.hypot(data[i] - red, data[i + 1] - green, data[i + 2] - blue) < 30;
  return data.filter((alpha, i) => i % 4 == 3 && alpha == 255 && near(i - 3)).length;
}"""
SHIRT, RING = (48, 132, 150), (214, 28, 36)


@pytest.fixture
def play(visit, tmp_path):
    def open_page(*sources, playing=False):
        clips = [
            {"clip": pack_clip(clip), "findings": pack_findings(findings)}
            for clip, findings in sources or [(WAVE, ()), (KNEE.clip(), score(KNEE).findings)]
        ]
        data = {"mannequin": pack_mannequin(), "clips": clips, "text": MARKUP}
        path = tmp_path / "player.html"
        path.write_text(page(MARKUP, "", Path(__file__).with_name("probe.js"), data=data), "utf-8")
        motion = "no-preference" if playing else "reduce"
        opened = visit(path, viewport={"width": 640, "height": 480}, reduced_motion=motion)
        opened.wait_for_selector(".controls")
        return opened

    return open_page


def next_frames(opened):
    opened.evaluate(
        "async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) }"
    )


def test_the_page_poses_the_mesh_as_python_does_even_far_from_the_origin(play):
    clip = replace(WAVE, root=WAVE.root + np.linspace(0, (40, 0, -90), WAVE.frames))
    rising = np.linspace(0, 1, clip.frames)
    clip = clip.with_curves({"viseme_aa": 1 - rising, "eyeBlinkLeft": rising, "unknown": rising})
    shown = play((clip, ())).evaluate("""() => {
      const pose = player.views[0].source.at(1.31);
      return [...deform(mesh, poseBones(mesh, pose).matrices, pose.curves).positions];
    }""")
    [pose] = poses(clip, np.array([1.31]))
    assert np.abs(np.reshape(shown, (-1, 3)) - pose.vertices - pose.hips).max() < 0.005


def test_a_mark_on_the_timeline_stops_every_clip_at_the_fault_and_rings_the_joint(play):
    opened = play(playing=True)
    opened.locator(".marks .error").first.click()
    next_frames(opened)
    assert opened.inner_text(".readout") == f"{score(KNEE).findings[0].time:.2f} / 3.00 s"
    assert opened.get_by_role("button", name="Play").is_visible()
    # All but the knee is faded.
    shirts = [opened.evaluate(COUNT_PIXELS, [index, *SHIRT]) for index in (0, 1)]
    assert shirts[0] > 1000 > shirts[1]
    assert opened.evaluate(COUNT_PIXELS, [0, *RING]) == 0
    assert opened.evaluate(COUNT_PIXELS, [1, *RING]) > 20

    opened.get_by_label("Time").fill("0")
    next_frames(opened)
    assert opened.evaluate(COUNT_PIXELS, [1, *RING]) == 0


def test_dragging_one_clip_turns_them_all(play):
    opened = play()
    opened.get_by_label("Time").fill("0")
    next_frames(opened)
    before = opened.locator("canvas").nth(1).screenshot()
    opened.mouse.move(100, 100)
    opened.mouse.down()
    opened.mouse.move(200, 100)
    next_frames(opened)
    assert opened.locator("canvas").nth(1).screenshot() != before


def test_any_renderer_plays_any_source(play):
    root = play().evaluate("""() => new Promise((resolve) => {
      const element = document.body.appendChild(document.createElement("div"));
      const source = { duration: 1, at: () => ({ root: [0, 2, 0] }) };
      new Player([{ source, renderer: { element, draw: ({ pose }) => resolve(pose.root) } }]);
    })""")
    assert root == [0, 2, 0]


def test_text_stays_text(play):
    opened = play()
    assert opened.title() == opened.evaluate("data.text") == MARKUP


def test_a_gesture_packs_into_a_few_kilobytes():
    assert len(str(pack_clip(WAVE))) < 3000
    assert len(str(pack_mannequin())) < 64_000
