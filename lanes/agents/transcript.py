"""Reading a run's log into events, a piece at a time."""

from dataclasses import replace
from pathlib import Path

from lanes.agents.agent import Agent
from lanes.agents.events import Event
from lanes.agents.registry import AGENTS


def read_events(
    agent: Agent | str, log: Path, start: int = 0, end: int | None = None, *, ended: bool = False
) -> tuple[list[Event], int]:
    """The events of the whole lines that begin from `start` up to `end`, and the next offset.

    Once the run has `ended`, a last line counts even without its newline.
    """
    if not log.exists():
        return [], start
    with log.open("rb") as file:
        if start:
            file.seek(start - 1)
            if not file.readline().endswith(b"\n"):
                return [], start
        first = file.tell()
        data = file.read(-1 if end is None else max(end - first, 0))
        if data and not data.endswith(b"\n"):
            data += file.readline()
    if not ended:
        data = data[: data.rfind(b"\n") + 1]
    reader = AGENTS[agent] if isinstance(agent, str) else agent
    return list(reader.read(data.decode(errors="replace"))), first + len(data)


def seen_from(folder: Path, events: list[Event]) -> list[Event]:
    """Agents name files by their whole path, of which a line has room only for the dull part."""
    prefix = f"{folder}/"
    return [
        replace(event, title=event.title.replace(prefix, "")) if prefix in event.title else event
        for event in events
    ]
