"""The result of one test, and the tally of many."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class ResultsError(ValueError):
    """A result file exists but cannot be read."""


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    XFAILED = "xfailed"


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    outcome: Outcome
    detail: str = ""
    # It failed on import, collection or compilation, so no test body ran.
    load_error: bool = False


@dataclass(frozen=True)
class Counts:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    @classmethod
    def of(cls, cases: Iterable[Case]) -> Counts:
        seen = Counter(case.outcome for case in cases)
        skipped = seen[Outcome.SKIPPED] + seen[Outcome.XFAILED]
        return cls(seen[Outcome.PASSED], seen[Outcome.FAILED], skipped)

    @property
    def green(self) -> bool:
        return self.failed == 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        failed = f"{self.failed} failed, " if self.failed else ""
        return f"{self.passed} passed, {failed}{self.skipped} skipped"
