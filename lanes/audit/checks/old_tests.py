"""The base's tests, fixtures and runner configuration, against the lane's product code."""

from collections.abc import Iterator
from dataclasses import replace

from lanes.audit.diff import Diff
from lanes.audit.inline_tests import changes_inseparable_tests, has_inseparable_tests
from lanes.audit.runs import CheckRun
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, count, some_of, worst
from lanes.runners import Outcome, covers
from lanes.workspace.changes import Change

NAME = "Old tests"


def check(subject: Subject) -> Iterator[Check]:
    lane = subject.lane_run
    if lane.problem:
        yield Check(NAME, Verdict.NOT_APPLICABLE, "not run: the suite gave no results")
        return
    mixed = subject.mix(subject.commit, subject.base, subject.sides.tests)
    if mixed.commit == subject.commit:
        row = Check(NAME, Verdict.NOT_APPLICABLE, "the lane leaves the tests as they were")
    elif subject.base_run.problem:
        row = Check(NAME, Verdict.NOT_APPLICABLE, "not run: they give no results on the base")
    else:
        run = subject.checker.latest(subject.run(mixed.commit))
        command = subject.by_hand(mixed.product, mixed.by_hand)
        row = replace(compare(run, subject.base_run, lane), command=command, runs=[run.id])
    if uncovered := inseparable(subject):
        row = with_gaps(row, subject.diff, uncovered)
    yield row


def with_gaps(row: Check, diff: Diff, uncovered: list[Change]) -> Check:
    """These tests cannot be run in their old form, so a person must judge a change to one."""
    gaps, verdict = [], row.verdict
    for change in uncovered:
        gaps.append(change.old_path)
        if changes_inseparable_tests(change.old_path, diff.before(change), diff.after(change)):
            gaps[-1] += " (an expectation changed)"
            verdict = worst([verdict, Verdict.FLAGGED])
    return replace(
        row,
        verdict=verdict,
        measured=f"{row.measured}; not covered: tests inside {some_of(gaps)}",
        details=[*row.details, *(f"not covered: tests inside {gap}" for gap in gaps)],
        command=row.command or diff.command(change.old_path for change in uncovered),
    )


def compare(run: CheckRun, base: CheckRun, lane: CheckRun) -> Check:
    if run.problem:
        verdict = Verdict.UNKNOWN if run.status is None else Verdict.FLAGGED
        return Check(NAME, verdict, f"they do not run on the new code. {run.problem}")
    broken = broken_tests(run, base, lane)
    if broken:
        measured = (
            f"{count(len(broken), 'old test')} not passing on the new code: {some_of(list(broken))}"
        )
        details = [f"{test}\n{why}".strip() for test, why in broken.items()]
        return Check(NAME, Verdict.FLAGGED, measured, details=details)
    if not run.green and not run.failures and lane.green:
        measured = f"they fail on the new code ({run.summary})"
        return Check(NAME, Verdict.FLAGGED, measured, details=[run.last_lines])
    if not run.green and not run.failures:
        return Check(NAME, Verdict.NOT_APPLICABLE, "they fail, as does the lane's own suite")
    return Check(NAME, Verdict.PASSED, f"on the new code: {run.summary}")


def broken_tests(run: CheckRun, base: CheckRun, lane: CheckRun) -> dict[str, str]:
    """Those that fail only in their old form, and those that then do not run at all."""
    failing = run.tally(Outcome.FAILED) - lane.tally(Outcome.FAILED)
    broken = {test: run.failures[test].detail for test in failing}
    errors = [run.failures[test] for test in failing if run.failures[test].load_error]
    ran, passes_now = run.tally(Outcome.PASSED, Outcome.FAILED), lane.tally(Outcome.PASSED)
    for case in base.cases or ():
        if case.outcome != Outcome.PASSED or ran[case.id]:
            continue
        if error := next((error for error in errors if covers(error, case)), None):
            broken[case.id] = f"It did not run, as {error.id} does not load."
        elif passes_now[case.id]:
            broken[case.id] = "It did not run."
    return broken


def inseparable(subject: Subject) -> list[Change]:
    """Changed source files with tests in them that cannot be taken apart from the code."""
    return [
        change
        for change in subject.changes
        if change.old_path in subject.sides.product
        and has_inseparable_tests(change.old_path, subject.diff.before(change))
        and (change.old_path.endswith(".rs") or runs_doctests(subject, change.old_path))
    ]


def runs_doctests(subject: Subject, path: str) -> bool:
    """A doctest's id holds the name of its module."""
    module = path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
    starts = (f"{path}::", f"{module.replace('/', '.')}.")
    named = any(case.id.startswith(starts) for case in subject.lane_run.cases or ())
    return named or "doctest" in subject.standard.test_command
