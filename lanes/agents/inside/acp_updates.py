"""An ACP agent's updates, printed as whole events."""

import json
from dataclasses import asdict
from typing import Any

from lanes.agents.events import Event, Kind, Span, Usage, content_text, diff, tool_call

CHUNKS = {"agent_message_chunk": Kind.MESSAGE, "agent_thought_chunk": Kind.THINKING}
WRITING = ("edit", "delete", "move")


class Printer:
    def __init__(self, *, is_metered: bool = False) -> None:
        self.is_metered, self.context = is_metered, 0
        self.calls: dict[str, dict[str, Any]] = {}
        self.announced: set[str] = set()
        self.kind, self.chunks = Kind.MESSAGE, ""
        self.answer = ""

    def print(self, *events: Event) -> None:
        """Words arrive in pieces, and are printed once something else follows them."""
        if self.chunks.strip():
            events = (Event(self.kind, self.chunks), *events)
            self.answer = self.chunks if self.kind == Kind.MESSAGE else self.answer
        self.chunks = ""
        for event in events:
            print(json.dumps(asdict(event)), flush=True)

    def follow(self, update: dict[str, Any]) -> None:
        match update:
            case {"sessionUpdate": name, "content": content} if name in CHUNKS:
                if CHUNKS[name] != self.kind:
                    self.print()
                self.kind = CHUNKS[name]
                self.chunks += content_text([content])
            case {"sessionUpdate": "tool_call" | "tool_call_update"}:
                self.follow_call(self.merged(update))
            case {"sessionUpdate": "usage_update", "cost": {"currency": "USD", "amount": dollars}}:
                self.print(Event(Kind.USAGE, usage=Usage(Span.CONVERSATION, dollars=dollars)))
            case {"sessionUpdate": "usage_update", "used": int(used)} if not self.is_metered:
                self.count_context(used)

    def count_context(self, used: int) -> None:
        """All that the protocol tells during a turn. A reply reads it all, the old part cached."""
        if used != self.context:
            usage = Usage(Span.METERED, used, cached_tokens=min(self.context, used))
            # Not by `print`, which would cut a message in two.
            print(json.dumps(asdict(Event(Kind.USAGE, usage=usage))), flush=True)
            self.context = used

    def merged(self, update: dict[str, Any]) -> dict[str, Any]:
        call = self.calls.setdefault(update["toolCallId"], {})
        call |= {name: value for name, value in update.items() if value}
        return call

    def follow_call(self, call: dict[str, Any]) -> None:
        status = call.get("status", "pending")
        ended = status in ("completed", "failed")
        # A pending call may lack its arguments, and an edit often has its diff only at the end.
        if ended or (status != "pending" and call.get("kind") not in WRITING):
            self.announce(call)
        if ended:
            blocks = [part["content"] for part in call.get("content", ()) if "content" in part]
            text, failed = content_text(blocks), status == "failed"
            self.print(Event(Kind.TOOL_RESULT, text, call_id=call["toolCallId"], failed=failed))

    def announce(self, call: dict[str, Any]) -> None:
        if (name := call["toolCallId"]) in self.announced:
            return
        self.announced.add(name)
        edits = [
            Event(Kind.EDIT, diff(part.get("oldText") or "", part["newText"]), part["path"], name)
            for part in diffs(call)
        ]
        given = {"command": command} if (command := command_of(call)) else call.get("rawInput")
        shown = edits or [tool_call(call.get("title", ""), given, name)]
        self.print(Event(Kind.USAGE, usage=Usage(Span.REPLY)), *shown)
        self.answer = ""


def diffs(call: dict[str, Any]) -> list[dict[str, Any]]:
    return [part for part in call.get("content", ()) if part["type"] == "diff"]


def command_of(call: dict[str, Any]) -> str:
    match call:
        case {"kind": "execute", "rawInput": {"command": str(command)}}:
            return command
        case {"kind": "execute", "title": title}:
            return str(title)
    return ""


def paths_of(call: dict[str, Any]) -> list[str]:
    places = [*call.get("locations", ()), *diffs(call)] if call.get("kind") in WRITING else []
    return [place["path"] for place in places]
