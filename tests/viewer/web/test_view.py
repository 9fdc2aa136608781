import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from mcp import Client

from kinesic.agents import Workspace
from kinesic.mcp_server import build_server
from kinesic.motion.body.bones import BONE
from kinesic.viewer.web import three
from support import checkers
from support.characters import as_vrm, character, gesture
from support.clips import BACKWARD_KNEE, document

THREE = checkers.FOLDER / "node_modules" / "three"
SMALL = {"viewport": {"width": 560, "height": 480}, "reduced_motion": "reduce"}
OPAQUE_PIXELS = """async () => {
  for (const _ of "abc") await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll(".stage")].map((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, i) => i % 4 == 3 && alpha == 255).length;
  });
}"""
ON_CHARACTER = "() => window.player?.views[0].source.character"
STATE = "({time: player.clock.time, playing: player.clock.playing, ...player.orbit})"
# What is drawn at full strength in a view: how many pixels, and how far down they begin.
IN_FOCUS = """async (index) => {
  for (const _ of "abc") await new Promise(requestAnimationFrame);
  const { renderer } = player.views[index], { width, height } = renderer.element;
  const { data } = renderer.element.getContext("2d").getImageData(0, 0, width, height);
  const rows = [];
  for (let i = 0; i < width * height; i++) if (data[4 * i + 3] == 255) rows.push(i / width);
  return [rows.length, Math.min(...rows) / height];
}"""
# A chat host, as far as the MCP Apps specification concerns the player.
HOST = """([html, result]) => new Promise((resolve) => {
  const content = "default-src 'none'; script-src 'self' 'unsafe-inline'; " +
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:";
  const policy = { httpEquiv: "Content-Security-Policy", content };
  document.head.append(Object.assign(document.createElement("meta"), policy));
  const frame = document.createElement("iframe");
  Object.assign(frame, { srcdoc: html, sandbox: "allow-scripts" });
  const send = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const heard = [];
  addEventListener("message", ({ data: { id, method, params } }) => {
    heard.push(method);
    if (method == "ui/initialize") send({ id, result: { protocolVersion: "2026-01-26" } });
    if (method == "ui/notifications/initialized") {
      send({ method: "ui/notifications/tool-result", params: result });
    }
    if (params?.height > 300) resolve(heard), (frame.height = params.height);
  });
  document.body.append(frame);
})"""


@pytest.fixture(autouse=True)
def clips(tmp_path):
    (tmp_path / "wave.json").write_text(gesture("wave").text())
    (tmp_path / "knee & co.json").write_text(json.dumps(BACKWARD_KNEE))


def test_clips_play_side_by_side_with_their_findings(kinesic, visit):
    status, _, message = kinesic("view", "wave.json", "knee & co.json", "no.json", "-o", "a.html")
    assert (status, message.partition(":")[0]) == (1, "no.json")
    page = visit(Path("a.html"), **SMALL)
    page.locator("li.error button").first.click()
    assert page.locator("figcaption b").all_inner_texts() == ["wave.json", "knee & co.json"]
    assert min(page.evaluate(OPAQUE_PIXELS)) > 1000
    assert page.inner_text(".readout").startswith("1.00")


def test_clips_of_one_name_are_told_apart(kinesic, visit):
    names = ["old/day/wave.json", "new/day/wave.json", "new/night/wave.json"]
    for path in map(Path, names):
        path.parent.mkdir(parents=True)
        path.write_text(Path("wave.json").read_text())
    kinesic("view", *names, "knee & co.json", "./knee & co.json", "-o", "a.html")
    page = visit(Path("a.html"), **SMALL)
    page.wait_for_selector(".controls")
    assert page.locator("figcaption b").all_inner_texts() == [
        *("old/day/wave.json", "new/day/wave.json", "night/wave.json"),
        *("knee & co.json (1)", "knee & co.json (2)"),
    ]


def test_a_finding_singles_out_its_joint_by_click_or_key(kinesic, visit):
    bent = document(right_knee__flexion=-40, left_elbow__flexion=-50)
    Path("bent.json").write_text(bent.text())
    kinesic("view", "bent.json", "wave.json", "-o", "a.html")
    page = visit(Path("a.html"), **SMALL)
    knee, elbow = (page.locator("li button", has_text=name).first for name in ("knee", "elbow"))
    knee.click()
    (lit, knee_top), (other, _) = (page.evaluate(IN_FOCUS, index) for index in (0, 1))
    assert knee.get_attribute("aria-pressed") == "true"
    elbow.press("Enter")
    _, elbow_top = page.evaluate(IN_FOCUS, 0)
    assert knee.get_attribute("aria-pressed") == "false"
    page.keyboard.press("Escape")
    whole, head_top = page.evaluate(IN_FOCUS, 0)
    assert head_top + 0.1 < elbow_top < knee_top - 0.1
    assert 0 < lit < 0.8 * min(whole, other)

    # Zoomed in, the camera would be on the face, with the knee far out of the picture.
    knee.click()
    page.evaluate("player.orbit.zoom = 6")
    assert page.evaluate(IN_FOCUS, 0)[0] > 3 * lit


def test_keys_play_step_seek_orbit_and_zoom_and_leave_controls_their_own(kinesic, visit):
    kinesic("view", "wave.json", "-o", "a.html")
    page = visit(Path("a.html"), **SMALL)
    assert "Space play" in page.inner_text(".legend")

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.evaluate(STATE)

    home = after()
    assert after("Space")["playing"]
    assert after("End")["time"] == gesture("wave").clip().duration
    stepped = after("Home", "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert (stepped["time"], stepped["playing"]) == (pytest.approx(31 / 30), False)
    moved = after("d", "w", "+")
    assert all(moved[name] > home[name] for name in ("yaw", "pitch", "zoom"))
    assert after("0", "Home", "Control+d") == home
    # With the focus on the picture, a key still acts only once.
    page.locator(".stage").focus()
    assert after("d")["yaw"] == moved["yaw"]
    assert after("0", "Tab", "Space")["playing"]
    assert after("Space", "Home", "Tab", "ArrowRight")["time"] == 0.01
    assert after("Home", "Tab", "Home", "d") == home
    assert page.get_by_label("Speed").input_value() == "0.1"


def test_the_timeline_follows_a_key_before_the_next_frame_is_drawn(kinesic, visit):
    kinesic("view", "wave.json", "-o", "a.html")
    page = visit(Path("a.html"), **SMALL)
    shown = page.get_by_label("Time").evaluate("""(slider) => {
      const press = { key: "ArrowRight", shiftKey: true, bubbles: true };
      document.body.dispatchEvent(new KeyboardEvent("keydown", press));
      return slider.valueAsNumber;
    }""")
    assert shown == 1


def test_on_a_phone_it_fits_and_two_fingers_zoom(kinesic, visit):
    kinesic("view", "wave.json", "knee & co.json", "-o", "a.html")
    phone = {"viewport": {"width": 340, "height": 500}, "has_touch": True, "is_mobile": True}
    page = visit(Path("a.html"), **SMALL | phone)
    assert page.get_by_label("Time").bounding_box()["width"] > 280
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    screen = page.context.new_cdp_session(page)

    def touch(*moments):
        kinds = ["touchStart", *["touchMove"] * (len(moments) - 1), "touchEnd"]
        for kind, fingers in zip(kinds, [*moments, []], strict=True):
            points = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(fingers)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.evaluate(OPAQUE_PIXELS)
        return page.evaluate(STATE)

    home = page.evaluate(STATE)
    # Up and down, which is the way that one finger scrolls the page.
    pinched = touch(*([(90, 100 - gap), (90, 100 + gap)] for gap in (20, 40, 50, 60)))
    assert pinched == home | {"zoom": pytest.approx(3)}
    assert page.evaluate("visualViewport.scale") == 1
    dragged = touch(*([(x, 100)] for x in (40, 80, 120)))
    assert dragged["yaw"] < home["yaw"]
    assert dragged["zoom"] == pinched["zoom"]


def test_without_a_file_name_the_page_opens_in_the_browser(kinesic, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    monkeypatch.setattr("kinesic.cli.view.user_cache_path", lambda *_, **__: tmp_path)
    assert kinesic("view", "wave.json")[0] == 0
    assert opened == [path.as_uri() for path in (tmp_path / "views").iterdir()]


@pytest.mark.parametrize("method", ["meshopt", "draco"])
def test_a_character_is_drawn_upright_and_facing_us_with_no_network(kinesic, visit, method):
    avatar = as_vrm(character(size=0.5), 0).to_bytes()
    Path("hero.glb").write_bytes(checkers.compress_glb(avatar, method))
    kinesic("view", "*.json", "--character", "hero.glb", "--three", THREE, "-o", "a.html")
    page = visit(Path("a.html"), **SMALL)
    page.wait_for_function(ON_CHARACTER)
    page.get_by_label("Time").fill("1")
    assert min(page.evaluate(OPAQUE_PIXELS)) > 1000
    hand = page.evaluate("(view = player.views[1].source, view.at(1), view.place('rightHand'))")
    expected = gesture("wave").clip().world.positions[30, BONE["rightHand"]]
    np.testing.assert_allclose(hand, expected, atol=0.02)


def toon_avatar(version):
    """Return a VRM that is white in plain glTF, and as a toon is green."""
    avatar = as_vrm(character(), version)
    gltf, green = avatar.document, [0, 1, 0]
    extensions = {"KHR_materials_unlit": {}}
    gltf["materials"] = [{"extensions": extensions}]
    for primitive in (primitive for mesh in gltf["meshes"] for primitive in mesh["primitives"]):
        primitive["material"] = 0
    gltf["extensionsUsed"] += ["KHR_materials_unlit"]
    if version == 0:
        colours = {"_Color": [*green, 1], "_ShadeColor": [*green, 1]}
        toon = {"shader": "VRM/MToon", "vectorProperties": colours}
        gltf["extensions"]["VRM"]["materialProperties"] = [toon]
    else:
        gltf["extensionsUsed"] += ["VRMC_materials_mtoon"]
        toon = {"specVersion": "1.0", "shadeColorFactor": green, "shadingShiftFactor": -2}
        extensions["VRMC_materials_mtoon"] = toon
    return avatar.to_bytes()


def green_share(page):
    page.wait_for_function(ON_CHARACTER)
    [opaque] = page.evaluate(OPAQUE_PIXELS)
    green = page.locator(".stage").evaluate("""(canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((a, i) => i % 4 == 3 && a == 255 && data[i - 2] > data[i - 3] + 9).length;
    }""")
    assert opaque > 1000
    return green / opaque


def test_a_vrm_has_its_toon_look_offline_or_is_told_what_to_install(kinesic, visit):
    checkers.require("three", three.VRM)
    Path("hero.vrm").write_bytes(toon_avatar(0))
    Path("alone").mkdir()
    Path("alone/three").symlink_to(THREE)
    for folder, name in [(THREE, "toon.html"), ("alone/three", "plain.html")]:
        kinesic("view", "wave.json", "--character", "hero.vrm", "--three", folder, "-o", name)
    page = visit(Path("toon.html"), **SMALL)
    assert green_share(page) > 0.9
    assert page.locator(".notice").is_hidden()
    page.goto(Path("plain.html").resolve().as_uri())
    assert green_share(page) == 0
    assert f"{three.VRM}@{three.VRM_VERSION}" in page.inner_text(".notice")


def test_a_page_that_cannot_fetch_three_js_says_so_and_plays_on_the_mannequin(kinesic, chromium):
    Path("hero.glb").write_bytes(character().to_bytes())
    _, _, message = kinesic("view", "wave.json", "--character", "hero.glb", "-o", "a.html")
    assert "needs a network" in message
    with chromium.new_page(**SMALL) as page:
        # No request leaves the browser: they hang at first, and then fail.
        hanging = []
        page.route("https://**/*", lambda call: hanging.append(call))
        with page.expect_request("https://**/*"):
            page.goto(Path("a.html").resolve().as_uri(), wait_until="commit")
        page.wait_for_selector(".controls")
        assert "has not come yet" in page.inner_text(".notice")
        hanging[0].abort()
        page.get_by_text("could not be fetched").wait_for()
        assert "--three" in page.inner_text(".notice")
        assert min(page.evaluate(OPAQUE_PIXELS)) > 1000


def test_by_default_three_js_comes_from_the_cdn_at_the_tested_version(kinesic, visit):
    checkers.require("three", three.VRM)
    Path("hero.glb").write_bytes(toon_avatar(1))
    kinesic("view", "wave.json", "--character", "hero.glb", "-o", "a.html")
    page = visit("about:blank", **SMALL)
    # The installed packages answer in the CDN's place, so no request leaves the browser.
    for cdn, folder in [(three.CDN, THREE), (three.VRM_CDN, THREE.parent / three.VRM)]:
        package = json.loads((folder / "package.json").read_text())
        assert cdn.endswith(f"/{package['name']}@{package['version']}/")
        page.route(
            f"{cdn}**",
            lambda call, _, cdn=cdn, folder=folder: call.fulfill(
                path=folder / call.request.url.removeprefix(cdn),
                headers={"Access-Control-Allow-Origin": "*"},
            ),
        )
    page.goto(Path("a.html").resolve().as_uri())
    assert green_share(page) > 0.9


def test_a_folder_that_is_not_three_js_is_refused(kinesic):
    Path("hero.glb").write_bytes(character().to_bytes())
    status, _, message = kinesic("view", "wave.json", "--character", "hero.glb", "--three", ".")
    assert status == 1
    assert "npm install three@" in message


def test_a_chat_host_gets_the_player_and_the_clip(visit, tmp_path):
    async def ask():
        async with Client(build_server(Workspace(tmp_path))) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            address = tools["request_animation"].meta["ui"]["resourceUri"]
            [resource] = (await client.read_resource(address)).contents
            return resource, await client.call_tool("request_animation", {"text": "wave"})

    resource, result = in_a_thread(ask)
    assert resource.mime_type == "text/html;profile=mcp-app"
    page = visit("about:blank", **SMALL)
    heard = page.evaluate(HOST, [resource.text, result.model_dump(mode="json", by_alias=True)])
    assert heard[:2] == ["ui/initialize", "ui/notifications/initialized"]
    assert min(page.frames[1].evaluate(OPAQUE_PIXELS)) > 1000


def in_a_thread(function):
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, function()).result()
