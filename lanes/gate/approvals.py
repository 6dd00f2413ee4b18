"""Only a person's approval of one audited commit lets anything land."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from lanes.gate.authority import refuse_if_frozen
from lanes.gate.readiness import why_not_mergeable
from lanes.models import Approval, Audit, Project, State, Ticket
from ledger.actors import Actor, Refusal


def waiting_approvals(project: Project) -> QuerySet[Approval]:
    waiting = Approval.objects.filter(ticket__project=project, outcome=Approval.Outcome.WAITING)
    return waiting.select_related("ticket", "audit")


@transaction.atomic
def approve(actor: Actor, audit: Audit) -> Approval:
    actor.must_be_person("approve a merge")
    ticket = expect_as_shown(audit)
    if objection := why_not_mergeable(ticket):
        raise Refusal(f"{ticket} cannot be merged. {objection}")
    summary = f"Approved {ticket} at {audit.commit[:7]}"
    return give_approval(actor, Approval(ticket=ticket, audit=audit), summary)


@transaction.atomic
def approve_together(actor: Actor, audits: Sequence[Audit]) -> None:
    """All or none, and at one moment, so that the train can test them as one batch."""
    if not audits:
        raise Refusal("Tick the lanes to merge first.")
    for audit in audits:
        approve(actor, audit)


@transaction.atomic
def override(actor: Actor, audit: Audit, reason: str) -> Approval:
    """The merged tree must still be green before the target moves."""
    actor.must_be_person("override a verdict")
    ticket = expect_as_shown(audit)
    if not reason.strip():
        raise Refusal("An override needs your reason.")
    if not audit.commit:
        raise Refusal(f"The audit of {ticket} found no commit to merge.")
    summary = f"Overrode the verdict on {ticket} at {audit.commit[:7]}"
    approval = Approval(ticket=ticket, audit=audit, override=reason.strip())
    return give_approval(actor, approval, summary)


def expect_as_shown(audit: Audit) -> Ticket:
    ticket = audit.ticket
    ticket.expect(State.AT_GATE)
    refuse_if_frozen(ticket.project)
    if ticket.audit_id != audit.pk or has_moved(ticket):
        raise Refusal(f"{ticket} has changed since this page was opened. Look at it again.")
    return ticket


def has_moved(ticket: Ticket) -> bool:
    """A deleted branch has not moved: a private ref keeps its commit."""
    tip = ticket.project.repository.resolve(ticket.branch_ref) if ticket.branch else None
    return tip not in (None, ticket.branch_tip)


def give_approval(actor: Actor, approval: Approval, summary: str) -> Approval:
    ticket, audit, grant = approval.ticket, approval.audit, approval.grant
    objection = why_not_mergeable(ticket)
    approval.save()
    ticket.move(State.MERGING)
    shown = [f"{row['name']}: {row['verdict']}, {row['measured']}" for row in audit.checks]
    words = grant.words if grant else approval.override
    body = "\n".join(filter(None, [words, objection, *shown]))
    kind = "override" if approval.override else "approval"
    data = {"verdict": audit.verdict, "approval": approval.pk, "grant": approval.grant_id}
    ticket.record(actor, kind, summary, body, audit.commit, **data)
    return approval


def void_approval(ticket: Ticket) -> None:
    waiting = ticket.approvals.filter(outcome=Approval.Outcome.WAITING)
    if any(approval.landing for approval in waiting):
        raise Refusal(f"{ticket} is landing at this moment, so nothing was done.")
    waiting.update(outcome=Approval.Outcome.VOID)


@transaction.atomic
def withdraw(actor: Actor, ticket: Ticket, why: str = "") -> None:
    """The lane waits at the gate again, with the evidence that it had."""
    ticket.expect(State.MERGING)
    void_approval(ticket)
    ticket.move(State.AT_GATE)
    ticket.record(actor, "withdrawn", f"Withdrew the approval of {ticket}", why, ticket.head)
