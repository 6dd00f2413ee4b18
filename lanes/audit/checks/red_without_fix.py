"""Each claimed regression test exists, passes on the lane, and fails on the base's code.

For the lane's other new tests, the same is shown as information.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lanes.audit.diff import read_blobs
from lanes.audit.lineage import without_parameters
from lanes.audit.paths import CODE
from lanes.audit.subject import Subject
from lanes.audit.unfixed import FAILS, Fate, Unfixed, strongest
from lanes.audit.verdict import Check, Exhibit, Verdict, some_of, worst
from lanes.runners import Case, Outcome, find_cases, find_test_source
from lanes.runners.ids import TestId

NAME = "Regression tests"
MOST_EXHIBITS = 20


def check(subject: Subject) -> Iterator[Check]:
    names, lane = subject.claims.regression_tests if subject.claims else (), subject.lane_run
    if lane.problem or lane.cases is None:
        if names:
            yield replace(without_names(subject), claimed=some_of(names))
        return
    claimed = {name: find_cases(name, lane.cases) or new_in(subject, name) for name in names}
    wanted = [case for cases in claimed.values() for case in cases]
    ids = {case.id for case in wanted}
    others = [c for c in subject.lineage.new if c.id not in ids and c.outcome == Outcome.PASSED]
    unfixed = Unfixed(subject, wanted) if wanted or others else None
    if claimed:
        yield claimed_tests(subject, claimed, unfixed)
    if others and unfixed:
        yield other_tests(subject, others, unfixed)


def new_in(subject: Subject, path: str) -> list[Case]:
    """A file's name stands for the tests that the lane added to it."""
    lineage = subject.lineage
    if path not in lineage.new_files:
        return []
    return [case for case in lineage.new if (lineage.new_source(case.id) or [""])[0] == path]


def claimed_tests(
    subject: Subject, claimed: dict[str, list[Case]], unfixed: Unfixed | None
) -> Check:
    results = {name: weigh(cases, unfixed) for name, cases in claimed.items()}
    verdict = worst(verdict for verdict, _ in results.values())
    lines = {name: f"{name} {said}" for name, (_, said) in results.items()}
    measured = some_of([lines[name] for name in results if results[name][0] == verdict])
    if verdict == Verdict.PASSED:
        measured = (
            next(iter(results.values()))[1]
            if len(results) == 1
            else f"all {len(results)} fail without the fix and pass with it"
        )
    return Check(
        NAME,
        verdict,
        measured,
        some_of(list(claimed)),
        list(lines.values()),
        unfixed.command if unfixed else subject.by_hand(subject.commit),
        [*(run.id for run in (unfixed.runs if unfixed else ())), subject.lane_run.id],
        exhibits=exhibits(subject, [case for cases in claimed.values() for case in cases]),
    )


def weigh(cases: list[Case], unfixed: Unfixed | None) -> tuple[Verdict, str]:
    """A name may stand for several cases. One that fails without the fix is enough."""
    passing = [case for case in cases if case.outcome == Outcome.PASSED]
    if not cases or not unfixed:
        return Verdict.FAILED, "is not among the tests that ran"
    if any(case.outcome == Outcome.FAILED for case in cases):
        return Verdict.FAILED, "fails on the lane"
    if not passing:
        return Verdict.FAILED, "is skipped or expected to fail on the lane"
    fates = [unfixed.fate(case) for case in passing]
    if (fate := strongest(fates)) in FAILS:
        return Verdict.PASSED, f"{fate} without the fix, and passes with it"
    if Fate.NOT_RUN not in fates:
        return Verdict.FAILED, f"{fate} without the fix"
    if problem := unfixed.runs[-1].problem:
        return Verdict.UNKNOWN, f"could not be run without the fix. {problem}"
    return Verdict.FLAGGED, "could not be run without the fix, as it comes from the changed code"


def other_tests(subject: Subject, cases: list[Case], unfixed: Unfixed) -> Check:
    fates = [(case, unfixed.fate(case)) for case in cases]
    tally = Counter(fate for _, fate in fates)
    parts = {
        "fail without the change": sum(tally[fate] for fate in FAILS),
        "pass either way": tally[Fate.PASSES],
        "not run without it": tally[Fate.SKIPPED] + tally[Fate.NOT_RUN],
    }
    return Check(
        "New tests",
        Verdict.NOT_APPLICABLE,
        "for information; " + ", ".join(f"{what}: {n:,}" for what, n in parts.items() if n),
        details=[f"{case.id} {fate} without the change" for case, fate in fates],
        command=unfixed.command,
        runs=[run.id for run in unfixed.runs],
        exhibits=exhibits(subject, cases),
    )


def without_names(subject: Subject) -> Check:
    if subject.lane_run.problem or not subject.lane_run.green:
        return Check(NAME, Verdict.NOT_APPLICABLE, "not checked: the suite gave no passing tests")
    unfixed = Unfixed(subject)
    run = unfixed.runs[0]
    if run.green:
        verdict, measured = Verdict.FAILED, "the whole suite passes without the fix too"
    elif run.problem:
        verdict, measured = Verdict.UNKNOWN, f"could not be run without the fix. {run.problem}"
    else:
        verdict = Verdict.NOT_APPLICABLE
        measured = "the suite fails without the fix, but this runner does not say which tests do"
    return Check(NAME, verdict, measured, command=unfixed.command, runs=[run.id])


def exhibits(subject: Subject, cases: Sequence[Case]) -> list[Exhibit]:
    tests = {without_parameters(case.id): case.id for case in cases}
    found = []
    for title, test in list(tests.items())[:MOST_EXHIBITS]:
        if source := subject.lineage.new_source(test) or unchanged_source(subject, test):
            found.append(Exhibit(title, source[1][:20_000], source[0]))
    return found


def unchanged_source(subject: Subject, test: str) -> tuple[str, str] | None:
    """A regression test may be one that was already there, and failing."""
    could_be_in = TestId.parse(test).could_be_in
    paths = [
        p
        for p in subject.base_files
        if p in CODE and subject.standard.is_test(p) and could_be_in(p)
    ]
    names = {
        f"{subject.base}:{path}": path
        for path in paths[:200]
        if path.isprintable() and "\\" not in path
    }
    texts = read_blobs(subject.repository, names)
    return find_test_source(test, {names[name]: text for name, text in texts.items()})
