"""The project's further commands, such as lint, types and build, each exit 0."""

from collections.abc import Iterator
from dataclasses import replace

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict, worst


def check(subject: Subject) -> Iterator[Check]:
    for name, command in subject.standard.gates.items():
        row = subject.judged(name, subject.commit, subject.base, command)
        if row.verdict in (Verdict.PASSED, Verdict.FLAGGED) and subject.merged_commit:
            merged = subject.judged(name, subject.merged_commit, subject.target, command)
            if worst([row.verdict, merged.verdict]) != row.verdict:
                row = replace(
                    merged, measured=f"merged with {subject.target_name}: {merged.measured}"
                )
        yield row
