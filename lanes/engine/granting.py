"""Approving what a standing grant covers, and taking that back when the grant lapses."""

import math
from collections.abc import Iterator
from functools import partial
from threading import Event

from lanes.engine.job import Job
from lanes.gate import grants
from lanes.gate.authority import is_in_force, open_incident
from lanes.models import Approval, Grant, Project, State, Ticket
from lanes.workspace.errors import WorkspaceError


def due() -> Iterator[Job]:
    in_force: dict[Project, list[int]] = {}
    for grant in Grant.objects.filter(state=Grant.State.ACTIVE):
        if is_in_force(grant):
            in_force.setdefault(grant.project, []).append(grant.pk)
        else:
            yield Job(f"suspend-{grant.pk}", partial(suspend, grant))
    lapsed = (Grant.State.SUSPENDED, Grant.State.REVOKED)
    for approval in Approval.objects.filter(
        ticket__state=State.MERGING, outcome=Approval.Outcome.WAITING, grant__state__in=lapsed
    ):
        yield Job(f"lapsed-{approval.pk}", partial(take_back, approval))
    for project, numbers in in_force.items():
        waiting = project.tickets.filter(state=State.AT_GATE).select_related("audit")
        for ticket in () if open_incident(project) else filter(grants.passed_everything, waiting):
            yield Job(f"grant-{ticket}", partial(consider, ticket), (ticket.audit_id, numbers))


def suspend(grant: Grant, cancel: Event) -> None:
    grants.suspend_after_escape(grant)


def take_back(approval: Approval, cancel: Event) -> None:
    grants.withdraw_if_lapsed(approval)


def consider(ticket: Ticket, cancel: Event) -> float:
    try:
        if ticket.audit and (grant := grants.covering_grant(ticket)):
            grants.approve_under(grant, ticket.audit)
    except WorkspaceError:
        return 60
    return math.inf
