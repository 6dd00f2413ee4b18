"""Codex, through `codex exec`."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import tomli_w

from lanes.agents import codex_events, codex_login
from lanes.agents.agent import Agent
from lanes.agents.briefing import Briefing
from lanes.agents.events import Event
from lanes.agents.executables import resolve_command
from lanes.agents.launch import Prepared
from lanes.agents.login import Login

TOOL_SECONDS = 3600
# Codex's own sandbox cannot nest in Sentinel's. The only hooks that it can find are ours.
OPTIONS = """
    --json --enable hooks --dangerously-bypass-hook-trust --dangerously-bypass-approvals-and-sandbox
"""
SETTINGS = {
    "check_for_update_on_startup": False,
    "cli_auth_credentials_store": "file",
    "analytics": {"enabled": False},
    "features": {
        "plugins": False,
        "apps": False,
        "unbounded_connection_retries": False,
        # Sends telemetry requests even when analytics are disabled.
        "statsig_gates": False,
    },
    # A login shell would reset the PATH, and lose `sentinel lane`.
    "allow_login_shell": False,
}


class Codex(Agent):
    name = program = "codex"
    label = "Codex"
    package = "@openai/codex"
    history = "sessions/*/*/*/rollout-*.jsonl"

    def login(self, use_api_key: bool) -> Login:
        return codex_login.login(use_api_key)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        launch = briefing.launch
        servers = {name: mcp_server(server) for name, server in briefing.mcp_servers.items()}
        settings = SETTINGS | codex_login.model_settings(launch.use_api_key)
        settings |= {
            # Untrusted, the repository's .codex folder is not read, and nor is its AGENTS.md.
            "projects": {str(launch.work): {"trust_level": "untrusted"}},
            "developer_instructions": launch.instructions,
            "mcp_servers": servers,
        }
        files = {
            "config.toml": tomli_w.dumps(settings),
            "hooks.json": json.dumps({"hooks": briefing.hooks("apply_patch")}),
            # One left by an earlier run could send the login, and the conversation, elsewhere.
            ".env": "",
        }
        argv = [*resolve_command(self.program), "exec", *OPTIONS.split()]
        argv += [f"--model={launch.model}"] if launch.model else []
        argv += ["resume", "--", launch.session, "-"] if launch.session else ["-"]
        variables = {"CODEX_HOME": str(launch.state)}
        return briefing.keep(argv, login, variables, files, self.installation(), self.history)

    def read_record(self, record: dict[str, Any]) -> Iterable[Event]:
        return codex_events.read(record)

    def read_remark(self, line: str) -> Event:
        return codex_events.read_remark(line)


def mcp_server(server: Mapping[str, Any]) -> dict[str, Any]:
    names = {"command": "command", "args": "args", "env": "env", "url": "url"}
    names["headers"] = "http_headers"
    settings = {theirs: server[usual] for usual, theirs in names.items() if usual in server}
    return settings | {"default_tools_approval_mode": "approve", "tool_timeout_sec": TOOL_SECONDS}
