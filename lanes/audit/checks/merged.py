"""The lane merges with the target, and the merged tree is green too."""

from collections.abc import Iterator

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, some_of


def check(subject: Subject) -> Iterator[Check]:
    name, conflicts = f"Merged with {subject.target_name}", subject.trial_merge.conflicts
    command = f"git merge-tree --write-tree {subject.target[:12]} {subject.commit[:12]}"
    if conflicts:
        measured = f"conflicts in {some_of(conflicts)}"
        yield Check(name, Verdict.FAILED, measured, details=conflicts, command=command)
    elif subject.merged_commit:
        yield subject.judged(name, subject.merged_commit, subject.target)
    else:
        # The Suite row already objects to whatever is wrong with this tree.
        is_green = subject.suite_row.verdict == Verdict.PASSED
        verdict = Verdict.PASSED if is_green else Verdict.NOT_APPLICABLE
        runs = [subject.lane_run.id]
        yield Check(name, verdict, "the same tree as the lane's", command=command, runs=runs)
