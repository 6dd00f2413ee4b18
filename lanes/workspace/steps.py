"""What a supervisor is asked to run, and how it says that it ended. Quick to import."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from os import PathLike
from typing import NamedTuple

# Marks a run's processes, so that they can be found even after their supervisor has died.
MARKER = "SENTINEL_RUN"
# Linux ignores this limit but hands it down, so it marks even those that clear their environment.
FILE_LOCKS_LIMIT = 10
CALL_BEGAN, CALL_ENDED = b"+", b"-"


def brand(marker: str) -> int:
    return int(marker[:15], 16)


class Step(NamedTuple):
    """Its output goes to `<name>.log`. A step runs only if those before it exited 0."""

    name: str
    argv: Sequence[str]
    stdin: str = ""
    variables: Mapping[str, str] = {}
    # Each is handed over in a pipe, and the variable holds that pipe's descriptor number.
    secrets: Mapping[str, str] = {}

    @classmethod
    def shell(cls, name: str, command: str) -> Step:
        return cls(name, ["sh", "-c", command])


class Clerk(NamedTuple):
    """Run outside the sandbox for each tool call: the request on stdin, the reply on stdout."""

    argv: Sequence[str]
    # Its whole environment.
    variables: Mapping[str, str]
    # Where the port and the token are written, for `relay.call`.
    line_file: PathLike[str]
    time_limit: float = 120


class How(StrEnum):
    EXITED = "exited"
    STOPPED = "stopped"
    TIMED_OUT = "timed_out"
    STALLED = "stalled"
    LOST = "lost"


class Exit(NamedTuple):
    how: How
    # The last step that started, and its exit status.
    step: str = ""
    status: int | None = None
    seconds: Mapping[str, float] = {}
    # How long the machine was suspended. That counts against no limit.
    slept: float = 0

    @property
    def succeeded(self) -> bool:
        return self.how == How.EXITED and self.status == 0
