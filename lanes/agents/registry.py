"""Every agent that Sentinel can run."""

from lanes.agents.acp import Acp
from lanes.agents.agent import Agent
from lanes.agents.claude import Claude
from lanes.agents.codex import Codex
from lanes.agents.command import Command
from lanes.agents.gemini import Gemini
from lanes.agents.opencode import OpenCode

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Gemini(), OpenCode(), Acp(), Command())
}
