"""Claims that an audit could not read. Unlike any other unknown, their coder can mend them."""

from collections.abc import Sequence

from lanes.audit.checks.suite import UNREADABLE
from lanes.audit.verdict import Verdict
from lanes.formats.report import Status
from lanes.models.audit import Audit, Row
from lanes.runners import claims_success

HOW_TO_PASTE = (
    "Run the suite, and paste the runner's own last lines under `## Suite`. If it prints no "
    "totals, count them, as in `12 passed, 1 failed, 2 skipped`."
)


def unreadable_claims(audit: Audit) -> list[Row]:
    claims = audit.report.claims if audit.report else None
    if claims is None or claims.status != Status.COMPLETE:
        return []

    def is_the_reports_fault(row: Row) -> bool:
        # The row is also unknown when the suite itself could not be run, or had no tests.
        was_not_read = UNREADABLE in row["measured"] and claims_success(claims.suite or "") is None
        return {
            "Report": "status" in claims.problems,
            "Commit": not claims.commit,
            "Files": claims.files is None,
            "Counts": "counts" in claims.problems,
            "Suite": not claims.suite or was_not_read,
        }.get(row["name"], False)

    return list(filter(is_the_reports_fault, audit.rows(Verdict.UNKNOWN)))


def request_to_mend(commit: str, rows: Sequence[Row]) -> str:
    lines = [f"Sentinel could not check your report on {commit[:7]}:"]
    lines += [f"- {row['name']}: {row['measured']}" for row in rows]
    lines += [HOW_TO_PASTE] if any(row["name"] == "Suite" for row in rows) else []
    return "\n".join([*lines, "Hand in the whole report again. That needs no new commit."])
