"""A lane that is not green on the real target leaves the train."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from lanes.actions.audits import conclude, expect_current, record_check
from lanes.audit.verdict import Check, worst
from lanes.gate.approvals import void_approval
from lanes.gate.cars import merged_name
from lanes.models import Audit, State


@transaction.atomic
def derail(audit: Audit, target: str, found: Sequence[Check]) -> None:
    """A new audit holds the old rows about the lane itself, and the new ones about the merge."""
    ticket = expect_current(audit, State.AT_GATE, State.MERGING)
    void_approval(ticket)
    audit = Audit.objects.get(pk=audit.pk)
    stale = merged_name(ticket.project)
    checks = [row for row in audit.checks if not row["name"].startswith(stale)]
    checks += map(asdict, found)
    ticket.audit = Audit.objects.create(
        ticket=ticket,
        report=audit.report,
        head=audit.head,
        commit=audit.commit,
        target=target,
        base=audit.base,
        checks=checks,
        verdict=worst(row["verdict"] for row in checks),
        acknowledged=[name for name in audit.acknowledged if not name.startswith(stale)],
    )
    # A target that has moved on is no fault of the coder's.
    ticket.returns, ticket.rehearsal = 0 if target != audit.target else ticket.returns, {}
    for check in found:
        record_check(ticket, check, audit.commit)
    conclude(ticket, ticket.audit)
