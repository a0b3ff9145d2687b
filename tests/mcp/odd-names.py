#!/usr/bin/python3
"""An MCP server whose tools have odd names. Those with `read` in the name are marked read-only."""

import json
import sys

NAMES = ["read.file", "read/all *", "read é😀", "_read__twice_", "read(x)", "write.file", "write now"]


def result(method: str) -> dict[str, object]:
    if method == "initialize":
        about = {"name": "odd", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        schema = {"type": "object"}
        return {"tools": [{"name": n, "inputSchema": schema, "annotations": {"readOnlyHint": "read" in n}} for n in NAMES]}
    return {"content": []} if method == "tools/call" else {}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result(request["method"])}), flush=True)
