"""The least that an MCP server can be: one tool, which does nothing. Others are timed beside it."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("bare", log_level="WARNING")


@server.tool()
def nothing() -> str:
    return ""


if __name__ == "__main__":
    server.run()
