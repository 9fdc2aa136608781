"""The plain loops in examples/, when the model does not play along."""

import runpy

import pytest

from support.data import ROOT
from support.model_server import Text, ToolCall

pytestmark = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture
def loop(provider, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(ROOT / "examples" / f"{provider}_tool_loop.py"))

    def run():
        with example[{"openai": "OpenAI", "anthropic": "Anthropic"}[provider]]() as client:
            example["main"](client, "scripted", "Nod.")

    return run


def test_a_call_that_was_cut_off_is_not_run(serve, loop):
    serve([Text("", "cut_off", calls=(ToolCall("list_gestures"),))])
    with pytest.raises(SystemExit, match="unfinished"):
        loop()


def test_a_bad_call_goes_back_to_the_model(serve, loop, capsys):
    server = serve([[ToolCall("no_such_tool"), ToolCall("score_clip", {"clp": 1})], "Sorry."])
    loop()
    unknown, mistyped = server.requests[1].tool_results
    assert "no_such_tool" in unknown and "clp" in mistyped
    assert capsys.readouterr().out == "Sorry.\n"
