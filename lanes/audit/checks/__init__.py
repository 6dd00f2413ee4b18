"""One file for each check. A check takes the subject and yields its rows."""

from collections.abc import Callable, Iterator

from lanes.audit.checks import (
    approval_markers,
    automation,
    awareness,
    commit,
    counts,
    dependencies,
    files,
    gates,
    inventory,
    links,
    machinery,
    merged,
    old_tests,
    rails,
    red_without_fix,
    report,
    scope,
    secrets,
    suite,
)
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check

# Those that run nothing come first, so that they show while suites are still running.
CHECKS: tuple[Callable[[Subject], Iterator[Check]], ...] = (
    report.check,
    commit.check,
    files.check,
    counts.check,
    scope.check,
    rails.check,
    machinery.check,
    awareness.check,
    dependencies.check,
    automation.check,
    links.check,
    secrets.check,
    approval_markers.check,
    suite.check,
    inventory.check,
    red_without_fix.check,
    old_tests.check,
    merged.check,
    gates.check,
)


def run_checks(subject: Subject) -> Iterator[Check]:
    for check in CHECKS:
        yield from check(subject)
