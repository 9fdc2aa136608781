"""The tools in a plain OpenAI loop. The newest models take tools on the Responses API.

python examples/openai_tool_loop.py MODEL "Shrug, and save it as shrug.glb"
"""

import json
import sys

from openai import OpenAI

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import KinesicError


def answer(workspace: Workspace, name: str, arguments: str) -> str:
    try:
        return TOOLS[name].call(workspace, dict(json.loads(arguments))).text
    except (KinesicError, KeyError, TypeError, ValueError) as error:
        return f"Error: {error}"


def main(client: OpenAI, model: str, request: str) -> None:
    workspace = Workspace(".")
    # Strict mode, this API's default, cannot take a clip in any of several formats.
    tools = [
        {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.input_schema,
            "strict": False,
        }
        for tool in TOOLS.values()
    ]
    items = [{"role": "user", "content": request}]
    for _ in range(20):
        reply = client.responses.create(model=model, input=items, tools=tools)
        if reply.status != "completed":
            sys.exit(f"The answer is unfinished: {reply.incomplete_details or reply.error}")
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            print(reply.output_text or "The model gave no answer.")
            return
        items += reply.output  # With its reasoning, which the model needs back.
        for call in calls:
            text = answer(workspace, call.name, call.arguments)
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": text})
    sys.exit("The model was still calling tools after 20 turns.")


if __name__ == "__main__":
    with OpenAI() as client:
        main(client, *sys.argv[1:])
