"""A run's tools as an MCP server on standard input and output."""

import json
import sys

from lanes.agents.inside.run import Run, required

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
UNREADABLE, NO_SUCH_METHOD = -32700, -32601


def main() -> None:
    run = Run(sys.argv[1])
    for line in filter(bytes.strip, sys.stdin.buffer):
        if reply := respond(run, line):
            print(json.dumps({"jsonrpc": "2.0", **reply}), flush=True)


def respond(run: Run, line: bytes) -> dict[str, object] | None:
    try:
        request = json.loads(line)
    except ValueError as problem:
        return {"id": None, "error": {"code": UNREADABLE, "message": str(problem)}}
    match request:
        case {"id": number, "method": "initialize", "params": {"protocolVersion": asked}}:
            result: dict[str, object] = {
                "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "sentinel", "version": "1"},
            }
        case {"id": number, "method": "ping"}:
            result = {}
        case {"id": number, "method": "tools/list"}:
            result = {"tools": [described(run, name) for name in run.tools]}
        case {"id": number, "method": "tools/call", "params": {"name": str(name)} as call}:
            given = call.get("arguments")
            pairs = given.items() if isinstance(given, dict) else ()
            ok, text = run.use(name, {k: as_text(v) for k, v in pairs if v is not None})
            result = {"content": [{"type": "text", "text": text}], "isError": not ok}
        case {"id": number, "method": method}:
            return {"id": number, "error": {"code": NO_SUCH_METHOD, "message": f"No {method} here"}}
        case _:
            return None
    return {"id": number, "result": result}


def described(run: Run, name: str) -> dict[str, object]:
    tool = run.tools[name]
    properties = {
        parameter: {"type": "string", "description": description}
        for parameter, description in tool["parameters"].items()
    }
    schema = {"type": "object", "properties": properties, "required": required(tool)}
    return {"name": name, "description": tool["description"], "inputSchema": schema}


def as_text(value: object) -> str:
    """Models send numbers and lists even where the schema asks for a string."""
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    return value if isinstance(value, str) else json.dumps(value)
