"""A report that was owed exists and says that the work is complete. Its prose is unverified."""

from collections.abc import Iterator

from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict
from lanes.formats.report import Status


def check(subject: Subject) -> Iterator[Check]:
    if subject.report_problem:
        yield Check("Report", Verdict.UNKNOWN, subject.report_problem)
    elif subject.claims and "status" in subject.claims.problems:
        yield Check("Report", Verdict.UNKNOWN, subject.claims.problems["status"])
    elif subject.claims and subject.claims.status != Status.COMPLETE:
        status = subject.claims.status.replace("_", " ")
        measured = "The report itself says that the work is not complete."
        claimed = f"{status}: {subject.claims.reason[:300]}".removesuffix(": ")
        yield Check("Report", Verdict.UNKNOWN, measured, claimed)
    if subject.claims and subject.claims.prose:
        measured = "unverified: nothing here checks the report's other text"
        yield Check(
            "Prose", Verdict.NOT_APPLICABLE, measured, details=[subject.claims.prose[:5000]]
        )
