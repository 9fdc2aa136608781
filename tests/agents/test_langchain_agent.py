"""A LangChain agent, through the real SDKs. The model's part is scripted."""

import asyncio
import re
import sys

import pytest
from langchain.agents import create_agent

from kinesic.agents import Workspace, langchain_tools, load_model
from support.clips import BACKWARD_KNEE
from support.model_server import ToolCall

MODELS = ["gpt-6-sol", "claude-sonnet-5-6"]
REQUEST = {"messages": [{"role": "user", "content": "Lift a knee, and save it."}]}


def script(request):
    """Each reply is made from nothing but the text of the last tool result."""
    if not request.tool_results:
        return ToolCall("score_clip", {"clip": BACKWARD_KNEE})
    said = request.tool_results[-1]
    clip_id = re.search(r"clip_[0-9a-f]+", said)[0]
    if fault := re.search(
        r"(\w+\.flexion) is -\d+° at ([\d.]+) s: the knee bends backward.*\.\.(\d+)", said
    ):
        track = {
            "channel": fault[1],
            "keys": [[0, 0], [float(fault[2]), int(fault[3]) / 2], [2, 0]],
        }
        return ToolCall("score_clip", {"clip": clip_id, "changes": {"tracks": [track]}})
    if "plausible, no findings" in said:
        return ToolCall("export_clip", {"clip": clip_id, "path": "knee.glb"})
    return said


@pytest.mark.parametrize("model", MODELS)
def test_an_agent_reads_a_finding_corrects_it_and_exports(serve, tmp_path, model):
    server = serve(script)
    agent = create_agent(load_model(model).chat, langchain_tools(Workspace(tmp_path)))
    assert "Saved" in agent.invoke(REQUEST)["messages"][-1].text
    assert (tmp_path / "knee.glb").read_bytes().startswith(b"glTF")
    assert len(server.requests) == 4


@pytest.mark.filterwarnings("ignore:`langchain.mcp` is in beta")
@pytest.mark.parametrize("model", MODELS)
def test_the_same_over_mcp(serve, tmp_path, model):
    from langchain.mcp import MCPAdapter

    serve(script)
    command = {
        "command": sys.executable,
        "args": ["-m", "kinesic.cli", "mcp", "--folder", str(tmp_path)],
    }

    async def converse():
        async with MCPAdapter({"mcpServers": {"kinesic": command}}) as adapter:
            agent = create_agent(load_model(model).chat, await adapter.list_tools())
            return await agent.ainvoke(REQUEST)

    assert "Saved" in asyncio.run(converse())["messages"][-1].text
    assert (tmp_path / "knee.glb").read_bytes().startswith(b"glTF")


def test_an_error_goes_to_the_model_and_a_picture_only_if_asked_for(tmp_path):
    tools = {tool.name: tool for tool in langchain_tools(Workspace(tmp_path), images=True)}
    assert "has expired" in asyncio.run(tools["score_clip"].ainvoke({"clip": "clip_" + "0" * 16}))
    assert tools["preview_clip"].invoke({"clip": BACKWARD_KNEE})[1]["mime_type"] == "image/png"
    assert "preview_clip" not in [tool.name for tool in langchain_tools()]
