"""What takes authority away again: a frozen gate, or an escape since a grant was given."""

from functools import lru_cache

from django.db.models import F, Q, QuerySet

from lanes.models import Approval, Grant, Incident, Project
from lanes.review.records import Records
from ledger.actors import Refusal


def open_incident(project: Project) -> Incident | None:
    return Incident.objects.filter(project=project, resumed_at=None).first()


@lru_cache(maxsize=4)
def open_incidents(records: Records) -> dict[int, Incident]:
    """By project. It is one query for all the tickets whose records are read together."""
    return {incident.project_id: incident for incident in Incident.objects.filter(resumed_at=None)}


def why_frozen(project: Project, records: Records | None = None) -> str:
    incident = open_incidents(records).get(project.pk) if records else open_incident(project)
    return f"The gate of {project} is frozen: {incident.reason}" if incident else ""


def refuse_if_frozen(project: Project) -> None:
    if frozen := why_frozen(project):
        raise Refusal(frozen)


def merges_of(project: Project) -> QuerySet[Approval]:
    return Approval.objects.filter(ticket__project=project, outcome=Approval.Outcome.USED)


def escapes_of(project: Project) -> QuerySet[Approval]:
    """Merges that were reverted or reopened. Reopening parts a ticket from its audit for good."""
    return merges_of(project).filter(~Q(revert=None) | ~Q(ticket__audit=F("audit")))


def is_in_force(grant: Grant) -> bool:
    """Read afresh, so that it holds from the moment of an escape, before anything has noticed."""
    grant.refresh_from_db()
    is_unshaken = escapes_of(grant.project).count() <= grant.escapes_seen
    return grant.state == Grant.State.ACTIVE and is_unshaken
