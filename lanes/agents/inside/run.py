"""One run as its tools and hooks see it: its settings, and its line to Sentinel."""

import json
import os

from lanes.agents import LINE_FILE
from lanes.agents.inside import SETTINGS_FILE


class Run:
    def __init__(self, briefing: str) -> None:
        self.briefing = briefing
        with open(os.path.join(briefing, SETTINGS_FILE), "rb") as file:
            self.settings = json.load(file)
        self.tools = {tool["name"]: tool for tool in self.settings["tools"]}

    def ask(self, tool: str, arguments: dict[str, str]) -> tuple[bool | None, str]:
        """Sentinel's yes or no, and its words. None if it could not be reached."""
        from pathlib import Path

        from lanes.workspace import relay

        line_file = Path(self.briefing, LINE_FILE)
        try:
            reply = relay.call(line_file, {"tool": tool, "arguments": arguments})
        except relay.RelayError as error:
            return None, str(error)
        return bool(reply["ok"]), str(reply["text"])

    def use(self, name: str, arguments: dict[str, str]) -> tuple[bool, str]:
        """Call one of the tools that this run was offered."""
        if not (tool := self.tools.get(name)):
            return False, f"There is no tool {name}. There are: {', '.join(self.tools) or 'none'}."
        if unknown := [given for given in arguments if given not in tool["parameters"]]:
            known = ", ".join(tool["parameters"]) or "nothing"
            return False, f"{name} has no parameter {unknown[0]}. It takes {known}."
        if missing := [needed for needed in required(tool) if needed not in arguments]:
            return False, f"{name} needs {' and '.join(missing)}."
        ok, text = self.ask(name, arguments)
        return bool(ok), text


def required(tool: dict[str, list[str]]) -> list[str]:
    return [name for name in tool["parameters"] if name not in tool["optional"]]
