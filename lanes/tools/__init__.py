"""What an agent can ask of Sentinel, by MCP or as `sentinel lane`. No tool grants anything."""

from lanes.tools import hooks, knowledge, lane, outward, review
from lanes.tools.registry import answer, tools_for

__all__ = ["answer", "hooks", "knowledge", "lane", "outward", "review", "tools_for"]
