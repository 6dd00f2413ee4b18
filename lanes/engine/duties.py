"""What differs between the roles. Each is a module with these two functions."""

from typing import Protocol

from lanes.engine import coder, planner, reviewer
from lanes.engine.launch import Assignment
from lanes.engine.outcome import Outcome
from lanes.models import Role, Run


class Duty(Protocol):
    def assign(self, run: Run) -> Assignment:
        """Make its checkout ready. After a crash this is called again."""

    def finish(self, run: Run, outcome: Outcome) -> None:
        """End the run, in one transaction with what follows from it."""


DUTIES: dict[str, Duty] = {
    Role.CODER: coder,
    Role.EXPLORER: coder,
    Role.REVIEWER: reviewer,
    Role.PLANNER: planner,
}
