"""The lane's tests on the base's code: how each of them fares without the change."""

import re
from collections.abc import Sequence
from enum import StrEnum

from lanes.audit.runs import CheckRun
from lanes.audit.subject import Subject
from lanes.runners import Case, Outcome, covers

IMPORT_ERROR = re.compile(
    r"\b(?:ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND)\b|Cannot find module"
)
BUILD_ERROR = re.compile(r"Compilation (?:failure|failed)|could not compile|error TS\d+")
ASSERTION = re.compile(r"(?i)assert|expect|DID NOT RAISE|\.go:\d+: |operator:")


class Fate(StrEnum):
    """The strongest evidence first."""

    ASSERTION = "fails on an assertion"
    ERROR = "fails with an error"
    IMPORT = "fails only on an import or in compiling"
    PASSES = "passes"
    SKIPPED = "is skipped"
    NOT_RUN = "could not be run"


FAILS = (Fate.ASSERTION, Fate.ERROR, Fate.IMPORT)


class Unfixed:
    def __init__(self, subject: Subject, wanted: Sequence[Case] = ()) -> None:
        """A file that does not load may stop the whole run, so `wanted` tests get a second one."""
        self.subject = subject
        self.runs: list[CheckRun] = []
        self.run_with(subject.sides.tests)
        self.command = subject.by_hand(self.mixed.product, self.mixed.by_hand)
        if any(self.fate(case) == Fate.NOT_RUN for case in wanted):
            unloadable = self.unloadable_files()
            if unloadable and unloadable != subject.sides.tests:
                self.run_with(subject.sides.tests - unloadable)
                self.command += f"; {subject.by_hand(self.mixed.product, self.mixed.by_hand)}"

    def run_with(self, paths: set[str]) -> None:
        subject = self.subject
        self.mixed = subject.mix(subject.base, subject.commit, paths)
        self.runs.append(subject.checker.latest(subject.run(self.mixed.commit)))
        cases = [case for run in self.runs for case in run.cases or ()]
        self.errors = [c for c in cases if c.load_error and c.outcome == Outcome.FAILED]
        # A second run only fills gaps, as it has the old versions of the files left out.
        self.by_id: dict[str, list[Case]] = {}
        for case in cases:
            self.by_id.setdefault(case.id, []).append(case)

    def fate(self, case: Case) -> Fate:
        first_run = self.runs[0].failures.values()
        if len(self.runs) > 1 and any(covers(error, case) for error in first_run):
            return Fate.IMPORT
        if results := self.by_id.get(case.id):
            return strongest([fate_of(result) for result in results])
        stopped = self.nothing_loads or any(covers(error, case) for error in self.errors)
        return Fate.IMPORT if stopped else Fate.NOT_RUN

    @property
    def nothing_loads(self) -> bool:
        """Some runners give no results at all when a shared fixture or any test does not build."""
        run = self.runs[0]
        has_error = IMPORT_ERROR.search(run.last_lines) or BUILD_ERROR.search(run.last_lines)
        return bool(has_error and not run.cases and not self.subject.base_run.problem)

    def unloadable_files(self) -> set[str]:
        lineage, cases = self.subject.lineage, self.subject.lane_run.cases or ()
        stopped = [case for case in cases if any(covers(error, case) for error in self.errors)]
        files = {source[0] for case in stopped if (source := lineage.new_source(case.id))}
        return (files | {error.id for error in self.errors}) & self.subject.sides.tests


def fate_of(result: Case) -> Fate:
    if result.outcome == Outcome.PASSED:
        return Fate.PASSES
    if result.outcome == Outcome.SKIPPED:
        return Fate.SKIPPED
    if result.load_error or IMPORT_ERROR.search(result.detail):
        return Fate.IMPORT
    raised = re.findall(r"^(?:E +)?(\w+(?:Error|Exception))\b", result.detail, re.MULTILINE)
    is_assertion = "Assert" in raised[-1] if raised else ASSERTION.search(result.detail)
    return Fate.ASSERTION if is_assertion else Fate.ERROR


def strongest(fates: Sequence[Fate]) -> Fate:
    return next(fate for fate in Fate if fate in fates)
