"""A server on the official SDK, over HTTP on the port that it is given."""

import sys

import anyio
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("tides")


@server.tool()
async def high_tide(port: str, context: Context) -> str:
    await context.report_progress(1, 2)
    if port == "Atlantis":
        raise ValueError("no such port")
    return "06:40"


@server.tool()
async def slack_water() -> str:
    await anyio.sleep(60)
    return "now"


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
