"""`sdk_client.py COMMAND…` holds a fast council with the MCP project's own client, and prints what it saw."""

import asyncio
import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters, types


async def roots(context):
    return types.ListRootsResult(roots=[types.Root(uri=Path.cwd().as_uri())])


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ), cwd=Path.cwd().anchor)
    async with Client(server, list_roots_callback=roots) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return {"failed": result.is_error, **json.loads(result.content[0].text)}

        seen = {"tools": [tool.name for tool in (await client.list_tools()).tools]}
        seen["outside"] = await call("estimate", files=["../draft.md"])
        estimate = await call("estimate", files=["draft.md"], mode="fast")
        waiting = await call("run", accept=estimate["accept"])
        seen["result"] = await call("record", session=waiting["session"], seat="chairman", answer=json.load(sys.stdin))
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(main())
