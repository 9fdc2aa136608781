"""A LangChain agent that animates through the MCP server. Needs `langchain[mcp]`.

python examples/langchain_over_mcp.py openai:MODEL "Shrug, and save it as shrug.glb"
"""

import asyncio
import sys

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter

SERVER = {"command": sys.executable, "args": ["-m", "kinesic.cli", "mcp", "--folder", "."]}


async def main(model: str, request: str) -> None:
    async with MCPAdapter({"mcpServers": {"kinesic": SERVER}}) as adapter:
        agent = create_agent(model, await adapter.list_tools())
        state = await agent.ainvoke({"messages": [{"role": "user", "content": request}]})
    print(state["messages"][-1].text)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
