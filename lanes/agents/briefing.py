"""The read-only folder from which a run gets its tools, its hooks and its settings."""

import compileall
import json
import os
import secrets
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lanes.agents.inside import LOGIN_VARIABLE, SETTINGS_FILE, START_FILE
from lanes.agents.launch import Launch, Prepared
from lanes.agents.login import Login
from lanes.workspace.steps import Step

PACKAGE = Path(__file__).resolve().parents[1]
SERVER = "sentinel"
# A hook may wait for a lock, or for a linter.
HOOK_SECONDS = 600
# Isolated, so that nothing in the lane or its variables can stand in for a module.
BOOT = "import sys; sys.path.append({root!r}); from lanes.agents.inside.{name} import main; main()"


@dataclass(frozen=True)
class Briefing:
    launch: Launch

    @classmethod
    def write(cls, launch: Launch) -> Briefing:
        # The sandbox cannot save bytecode, so every hook would compile its modules anew.
        compileall.compile_dir(PACKAGE / "agents" / "inside", quiet=2)
        briefing = cls(launch)
        settings = {
            "work": str(launch.work),
            "memory": str(launch.state / "hooks" / secrets.token_hex(8)),
            "report": str(launch.report),
            "exclusive": str(launch.exclusive or ""),
            "guard": asdict(launch.guard),
            "tools": [vars(tool) | {"parameters": dict(tool.parameters)} for tool in launch.tools],
        }
        briefing.add_json(SETTINGS_FILE, settings)
        briefing.add_json("mcp.json", {"mcpServers": briefing.mcp_servers})
        shim = f'#!/bin/sh\nexec {shlex.join(briefing.program("shim"))} "$@"\n'
        briefing.add("bin/sentinel", shim).chmod(0o755)
        return briefing

    @property
    def folder(self) -> Path:
        return self.launch.briefing

    def add(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
        return path

    def add_json(self, name: str, value: object) -> Path:
        return self.add(name, json.dumps(value, default=dict))

    def program(self, name: str, *, libraries: bool = False) -> list[str]:
        """The command line of a module in `inside`. Without `libraries` it starts much sooner."""
        boot = BOOT.format(root=str(PACKAGE.parent), name=name)
        return [sys.executable, "-I" if libraries else "-IS", "-c", boot, str(self.folder)]

    @property
    def variables(self) -> dict[str, str]:
        return {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{self.launch.path}",
            "SENTINEL_REPORT": str(self.launch.report),
            "SENTINEL_MODEL": self.launch.model,
            "SENTINEL_MCP_CONFIG": str(self.folder / "mcp.json"),
        }

    @property
    def mcp_servers(self) -> dict[str, dict[str, Any]]:
        command, *arguments = self.program("mcp_server")
        own = {SERVER: {"command": command, "args": arguments}} if self.launch.tools else {}
        return {name: dict(server) for name, server in self.launch.mcp_servers.items()} | own

    def hooks(self, edit_tools: str) -> dict[str, object]:
        """In the format that Claude Code and Codex share."""
        command = shlex.join(self.program("hook"))
        hook = {"hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}
        watched = [hook | {"matcher": f"^(Bash|{edit_tools})$"}]
        hooks: dict[str, object] = {"PreToolUse": watched}
        if self.launch.guard.lint_command:
            hooks["PostToolUse"] = watched
        if self.launch.guard.must_report:
            hooks["Stop"] = [hook]
        return hooks

    def keep(
        self,
        argv: Sequence[str],
        login: Login,
        variables: Mapping[str, str],
        files: Mapping[str, str] = {},
        programs: Sequence[Path] = (),
        history: str = "",
    ) -> Prepared:
        """Run a CLI under the keeper, which first puts `files` in the agent's state folder."""
        launch = self.launch

        def in_state(texts: Mapping[str, str]) -> dict[str, str]:
            return {str(launch.state / name): text for name, text in texts.items()}

        start = {"argv": argv, "files": in_state(files), "no_debuggers": launch.guard.read_only}
        start["history"] = history and [str(launch.state), history]
        self.add_json(START_FILE, start | {"lasting_login": login.lasting})
        step = Step(
            "agent",
            self.program("keeper"),
            self.prompt,
            {**self.variables, **variables, **login.variables},
            {**login.pipes, LOGIN_VARIABLE: json.dumps(in_state(login.files))},
        )
        return Prepared([step], self.readable(*programs))

    @property
    def prompt(self) -> str:
        """A leading slash would run one of the CLI's own commands, such as /clear."""
        prompt = self.launch.prompt
        return f"Message:\n{prompt}" if prompt.lstrip().startswith("/") else prompt

    def readable(self, *programs: Path) -> list[Path]:
        """Any of these may lie in a hidden folder, as when the project is Sentinel itself."""
        python = [Path(prefix) for prefix in (sys.prefix, sys.base_prefix)]
        return list(dict.fromkeys(p.resolve() for p in (self.folder, PACKAGE, *python, *programs)))
