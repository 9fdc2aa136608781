"""The tools in a plain OpenAI loop.

python examples/openai_tool_loop.py MODEL "Shrug, and save it as shrug.glb"
"""

import json
import sys

from openai import OpenAI

from kinesic.agents import Workspace
from kinesic.agents.tools import TOOLS
from kinesic.motion import KinesicError


def main(model: str, request: str) -> None:
    client, workspace = OpenAI(), Workspace(".")
    tools = [
        {
            "type": "function",
            "function": {
                "name": t.name,
                "description": t.description,
                "parameters": t.input_schema,
            },
        }
        for t in TOOLS.values()
    ]
    messages = [{"role": "user", "content": request}]
    for _ in range(20):
        completion = client.chat.completions.create(model=model, messages=messages, tools=tools)
        reply = completion.choices[0].message
        if not reply.tool_calls:
            print(reply.content)
            return
        messages.append(reply)
        for call in reply.tool_calls:
            try:
                text = (
                    TOOLS[call.function.name]
                    .call(workspace, json.loads(call.function.arguments))
                    .text
                )
            except (KinesicError, KeyError, ValueError) as error:
                text = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})


if __name__ == "__main__":
    main(*sys.argv[1:])
