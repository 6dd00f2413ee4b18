"""What an agent is asked to do, in terms that every adapter understands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lanes.workspace.steps import Step


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    # Name to description. Every parameter is a string.
    parameters: Mapping[str, str] = field(default_factory=dict)
    optional: Sequence[str] = ()


@dataclass(frozen=True)
class Guard:
    """What the hooks hold an agent to."""

    # Empty allows every path.
    touch: str = ""
    read_only: bool = False
    # Run after a write. {file} stands for the file.
    lint_command: str = ""
    # Leading words of the commands that may run. Empty allows every command.
    allowed_commands: Sequence[str] = ()
    locks: bool = False
    must_report: bool = False


@dataclass(frozen=True)
class Launch:
    prompt: str
    work: Path
    # The lane controls this folder, so it is only ever opened from inside the sandbox.
    state: Path
    # Empty and made for this run. The sandbox can only read it.
    briefing: Path
    report: Path
    path: str
    model: str = ""
    command: str = ""
    # The conversation to resume.
    session: str = ""
    # From `repository_instructions`. Without it, CLAUDE.md and AGENTS.md do not reach the agent.
    instructions: str = ""
    use_api_key: bool = False
    guard: Guard = field(default_factory=Guard)
    tools: Sequence[Tool] = ()
    mcp_servers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    slash_commands: Mapping[str, str] = field(default_factory=dict)
    max_turns: int | None = None
    max_dollars: float | None = None
    # The folder of lock files that lanes share. The sandbox must be able to write there.
    exclusive: Path | None = None


@dataclass(frozen=True)
class Prepared:
    """The last step is named "agent". `readable` must be added to the sandbox's policy."""

    steps: list[Step]
    readable: list[Path]
    private_server: Path | None = None
