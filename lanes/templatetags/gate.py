"""The gate's part of a ticket's page."""

from typing import Any

from django import template

from lanes.gate.authority import why_frozen
from lanes.gate.incidents import standing_of, unresolved
from lanes.gate.reverts import why_not_revertible
from lanes.gate.shipping import with_stages
from lanes.models import Approval, Purpose, Quarantine, State, Ticket

register = template.Library()


@register.simple_tag
def gate_facts(ticket: Ticket) -> dict[str, Any]:
    project = ticket.project
    approval = ticket.approvals.exclude(outcome=Approval.Outcome.VOID).last()
    merge = approval if approval and approval.outcome == Approval.Outcome.USED else None
    audit_ids = [ticket.audit_id, merge.audit_id if merge else None]
    marks = list(Quarantine.objects.filter(audit__in=audit_ids))
    # A later freeze hides nothing that an earlier one left in doubt.
    shown = [*unresolved(marks[:-1]), *marks[-1:]]
    actions = list(project.actions.all())
    if ticket.state != State.MERGED:
        is_testable = ticket.state == State.AT_GATE
        actions = [a for a in actions if is_testable and a.purpose == Purpose.EVALUATION]
    return {
        "approval": approval,
        "merge": merge,
        "stages": merge and with_stages(project, [merge])[0][1],
        "why_not_revertible": merge and why_not_revertible(merge),
        "reverts": ticket.reverted.first(),
        "frozen": ticket.state in (State.AT_GATE, State.MERGING) and why_frozen(project),
        "quarantines": [(mark, *standing_of(mark)) for mark in shown],
        "releases": ticket.releases.order_by("-id")[:10],
        "actions": actions,
    }
