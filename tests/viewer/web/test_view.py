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
from support.clips import BACKWARD_KNEE

THREE = checkers.FOLDER / "node_modules" / "three"
SMALL = {"viewport": {"width": 560, "height": 480}, "reduced_motion": "reduce"}
OPAQUE_PIXELS = """async () => {
  for (const _ of "abc") await new Promise(requestAnimationFrame);
  return [...document.querySelectorAll(".stage")].map((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, i) => i % 4 == 3 && alpha == 255).length;
  });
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
    page.get_by_label("Time").fill("1")
    assert min(page.evaluate(OPAQUE_PIXELS)) > 1000
    hand = page.evaluate("(view = player.views[1].source, view.at(1), view.place('rightHand'))")
    expected = gesture("wave").clip().world.positions[30, BONE["rightHand"]]
    np.testing.assert_allclose(hand, expected, atol=0.02)


def test_by_default_three_js_comes_from_the_cdn_at_the_tested_version(kinesic, visit):
    checkers.require("three")
    assert json.loads((THREE / "package.json").read_text())["version"] == three.VERSION
    Path("hero.glb").write_bytes(character().to_bytes())
    kinesic("view", "wave.json", "--character", "hero.glb", "-o", "a.html")
    page = visit("about:blank", **SMALL)
    # The installed package answers in the CDN's place, so no request leaves the browser.
    page.route(
        f"{three.CDN}**",
        lambda call: call.fulfill(
            path=THREE / call.request.url.removeprefix(three.CDN),
            headers={"Access-Control-Allow-Origin": "*"},
        ),
    )
    page.goto(Path("a.html").resolve().as_uri())
    page.wait_for_selector(".controls")
    assert min(page.evaluate(OPAQUE_PIXELS)) > 1000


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
