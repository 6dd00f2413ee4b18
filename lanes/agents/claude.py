"""Claude Code, in print mode."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lanes.agents import claude_events
from lanes.agents.agent import Agent
from lanes.agents.briefing import SERVER, Briefing
from lanes.agents.events import Event, TroubleKind, failure
from lanes.agents.executables import resolve_command
from lanes.agents.launch import Prepared
from lanes.agents.login import ALLOW_KEY, Billing, Login, by_key, has_expired, own_folder, saved

EDIT_TOOLS = ("Edit", "Write", "NotebookEdit")
OTHER_TOOLS = ("Bash", "Read", "Grep", "Glob", "WebFetch", "WebSearch", "Agent", "Skill")
KEY_PIPE = "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR"
TOKEN_PIPE = "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR"
PASSED_ON = """
    ANTHROPIC_BASE_URL ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL
    ANTHROPIC_DEFAULT_HAIKU_MODEL CLAUDE_CODE_MAX_RETRIES
"""
VARIABLES = {
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    # A suite that is still running in the background when the agent stops has proved nothing.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "BASH_DEFAULT_TIMEOUT_MS": "600000",
}
LASTING = "For a login that lasts a year, set CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`."
SIGN_IN = f"signed in. Run `claude auth login`, or {ALLOW_KEY}."
EXPIRED = f"Your Claude login has expired. Send a message in `claude` to renew it. {LASTING}"


class Claude(Agent):
    name = program = "claude"
    label = "Claude Code"
    package = "@anthropic-ai/claude-code"
    models = {"strongest": "opus", "strong": "opus", "mid": "sonnet"}

    def login(self, use_api_key: bool) -> Login:
        folder = own_folder("CLAUDE_CONFIG_DIR", ".claude")
        settings = {**os.environ, **saved(folder / "settings.json", "env")}
        known = {name: str(value).strip() for name, value in settings.items() if value}
        variables = {name: known[name] for name in PASSED_ON.split() if name in known}
        if use_api_key:
            console = saved(own_folder("CLAUDE_CONFIG_DIR", "") / ".claude.json")
            bearer = known.get("ANTHROPIC_AUTH_TOKEN", "")
            key = bearer or known.get("ANTHROPIC_API_KEY") or console.get("primaryApiKey", "")
            billing = by_key(self.name, key, "ANTHROPIC_API_KEY")
            return Login(billing, {TOKEN_PIPE if bearer else KEY_PIPE: key}, variables=variables)
        token, problem = known.get("CLAUDE_CODE_OAUTH_TOKEN", ""), ""
        if not token:
            stored = from_keychain() or saved(folder / ".credentials.json", "claudeAiOauth")
            token = stored.get("accessToken", "")
            expired = has_expired(stored.get("expiresAt"), unit=0.001)
            problem = EXPIRED if expired else ""
        billing = Billing("claude:subscription", "Your Claude subscription", problem)
        billing = billing if token else billing.lacking(self.label, SIGN_IN)
        return Login(billing, {TOKEN_PIPE: token}, variables=variables)

    def start(self, briefing: Briefing, login: Login) -> Prepared:
        launch = briefing.launch
        settings = {"disableAllHooks": False, "hooks": briefing.hooks("|".join(EDIT_TOOLS))}
        tools = [*EDIT_TOOLS, *OTHER_TOOLS]
        options = {
            "--output-format": "stream-json",
            # The sandbox decides. Skipping permissions outright is refused to root.
            "--permission-mode": "dontAsk",
            "--tools": ",".join(tools),
            "--allowedTools": ",".join(tools + [f"mcp__{name}" for name in briefing.mcp_servers]),
            "--settings": briefing.add_json("claude-settings.json", settings),
            "--mcp-config": briefing.folder / "mcp.json",
            "--append-system-prompt-file": launch.instructions
            and briefing.add("instructions.md", launch.instructions),
            "--plugin-dir": launch.slash_commands and commands_plugin(briefing),
            "--model": launch.model,
            "--resume": launch.session,
            "--max-turns": launch.max_turns,
            "--max-budget-usd": launch.max_dollars,
        }
        # With no setting sources, the repository cannot add hooks or switch ours off.
        argv = [*resolve_command(self.program), "-p", "--verbose", "--setting-sources="]
        argv += ["--strict-mcp-config"]
        argv += [f"{option}={value}" for option, value in options.items() if value]
        folders = {"CLAUDE_CONFIG_DIR": launch.state, "CLAUDE_CODE_TMPDIR": launch.state / "tmp"}
        variables = VARIABLES | {name: str(folder) for name, folder in folders.items()}
        return briefing.keep(argv, login, variables, {"tmp/.keep": ""}, self.installation())

    def read_record(self, record: dict[str, Any]) -> Iterable[Event]:
        return claude_events.read(record)

    def read_remark(self, line: str) -> Event:
        if line.startswith("No conversation found") or "--resume requires a valid" in line:
            return failure(TroubleKind.NO_SESSION, line)
        return super().read_remark(line)


def commands_plugin(briefing: Briefing) -> Path:
    briefing.add_json("plugin/.claude-plugin/plugin.json", {"name": SERVER})
    for name, text in briefing.launch.slash_commands.items():
        briefing.add(f"plugin/commands/{name}.md", text)
    return briefing.folder / "plugin"


def from_keychain() -> dict[str, Any]:
    if sys.platform == "darwin":
        service = "Claude Code-credentials"
        if folder := os.environ.get("CLAUDE_CONFIG_DIR"):
            service += "-" + hashlib.sha256(folder.encode()).hexdigest()[:8]
        with suppress(OSError, subprocess.TimeoutExpired):
            command = ["security", "find-generic-password", "-w", "-s", service]
            found = subprocess.run(command, capture_output=True, timeout=5)
            return saved(found.stdout, "claudeAiOauth")
    return {}
