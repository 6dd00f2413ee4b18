"""Every test of the base is still there, and still runs. New failures are the Suite row's."""

from collections.abc import Iterator
from dataclasses import replace

from lanes.audit.runs import CheckRun
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, count, listing
from lanes.runners import Outcome, covers

NAME = "Test inventory"
SILENCED = {Outcome.SKIPPED: "newly skipped", Outcome.XFAILED: "newly expected to fail"}


def check(subject: Subject) -> Iterator[Check]:
    lane = subject.lane_run
    if lane.problem or not (lane.cases or lane.counts):
        why = "this runner gives only an exit code" if lane.green else "the suite gave no results"
        yield Check(NAME, Verdict.NOT_APPLICABLE, f"not compared: {why}")
        return
    base = subject.base_run
    if base.problem:
        row = without_base(subject, base)
    elif lane.cases is None or base.cases is None:
        row = by_counts(base, lane)
    else:
        row = by_id(subject, base, lane)
    command = f"{subject.by_hand(subject.base)}; {subject.by_hand(subject.commit)}"
    yield replace(row, command=command, runs=[base.id, lane.id])


def without_base(subject: Subject, base: CheckRun) -> Check:
    if not any(map(subject.standard.is_test, subject.base_files)):
        return Check(NAME, Verdict.NOT_APPLICABLE, "the base has no tests")
    # A lane may be the very repair of a base whose suite does not run.
    verdict = Verdict.UNKNOWN if base.status is None else Verdict.FLAGGED
    return Check(NAME, verdict, f"the base's tests could not be listed. {base.problem}")


def by_counts(base: CheckRun, lane: CheckRun) -> Check:
    old, new = (run.counts.passed + run.counts.failed if run.counts else 0 for run in (base, lane))
    measured = f"{count(new, 'test')} ran, and {old:,} on the base; this runner gives no names"
    return Check(NAME, Verdict.FLAGGED if new < old else Verdict.PASSED, measured)


def by_id(subject: Subject, base: CheckRun, lane: CheckRun) -> Check:
    lineage = subject.lineage
    unloaded = [case for case in lane.failures.values() if case.load_error]
    now = {case.id: case.outcome for case in lane.cases or () if case.outcome in SILENCED}
    found, cut_short = [], []
    for case in lineage.lost:
        if case.id in now:
            found.append(f"{SILENCED[now[case.id]]}: {case.id}")
        elif any(covers(error, case) for error in unloaded):
            cut_short.append(case.id)
        elif not lineage.is_still_defined(case):
            found.append(f"vanished: {case.id}")
        elif subject.suite_row.verdict == Verdict.FAILED:
            # One failure can stop them all, as a file that does not compile does in Cargo.
            cut_short.append(case.id)
        else:
            found.append(f"deselected: {case.id}")
    found += [f"no longer asserts anything: {test}" for test in lineage.gutted()]
    moved = [f"renamed or moved: {old} -> {new}" for old, new in lineage.moved]
    tally = f"none lost; {len(lineage.new):,} new" + (f", {len(moved):,} renamed" if moved else "")
    row = listing(NAME, Verdict.FLAGGED, list(dict.fromkeys(found)), tally, "")
    if cut_short and not found:
        measured = f"not compared: {count(len(cut_short), 'test')} did not run in the failing suite"
        row = replace(row, verdict=Verdict.NOT_APPLICABLE, measured=measured)
    unrun = [f"did not run: {test}" for test in cut_short]
    failing = [f"newly failing: {test}" for test in lane.failures if test not in base.failures]
    return replace(row, details=[*row.details, *failing, *unrun, *moved])
