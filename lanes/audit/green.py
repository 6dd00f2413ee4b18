"""Whether a run is green: no failure beyond old ones that the person has acknowledged by name."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from lanes.audit.runs import CheckRun
from lanes.audit.verdict import Check, Verdict, count, some_of
from lanes.runners import Outcome

Run = Callable[[], CheckRun]


def judge(
    name: str,
    run: CheckRun,
    run_before: Run,
    acknowledged: Collection[str],
    run_again: Run | None = None,
) -> Check:
    """`run_before` gives the same command without the lane, and `run_again` a second attempt.

    Each is called only if it can tell more.
    """
    row = (judge_suite if run.is_suite else judge_command)(name, run, run_before, acknowledged)
    if row.verdict != Verdict.FAILED or run_again is None:
        return row
    before, again = run_before(), run_again()
    runs = [*row.runs, again.id]
    flaky = new_failures(run, before)
    second = judge(name, again, lambda: before, acknowledged)
    if second.verdict == Verdict.UNKNOWN or (second.verdict == Verdict.FAILED and not flaky):
        return replace(row, runs=runs)
    passed = again.tally(Outcome.PASSED)
    still_failing = new_failures(again, before)
    twice = set(still_failing)
    if any(test in twice or not (passed[test] or is_load(run, test)) for test in flaky):
        return replace(row, runs=runs)
    names = list(dict.fromkeys(flaky + still_failing))
    what = some_of(names) if names else f"it exited {run.status}"
    measured = f"{again.summary}; flaky, failed in one of two runs: {what}"
    return replace(
        row,
        verdict=Verdict.FLAGGED,
        measured=measured,
        details=[*row.details, *second.details],
        runs=runs,
        old_failures=second.old_failures,
        flaky=True,
    )


def is_load(run: CheckRun, test: str) -> bool:
    return run.failures[test].load_error


def new_failures(run: CheckRun, before: CheckRun) -> list[str]:
    """By number, since several tests may share one id."""
    return list(run.tally(Outcome.FAILED) - before.tally(Outcome.FAILED))


def judge_suite(name: str, run: CheckRun, run_before: Run, acknowledged: Collection[str]) -> Check:
    runs = [run.id]

    def row(verdict: Verdict, remark: str = "", details: Sequence[str] = ()) -> Check:
        measured = f"{run.summary}; {remark}" if remark else run.summary
        return Check(name, verdict, measured, details=details, runs=runs, hints=run.hints)

    # Where no test says what went wrong, the end of the output does.
    ending = [run.last_lines] if run.last_lines else []
    if run.problem:
        return row(Verdict.UNKNOWN, details=[run.problem, *ending] if ending else ())
    if run.status == 0 and run.counts and not run.counts.failed:
        return row(Verdict.PASSED)
    before = run_before()
    runs.append(before.id)
    if run.status == 0 and not run.counts:
        if before.counts:
            return row(Verdict.UNKNOWN, f"no results, though without the lane: {before.counts}")
        return row(Verdict.PASSED, "this runner gives no counts")
    if not run.failures:
        if before.green:
            return row(Verdict.FAILED, f"exits {run.status}, and is green without the lane", ending)
        return row(Verdict.UNKNOWN, f"exits {run.status} and names no failing test", ending)
    if new := new_failures(run, before):
        details = [f"{test}\n{run.failures[test].detail}".strip() for test in new]
        return row(Verdict.FAILED, f"newly failing: {some_of(new)}", details)
    if not (run.counts and run.counts.passed):
        return row(Verdict.UNKNOWN, "no test passes, with or without the lane", list(run.failures))
    if old := [test for test in run.failures if test not in acknowledged]:
        flagged = row(Verdict.FLAGGED, f"already failing: {some_of(old)}", old)
        return replace(flagged, old_failures=old)
    remark = f"{count(len(run.failures), 'old failure')}, acknowledged"
    return row(Verdict.PASSED, remark, list(run.failures))


def judge_command(
    name: str, run: CheckRun, run_before: Run, acknowledged: Collection[str]
) -> Check:
    """A gate command has only its exit code. An old failure of it goes by the row's name."""
    row = Check(name, Verdict.PASSED, run.summary, runs=[run.id], hints=run.hints)
    if run.problem:
        return replace(row, verdict=Verdict.UNKNOWN)
    if run.status == 0:
        return row
    before = run_before()
    row = replace(row, details=[f"{run.command}\n{run.last_lines}"], runs=[run.id, before.id])
    if before.status == 0 or before.problem:
        return replace(row, verdict=Verdict.FAILED)
    measured = f"{run.summary}; it fails without the lane too"
    if name in acknowledged:
        return replace(row, measured=f"{measured}, acknowledged")
    return replace(row, verdict=Verdict.FLAGGED, measured=measured, old_failures=[name])
