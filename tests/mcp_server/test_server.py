import asyncio
import json
import os
import signal
import subprocess
import urllib.error
import urllib.request

import pytest
from mcp import Client, MCPError, StdioServerParameters

from kinesic.agents.tools import TOOLS
from kinesic.mcp_server import build_server
from kinesic.motion.formats.registry import FORMATS
from kinesic.prompts import VARIANTS
from kinesic.schemas import load_schema
from support import checkers
from support.clips import BACKWARD_KNEE, NOD
from support.servers import KINESIC, running
from support.sweeps import sweep, thorough

# Each tool's arguments, and words that its text must hold.
CALLS = {
    "get_body_structure": ({}, "left_shoulder > left_elbow"),
    "get_joint_ranges": ({"format": "full-deg"}, "LeftKnee"),
    "validate_clip": ({"clip": NOD}, ": valid"),
    "score_clip": ({"clip": BACKWARD_KNEE}, "the knee bends backward"),
    "describe_clip": ({"clip": NOD}, "the head nods twice"),
    "preview_clip": ({"clip": NOD}, "from the front and the side"),
    "repair_clip": ({"clip": BACKWARD_KNEE}, "changed: right_knee"),
    "list_gestures": ({"query": "greeting"}, "wave"),
    "request_animation": ({"text": "wave"}, "swings sideways"),
    "perform_line": ({"line": "Hello there, friend."}, "wave (automatic)"),
    "blend_clips": ({"clips": [NOD, NOD]}, "The blend lasts"),
    "export_clip": ({"clip": NOD, "path": "nod.glb", "overwrite": True}, "Saved"),
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with running("mcp", "--http", "--folder", tmp_path_factory.mktemp("served")) as address:
        yield address


def with_client(target, use):
    async def connect():
        async with Client(target) as client:
            return await use(client)

    return asyncio.run(connect())


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_sdks_client_calls_every_tool(transport, request, tmp_path):
    async def call_all(client):
        listed = (await client.list_tools()).tools
        # Half a surrogate pair cannot be written as UTF-8.
        halved = await client.call_tool(
            "export_clip", {"clip": json.dumps(NOD | {"name": "\ud83d"})}
        )
        assert not halved.is_error
        assert all(tool.output_schema and tool.description for tool in listed)
        return {
            tool.name: await client.call_tool(tool.name, CALLS[tool.name][0]) for tool in listed
        }

    stdio = StdioServerParameters(
        command=KINESIC[0],
        args=[*KINESIC[1:], "mcp", "--folder", str(tmp_path)],
        env=dict(os.environ),
    )
    results = with_client(
        stdio if transport == "stdio" else request.getfixturevalue("url"), call_all
    )
    assert results.keys() == TOOLS.keys()
    for name, result in results.items():
        assert CALLS[name][1] in result.content[0].text
        assert result.structured_content["text"] == result.content[0].text
    assert results["preview_clip"].content[1].mime_type == "image/png"


# On stdio each call starts a server of its own.
@pytest.mark.parametrize(
    ("name", "transport"),
    [*((name, "http") for name in sweep(TOOLS, 1)), ("preview_clip", "stdio")],
)
def test_the_inspector_calls_every_tool(name, transport, request, tmp_path):
    node = checkers.require("@modelcontextprotocol/inspector")
    server = {"command": KINESIC[0], "args": [*KINESIC[1:], "mcp", "--folder", str(tmp_path)]}
    if transport == "http":
        server = {"type": "streamable-http", "url": request.getfixturevalue("url")}
    config = tmp_path / "servers.json"
    config.write_text(json.dumps({"mcpServers": {"kinesic": server}}))
    arguments, words = CALLS[name]
    command = [node, checkers.FOLDER / "node_modules" / ".bin" / "mcp-inspector", "--cli"]
    command += [
        "--config",
        config,
        "--server",
        "kinesic",
        "--method",
        "tools/call",
        "--tool-name",
        name,
    ]
    command += ["--tool-args-json", json.dumps(arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    assert words in json.loads(done.stdout)["content"][0]["text"]


def test_schemas_and_guides_are_resources_and_variants_are_prompts():
    async def read_all(client):
        for name in FORMATS:
            schema = await client.read_resource(f"kinesic://schemas/{name}")
            assert json.loads(schema.contents[0].text) == load_schema(name)
            assert (
                f"`{name}`"
                in (await client.read_resource(f"kinesic://guides/{name}")).contents[0].text
            )
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == list(VARIANTS)
        with pytest.raises(MCPError, match="no format"):
            await client.get_prompt("ranges", {"request": "bow", "format": "euler"})
        return await client.get_prompt("ranges", {"request": "{{ bow }}", "format": "tokens"})

    assert (
        with_client(build_server(), read_all)
        .messages[0]
        .content.text.endswith("Request: {{ bow }}")
    )


def test_a_refusal_reaches_the_model_as_a_tool_error():
    result = with_client(
        build_server(), lambda client: client.call_tool("request_animation", {"text": "fly"})
    )
    assert result.is_error
    assert "The nearest" in result.content[0].text


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
@thorough
def test_ctrl_c_ends_a_server_that_is_waiting_for_input():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*KINESIC, "mcp"], bufsize=0, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert "result" in json.loads(server.stdout.readline())
        server.send_signal(signal.SIGINT)
        assert (server.wait(60), server.stderr.read()) == (130, b"")


def test_a_bug_is_logged_and_its_text_is_not_sent(monkeypatch, caplog):
    monkeypatch.setattr("kinesic.agents.tools.checking.score", lambda *_, **__: {}["private"])
    result = with_client(build_server(), lambda c: c.call_tool("score_clip", {"clip": NOD}))
    assert (result.is_error, "KeyError" in result.content[0].text) == (True, True)
    assert "private" in caplog.text and "private" not in result.content[0].text


def test_it_promises_no_notifications_and_lets_its_lists_be_cached():
    async def ask(client):
        return client.server_capabilities, await client.list_tools()

    offers, listed = with_client(build_server(), ask)
    assert not (offers.tools.list_changed or offers.resources.subscribe)
    assert listed.ttl_ms > 0


def status(url, **headers):
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode()
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(url, body, headers)
        ) as response:
            return response.status
    except urllib.error.HTTPError as refusal:
        with refusal:
            return refusal.code


def test_without_a_token_only_this_machines_names_and_pages_are_served(url):
    assert url.startswith("http://127.0.0.1:")
    assert status(url) == status(url, Origin="http://localhost:6274") == 200
    assert status(url, Host="rebound.example") == 421
    assert status(url, Origin="https://elsewhere.example") == 403
