"""The one hook of Claude Code and Codex, which speak the same format."""

import json
import os
import sys

from lanes.agents.inside import patches
from lanes.agents.inside.guard import Checks
from lanes.agents.inside.run import Run


def main() -> None:
    if reply := respond(Checks(Run(sys.argv[1])), sys.stdin.buffer.read()):
        print(json.dumps(reply))


def respond(checks: Checks, message: bytes) -> dict[str, object] | None:
    call = json.loads(message)
    event = call["hook_event_name"]
    if event == "Stop":
        reason = checks.before_stop()
        return {"decision": "block", "reason": reason} if reason else None
    given = call["tool_input"]
    folder = os.path.join(call.get("cwd") or checks.work, given.get("workdir") or "")
    command = given["command"] if call["tool_name"] == "Bash" else ""
    patch = patches.hunks(given.get("command", ""))
    named = [given[key] for key in ("file_path", "notebook_path") if key in given]
    edited = [os.path.join(folder, path) for path in (*named, *patch)]
    if event == "PreToolUse":
        for path, text in patch.items():
            patches.note(checks.run.settings["memory"], os.path.join(folder, path), text)
        refusal = (command and checks.before_command(command, folder)) or checks.before_write(
            edited
        )
        answer = refusal and {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    else:
        complaint = checks.after_write(edited + redirected(command, folder))
        answer = complaint and {"additionalContext": complaint}
    return {"hookSpecificOutput": {"hookEventName": event, **answer}} if answer else None


def redirected(line: str, folder: str) -> list[str]:
    from lanes.agents.inside.shell import simple_commands

    return [path for command in simple_commands(line, folder) for path in command.written()]
