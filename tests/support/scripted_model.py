r"""A model server on loopback that plays a script, so that the real agent CLIs can be tested.

    with ScriptedModel() as model:
        model.script(Write("a.py", "x = 1\n"), Shell("git add -A; git commit -m A"), Say("Done."))
        model.script(Say("APPROVED"), when="You are a reviewer")
        ...  # start Sentinel with env=model.variables(tmp_path / "user") | {"SENTINEL_HOME": ...}
        assert "refused" in model.heard()

Each request takes the next move of the newest unfinished script whose `when` text is in the
request. With none left, the model says "Nothing more to do." A move may also be a function that
takes the request's text and returns a move. The same moves work for every agent.

`variables` signs Claude Code in with a subscription. The others need `use_api_key`.
"""

import json
import os
import sys
import threading
import uuid
from compression import zstd
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "dummy-key-5e1f"
KEY_VARIABLES = ("CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY")
TOKENS_IN, TOKENS_OUT = 1000, 50


@dataclass
class Say:
    text: str


@dataclass
class Shell:
    command: str


@dataclass
class Write:
    """Create a file with the agent's own edit tool."""

    path: str
    text: str


@dataclass
class Call:
    """One of Sentinel's tools, by MCP."""

    name: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Use:
    """One of the CLI's own tools, by its own name."""

    name: str
    arguments: dict | str


@dataclass
class OutOfQuota:
    resets_at: int


@dataclass
class Refuse:
    status: int
    message: str = "Refused"


@dataclass
class Hang:
    """Say nothing until the server closes. `reached` is set when the request arrives."""

    reached: threading.Event = field(default_factory=threading.Event)


def native(move, agent):
    """The tool that this agent has for a move."""
    match move, agent:
        case Shell(command), "codex":
            return Use("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})
        case Shell(command), _:
            name = {"claude": "Bash", "opencode": "bash", "gemini": "run_shell_command"}[agent]
            return Use(name, {"command": command, "description": "Run it"})
        case Write(path, text), "codex":
            added = "".join(f"+{line}\n" for line in text.splitlines())
            return Use(
                "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
            )
        case Write(path, text), "opencode":
            return Use("write", {"filePath": path, "content": text})
        case Write(path, text), _:
            name = "Write" if agent == "claude" else "write_file"
            return Use(name, {"file_path": path, "content": text})
        case Call(name, arguments), _:
            prefix = {"opencode": "sentinel_", "gemini": "mcp_sentinel_"}
            return Use(prefix.get(agent, "mcp__sentinel__") + name, arguments)
    return move


def anthropic_stream(move, request):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 1}
    opening = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    opening |= {"model": request["model"], "content": [], "usage": usage}
    if isinstance(move, Say):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": move.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": move.name}
        block["input"], reason = {}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
    closing = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": TOKENS_OUT}}
    return [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", **closing},
        {"type": "message_stop"},
    ]


def openai_stream(move, request):
    name = uuid.uuid4().hex
    if isinstance(move, Say):
        item = {"type": "message", "id": f"msg_{name}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": move.text}]
    else:
        namespace, _, tool = move.name.rpartition("__")
        item = {"call_id": f"call_{name}", "name": tool, "namespace": namespace or None}
        if isinstance(move.arguments, str):
            item |= {"type": "custom_tool_call", "input": move.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(move.arguments)}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def google_stream(move, request):
    if isinstance(move, Say):
        part = {"text": move.text}
    else:
        part = {"functionCall": {"name": move.name, "args": move.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    return [{"candidates": [candidate], "usageMetadata": usage}]


STREAMS = {
    "messages": anthropic_stream,
    "responses": openai_stream,
    "streamGenerateContent": google_stream,
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        pass

    def answer(self, status, body, kind="application/json", headers=()):
        self.send_response(status)
        self.send_header("Connection", "close")
        for name, value in {"Content-Type": kind, **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_CONNECT(self):
        self.server.proxied_hosts.add(self.path)
        self.answer(403, "{}")

    def do_GET(self):
        # 426 tells Codex at once that there are no websockets here.
        self.answer(426 if self.headers["Upgrade"] else 404, "{}")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        endpoint = self.path.partition("?")[0].replace(":", "/").rpartition("/")[2]
        if endpoint not in STREAMS:
            return self.answer(404, "{}")
        if self.headers["Content-Encoding"] == "zstd":
            body = zstd.decompress(body)
        request = json.loads(body)
        agent = {"responses": "codex", "streamGenerateContent": "gemini"}.get(endpoint)
        agent = agent or ("opencode" if "opencode" in self.headers["User-Agent"] else "claude")
        # A request without tools is a side job, such as naming the conversation.
        scripted = agent == "codex" or request.get("tools")
        move = self.server.take(request, self.headers) if scripted else Say("Untitled")
        if isinstance(move, Hang):
            move.reached.set()
            return self.server.closing.wait()
        if isinstance(move, OutOfQuota | Refuse):
            return self.refuse(move)
        frames = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}"
            for event in STREAMS[endpoint](native(move, agent), request)
        ]
        return self.answer(200, "\n\n".join([*frames, ""]), "text/event-stream")

    def refuse(self, move):
        if isinstance(move, Refuse):
            error = {"type": "error", "message": move.message, "code": move.status}
            headers = {"x-should-retry": "false"}
            return self.answer(move.status, json.dumps({"error": error}), headers=headers)
        error = {"type": "usage_limit_reached", "message": "Limit", "resets_at": move.resets_at}
        headers = {
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-reset": move.resets_at,
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
        }
        return self.answer(429, json.dumps({"type": "error", "error": error}), headers=headers)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts, self.requests, self.headers = [], [], []
        self.proxied_hosts = set()
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def variables(self, user_home):
        """A whole environment, with nothing of this machine's own logins."""
        user_home.mkdir(exist_ok=True)
        return {name: os.environ[name] for name in ("PATH", "CI") if name in os.environ} | {
            "HOME": str(user_home),
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "GOOGLE_GEMINI_BASE_URL": self.url,
            **dict.fromkeys(KEY_VARIABLES, KEY),
            # Whatever else a CLI tries to reach ends here too, and is refused.
            "HTTPS_PROXY": self.url,
            "NO_PROXY": "127.0.0.1,localhost",
        }

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *problem):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, address)

    def script(self, *moves, when=""):
        with self.lock:
            self.scripts.insert(0, (when, list(moves)))

    def take(self, request, headers):
        text = "\n".join(strings(request))
        with self.lock:
            self.requests.append(text)
            self.headers.append(str(headers))
            moves = next((moves for when, moves in self.scripts if moves and when in text), None)
            move = moves.pop(0) if moves else Say("Nothing more to do.")
        return move(text) if callable(move) else move

    def heard(self, when=""):
        """All the text of the latest request that holds `when`: a whole conversation."""
        return next((text for text in reversed(self.requests) if when in text), "")


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)
