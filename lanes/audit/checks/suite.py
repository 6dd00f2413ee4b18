"""The suite, run again at the commit, is green, and its counts equal the claim."""

from collections.abc import Iterator
from dataclasses import replace

from lanes.audit.runs import CheckRun
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, worst
from lanes.runners import Counts, claims_success, read_summary, summary_agrees

SUMMARY_CHARACTERS = 1000
UNREADABLE = "The report's Suite section holds no test runner's summary."


def check(subject: Subject) -> Iterator[Check]:
    row = subject.suite_row
    if row.verdict == Verdict.PASSED and (printed := printed_failures(subject, subject.lane_run)):
        measured = f"{row.measured} in the results file, but the runner printed {printed}"
        row = replace(row, verdict=Verdict.FLAGGED, measured=measured)
    if subject.claims is None:
        yield row
        return
    pasted = subject.claims.suite or ""
    verdict, remark = weigh_claim(subject, pasted, subject.lane_run)
    if verdict == Verdict.FAILED and row.flaky:
        # The report may truly describe either attempt.
        verdict, remark = weigh_claim(subject, pasted, subject.run(subject.commit))
    yield replace(
        row,
        verdict=worst([row.verdict, verdict]),
        claimed=str(read_summary(pasted) or pasted.strip().rpartition("\n")[2][:100]),
        measured=f"{row.measured.removesuffix('.')}. {remark}" if remark else row.measured,
    )


def printed_failures(subject: Subject, run: CheckRun) -> Counts | None:
    """The runner's own summary, where it has failures and the results have none."""
    if not run.green or not run.cases:
        return None
    output = subject.checker.store.files(run.id).output("test")
    printed = read_summary(output[-SUMMARY_CHARACTERS:])
    # Tests may log "3 failed" too, but then the numbers do not add up to the suite's.
    is_whole = printed and printed.passed + printed.failed + printed.skipped == len(run.cases)
    return printed if printed and printed.failed and is_whole else None


def weigh_claim(subject: Subject, pasted: str, run: CheckRun) -> tuple[Verdict, str]:
    if not pasted.strip():
        return Verdict.UNKNOWN, subject.missing_claim("suite")
    if run.problem:
        return Verdict.UNKNOWN, ""
    if run.cases is not None:
        agrees = summary_agrees(
            pasted, run.cases, subject.checker.store.files(run.id).output("test")
        )
    elif run.counts:
        claimed = read_summary(pasted)
        agrees = None if claimed is None else claimed == run.counts
    else:
        # An exit code can only refute a claim of success.
        agrees = run.status == 0 or not claims_success(pasted)
    if agrees is None:
        return Verdict.UNKNOWN, UNREADABLE
    return (Verdict.PASSED, "") if agrees else (Verdict.FAILED, "That is not what was reported.")
