"""What every adapter provides."""

import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from lanes.agents.briefing import Briefing
from lanes.agents.events import Event, Kind, Span, Usage
from lanes.agents.executables import resolve_executable
from lanes.agents.inside.meter import RECORD
from lanes.agents.launch import Launch, Prepared
from lanes.agents.login import Billing, Login
from lanes.formats.text import clean_lines
from lanes.workspace.errors import WorkspaceError


class Agent(ABC):
    name: str
    label: str
    program = ""
    package = ""
    needs_command = False
    can_resume = True
    # As a reviewer or a planner. Otherwise its answer is its last message.
    answers_by_file = False
    # Where in its state folder the meter finds the tokens of each reply, as a glob.
    history = ""
    # The default model for each tier: strongest, strong and mid.
    models: Mapping[str, str] = {}

    def is_installed(self) -> bool:
        return self.needs_command or shutil.which(self.program) is not None

    def billing(self, use_api_key: bool) -> Billing:
        billing = self.login(use_api_key).billing
        if self.is_installed():
            return billing
        return billing.lacking(self.label, f"installed. Run `npm install -g {self.package}`.")

    def prepare(self, launch: Launch) -> Prepared:
        """Write the briefing. Raises WorkspaceError if the agent cannot start."""
        if problem := self.billing(launch.use_api_key).problem:
            raise WorkspaceError(problem)
        if self.needs_command and not launch.command.strip():
            raise WorkspaceError("This agent needs a command. Add one in the project's settings.")
        return self.start(Briefing.write(launch), self.login(launch.use_api_key))

    @abstractmethod
    def login(self, use_api_key: bool) -> Login: ...

    @abstractmethod
    def start(self, briefing: Briefing, login: Login) -> Prepared: ...

    def executable(self) -> Path:
        return resolve_executable(self.program)

    def installation(self) -> list[Path]:
        """What the CLI needs to read of itself, which may lie in its own hidden folder."""
        path = self.executable()
        packages = [folder for folder in path.parents if folder.name == "node_modules"]
        return packages[-1:] or [path.parent.parent if path.match("releases/*/bin/*") else path]

    def read(self, output: str) -> Iterator[Event]:
        """Events from whole lines of output. By default each line is a JSON record."""
        for line in output.split("\n"):
            try:
                if line.startswith("{"):
                    yield from list(self.read_line(json.loads(line)))
                elif line.strip():
                    yield self.read_remark(" ".join(clean_lines(line)).strip())
            except (
                ValueError,
                TypeError,
                LookupError,
                AttributeError,
                ArithmeticError,
                RecursionError,
            ):
                yield Event(Kind.NOTICE, line, "A line that Sentinel could not read")

    def read_line(self, record: dict[str, Any]) -> Iterable[Event]:
        if record.get("type") != RECORD:
            return self.read_record(record)
        taken, given, *cache = record["tokens"]
        usage = Usage(Span.METERED, taken, given, None, *cache)
        return [Event(Kind.USAGE, title=record["model"], usage=usage)]

    def read_record(self, record: dict[str, Any]) -> Iterable[Event]:
        return ()

    def read_remark(self, line: str) -> Event:
        return Event(Kind.NOTICE, line)
