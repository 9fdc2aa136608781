"""A LangChain agent, through the real SDKs. The model's part is scripted."""

import asyncio

import pytest
from langchain.agents import create_agent

from kinesic.agents import Workspace, langchain_tools, load_model
from support.clips import BACKWARD_KNEE
from support.correcting_model import correct_and_export

MODELS = ["gpt-6-sol", "claude-sonnet-5-6"]
REQUEST = {"messages": [{"role": "user", "content": "Lift a knee, and save it."}]}


@pytest.mark.parametrize("model", MODELS)
def test_an_agent_reads_a_finding_corrects_it_and_exports(serve, tmp_path, model):
    server = serve(correct_and_export)
    agent = create_agent(load_model(model).chat, langchain_tools(Workspace(tmp_path)))
    assert "Saved" in agent.invoke(REQUEST)["messages"][-1].text
    assert (tmp_path / "knee.glb").read_bytes().startswith(b"glTF")
    assert len(server.requests) == 4


def test_an_error_goes_to_the_model_and_a_picture_only_if_asked_for(tmp_path):
    tools = {tool.name: tool for tool in langchain_tools(Workspace(tmp_path), images=True)}
    assert "has expired" in asyncio.run(tools["score_clip"].ainvoke({"clip": "clip_" + "0" * 16}))
    assert tools["preview_clip"].invoke({"clip": BACKWARD_KNEE})[1]["mime_type"] == "image/png"
    assert "preview_clip" not in [tool.name for tool in langchain_tools()]
