"""Claude Code's stream-json records as events."""

import json
from collections.abc import Iterator
from typing import Any

from lanes.agents.events import (
    Event,
    Kind,
    Span,
    TroubleKind,
    Usage,
    content_text,
    diff,
    failure,
    tool_call,
)
from lanes.agents.quota import reset_time

TROUBLES = {
    "rate_limit": TroubleKind.QUOTA,
    "billing_error": TroubleKind.QUOTA,
    "authentication_failed": TroubleKind.LOGIN,
    "error_max_turns": TroubleKind.CAP,
    "error_max_budget_usd": TroubleKind.CAP,
}
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
CHARACTERS_A_TOKEN = 4


def read(record: dict[str, Any]) -> Iterator[Event]:
    match record:
        case {"type": "system", "subtype": "init"}:
            yield Event(Kind.SESSION, record["session_id"], record.get("model", ""))
            for server in record.get("mcp_servers", ()):
                if server["status"] == "failed":
                    yield Event(Kind.NOTICE, f"The MCP server {server['name']} did not start.")
        case {"type": "system", "subtype": "api_retry"}:
            cause = record.get("error_status") or "no connection"
            yield Event(Kind.NOTICE, f"The model failed ({cause}). Retry {record['attempt']}.")
        case {"type": "system", "subtype": "compact_boundary"}:
            yield Event(Kind.NOTICE, "The conversation was summarised to make room.")
        case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected"} as limit}:
            resets_at = float(limit.get("resetsAt") or 0) or None
            yield failure(TroubleKind.QUOTA, "The usage limit is reached.", resets_at, shown=False)
        case {"type": "assistant", "error": str(error)}:
            text = content_text(record["message"]["content"])
            yield failure(TROUBLES.get(error, TroubleKind.ERROR), text, reset_time(text))
        case {"type": "assistant", "message": message}:
            if usage := message.get("usage"):
                yield from counted(message, usage)
            for block in message["content"]:
                yield from said(block)
        case {"type": "user", "message": {"content": list(blocks)}}:
            for block in blocks:
                yield from received(block)
        case {"type": "result"}:
            yield from result(record)


def counted(message: dict[str, Any], usage: dict[str, Any]) -> Iterator[Event]:
    """A reply's figures date from its start, so what it wrote is judged by its length."""
    model, told = message.get("model", ""), tokens(Span.REPLY, usage)
    yield Event(Kind.USAGE, title=model, call_id=message["id"], usage=told)
    written = len(json.dumps(message["content"], ensure_ascii=False)) // CHARACTERS_A_TOKEN
    if (untold := written - (told.output_tokens or 0)) > 0:
        yield Event(Kind.USAGE, title=model, usage=Usage(Span.METERED, output_tokens=untold))


def said(block: dict[str, Any]) -> Iterator[Event]:
    match block:
        case {"type": "text", "text": text} if text.strip():
            yield Event(Kind.MESSAGE, text)
        case {"type": "thinking", "thinking": text} if text.strip():
            yield Event(Kind.THINKING, text)
        case {"name": "Edit", "input": {"file_path": path, "old_string": old, "new_string": new}}:
            yield Event(Kind.EDIT, diff(old, new), path, block["id"])
        case {"name": "Write", "input": {"file_path": path, "content": new}}:
            yield Event(Kind.EDIT, diff("", new), path, block["id"])
        case {"type": "tool_use"}:
            yield tool_call(block["name"], block["input"], block["id"])


def received(block: dict[str, Any]) -> Iterator[Event]:
    if block["type"] == "tool_result":
        text, failed = content_text(block.get("content")), bool(block.get("is_error"))
        yield Event(Kind.TOOL_RESULT, text, call_id=block["tool_use_id"], failed=failed)
    elif block["type"] == "text":
        yield Event(Kind.NOTICE, block["text"])


def result(record: dict[str, Any]) -> Iterator[Event]:
    yield Event(Kind.USAGE, usage=tokens(Span.RUN, record.get("usage") or {}))
    if dollars := record.get("total_cost_usd"):
        yield Event(Kind.USAGE, usage=Usage(Span.CONVERSATION, dollars=float(dollars)))
    text, failed = record.get("result") or "", bool(record.get("is_error"))
    if failed:
        problem = text or "\n".join(record.get("errors") or [record["subtype"]])
        kind = TROUBLES.get(record["subtype"], TroubleKind.ERROR)
        # A failure of the model's was shown when it happened.
        yield failure(kind, problem, shown=not text)
    yield Event(Kind.RESULT, text, failed=failed)


def tokens(span: Span, usage: dict[str, Any]) -> Usage:
    fresh, stored, cached = (int(usage.get(name) or 0) for name in INPUTS)
    given = int(usage.get("output_tokens") or 0)
    return Usage(span, fresh + stored + cached or None, given or None, None, cached, stored)
