"""One adapter for each coding agent, all to one event type. Plain Python, no Django.

Names load on first use, because the hooks beneath this package start on every tool call.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lanes.agents.agent import Agent as Agent
    from lanes.agents.events import Event as Event
    from lanes.agents.events import Kind as Kind
    from lanes.agents.events import Trouble as Trouble
    from lanes.agents.events import TroubleKind as TroubleKind
    from lanes.agents.instructions import repository_instructions as repository_instructions
    from lanes.agents.launch import Guard as Guard
    from lanes.agents.launch import Launch as Launch
    from lanes.agents.launch import Prepared as Prepared
    from lanes.agents.launch import Tool as Tool
    from lanes.agents.login import Billing as Billing
    from lanes.agents.progress import Progress as Progress
    from lanes.agents.registry import AGENTS as AGENTS
    from lanes.agents.transcript import read_events as read_events

# In a run's briefing folder: how to reach the relay that carries its tool calls.
LINE_FILE = "line"

_EXPORTS = {
    "agent": ("Agent",),
    "events": ("Event", "Kind", "Trouble", "TroubleKind"),
    "instructions": ("repository_instructions",),
    "launch": ("Guard", "Launch", "Prepared", "Tool"),
    "login": ("Billing",),
    "progress": ("Progress",),
    "registry": ("AGENTS",),
    "transcript": ("read_events",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
