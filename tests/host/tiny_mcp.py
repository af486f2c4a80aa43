"""An MCP server for tests: `tiny_mcp.py MARKER` writes its process id there. Its tool `visit` works; `crash` fails."""

import json
import os
import sys
from pathlib import Path


def result(method, params):
    if method == "initialize":
        about = {"name": "tiny", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("visit", "crash")]}
    if method == "tools/call":
        return {"content": [{"type": "text", "text": "A page."}], "isError": params["name"] == "crash"}
    return None


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(str(os.getpid()))
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            found = result(request["method"], request.get("params"))
            reply = {"result": found} if found else {"error": {"code": -32601, "message": "No such method."}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
