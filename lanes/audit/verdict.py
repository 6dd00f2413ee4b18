"""One row of an audit, and how rows add up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from lanes.workspace.hints import Hint


class Verdict(StrEnum):
    """Worst first."""

    FAILED = "failed"
    UNKNOWN = "unknown"
    FLAGGED = "flagged"
    PASSED = "passed"
    NOT_APPLICABLE = "not_applicable"


OBJECTIONS = (Verdict.FAILED, Verdict.UNKNOWN, Verdict.FLAGGED)
EXIT_CODES = {Verdict.PASSED: 0, Verdict.FAILED: 1, Verdict.UNKNOWN: 3, Verdict.FLAGGED: 4}


@dataclass(frozen=True)
class Exhibit:
    """Code shown with a row, such as the body of a test."""

    title: str
    code: str
    path: str


@dataclass(frozen=True)
class Check:
    name: str
    verdict: Verdict
    measured: str
    # Empty where the lane made no claim about this.
    claimed: str = ""
    # The files or tests concerned, one to an item, in full.
    details: Sequence[str] = ()
    # What a person can run in their repository to see the same.
    command: str = ""
    # The ids of the check runs whose output is the evidence.
    runs: Sequence[str] = ()
    # Failures that the target has too. Acknowledging this check acknowledges them for the project.
    old_failures: Sequence[str] = ()
    hints: Sequence[Hint] = ()
    exhibits: Sequence[Exhibit] = ()
    # It failed, and then passed on the same tree.
    flaky: bool = False


def worst(verdicts: Iterable[str]) -> Verdict:
    """With no check that applies, nothing was proved."""
    found = set(verdicts) - {Verdict.NOT_APPLICABLE}
    return next((verdict for verdict in Verdict if verdict in found), Verdict.UNKNOWN)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 3) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def listing(
    name: str, objection: Verdict, found: Sequence[str], otherwise: str, command: str
) -> Check:
    """A row that objects to whatever was found."""
    if not found:
        return Check(name, Verdict.PASSED, otherwise, command=command)
    return Check(name, objection, some_of(found), details=found, command=command)
