import pytest
from langchain.agents import create_agent

from kinesic.agents.models.base import Message, ModelError, Question
from kinesic.agents.models.providers import open_provider_model
from kinesic.agents.models.settings import Settings
from support.model_server import ModelServer, ToolCall, Turn


def double(number: int) -> str:
    """Double a number."""
    return str(2 * number)


def test_an_agent_is_steered_by_its_tools_results(serve, name):
    def script(request):
        if not request.tool_results:
            return ToolCall("double", {"number": 3})
        last = int(request.tool_results[-1])
        return ToolCall("double", {"number": last}) if last < 10 else f"It is {last}."

    server = serve(script)
    agent = create_agent(open_provider_model(name).chat, [double], system_prompt="Count.")
    result = agent.invoke({"messages": [("user", "Go.")]})

    assert result["messages"][-1].text == "It is 12."
    assert server.requests[-1].tools == ["double"]
    assert server.requests[-1].messages == [
        Turn("system", "Count."),
        Turn("user", "Go."),
        Turn("assistant", "", (ToolCall("double", {"number": 3}),)),
        Turn("tool", "6"),
        Turn("assistant", "", (ToolCall("double", {"number": 6}),)),
        Turn("tool", "12"),
    ]


def test_a_request_past_the_end_of_the_script_fails_the_test():
    with pytest.raises(AssertionError, match="no reply for request 1"), ModelServer([]) as server:
        model = open_provider_model("llama3", Settings(base_url=server.openai_url))
        with pytest.raises(ModelError):
            model.ask(Question((Message("user", "Wave."),)))
