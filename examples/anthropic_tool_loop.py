"""The tools in a plain Anthropic loop, with pictures.

python examples/anthropic_tool_loop.py MODEL "Shrug, and save it as shrug.glb"
"""

import base64
import sys

from anthropic import Anthropic

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import KinesicError


def answer(workspace: Workspace, name: str, arguments: dict) -> dict:
    try:
        result = TOOLS[name].call(workspace, arguments)
    except (KinesicError, KeyError) as error:
        return {"content": str(error), "is_error": True}
    content = [{"type": "text", "text": result.text}]
    if result.png:
        picture = {
            "type": "base64",
            "media_type": "image/png",
            "data": base64.b64encode(result.png).decode(),
        }
        content.append({"type": "image", "source": picture})
    return {"content": content}


def main(client: Anthropic, model: str, request: str) -> None:
    workspace = Workspace(".")
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in TOOLS.values()
    ]
    messages = [{"role": "user", "content": request}]
    for _ in range(20):
        reply = client.messages.create(model=model, max_tokens=8000, messages=messages, tools=tools)
        if reply.stop_reason == "end_turn":
            print(*(block.text for block in reply.content if block.type == "text"))
            return
        if reply.stop_reason != "tool_use":  # A call that was cut off must not be run.
            sys.exit(f"The answer is unfinished: {reply.stop_reason}")
        calls = [block for block in reply.content if block.type == "tool_use"]
        results = [
            {
                "type": "tool_result",
                "tool_use_id": call.id,
                **answer(workspace, call.name, call.input),
            }
            for call in calls
        ]
        messages += [
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": results},
        ]
    sys.exit("The model was still calling tools after 20 turns.")


if __name__ == "__main__":
    with Anthropic() as client:
        main(client, *sys.argv[1:])
