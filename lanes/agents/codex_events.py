"""What `codex exec --json` prints, as events."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lanes.agents.events import (
    Event,
    Kind,
    Span,
    TroubleKind,
    Usage,
    content_text,
    failure,
    tool_call,
)
from lanes.agents.quota import explained

# Codex does not mark the model's replies, so each tool call counts as a turn.
TURN = Event(Kind.USAGE, usage=Usage(Span.REPLY))
_LOG_PREFIX = re.compile(r"^\d{4}-\S+Z +[A-Z]+ \S+: (?:error=)?")


def read(record: dict[str, Any]) -> Iterator[Event]:
    match record:
        case {"type": "thread.started"}:
            yield Event(Kind.SESSION, record["thread_id"])
        case {"type": "item.started", "item": item}:
            if calls := list(started(item)):
                yield from (TURN, *calls)
        case {"type": "item.completed", "item": item}:
            yield from completed(item)
        case {"type": "error", "message": text} if text.startswith("Reconnecting"):
            yield Event(Kind.NOTICE, text)
        case {"type": "turn.completed", "usage": usage}:
            tokens = int(usage["input_tokens"]), int(usage["output_tokens"])
            yield Event(Kind.USAGE, usage=Usage(Span.CONVERSATION, *tokens))
            yield from (TURN, Event(Kind.RESULT))
        case {"type": "turn.failed", "error": {"message": text}}:
            yield from (explained(text), Event(Kind.RESULT, failed=True))


def started(item: dict[str, Any]) -> Iterator[Event]:
    match item["type"]:
        case "command_execution":
            yield tool_call("", {"command": without_shell(item["command"])}, item["id"])
        case "file_change":
            for change in item["changes"]:
                yield Event(Kind.EDIT, change.get("diff", ""), change["path"], item["id"])
        case "mcp_tool_call":
            yield tool_call(f"{item['server']}: {item['tool']}", item["arguments"], item["id"])


def completed(item: dict[str, Any]) -> Iterator[Event]:
    match item:
        case {"type": "agent_message"}:
            yield Event(Kind.MESSAGE, item["text"])
        case {"type": "reasoning"}:
            yield Event(Kind.THINKING, item["text"])
        case {"type": "error", "message": text} if "bypass-hook-trust" not in text:
            yield Event(Kind.NOTICE, text)
        case {"type": "web_search", "query": query}:
            yield Event(Kind.NOTICE, f"Searched the web for: {query}")
        case {"type": "command_execution" | "file_change" | "mcp_tool_call"}:
            text = item.get("aggregated_output") or (item.get("error") or {}).get("message")
            text = text or content_text((item.get("result") or {}).get("content"))
            failed = item["status"] != "completed"
            yield Event(Kind.TOOL_RESULT, text, call_id=item["id"], failed=failed)


def read_remark(line: str) -> Event:
    """A call that a hook refused shows only here, on standard error."""
    if "responses_websocket" in line[:100]:
        # Codex falls back to plain requests by itself.
        return Event(Kind.USAGE)
    if re.match(r"Error: .*no rollout found", line):
        return failure(TroubleKind.NO_SESSION, line)
    return Event(Kind.NOTICE, _LOG_PREFIX.sub("", line), failed="tools::router" in line[:80])


def without_shell(command: str) -> str:
    with suppress(ValueError):
        _, option, script = shlex.split(command)
        return script if option in ("-c", "-lc") else command
    return command
