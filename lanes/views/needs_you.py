"""Everything that waits for the person, in every project."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from lanes.gate.readiness import why_not_mergeable
from lanes.gate.releases import releases_needing_you
from lanes.models import Delivery, Fleet, Grant, Incident, Lane, QuotaStop, State, Ticket
from lanes.models.ticket import NEEDS_THE_PERSON, UNDER_WAY
from lanes.review.standing import standings
from lanes.views.frame import current_project
from lanes.views.verdict import headline
from ledger.http import Request
from ledger.rules import rules_needing_you

MOST_SHOWN = 50


def waiting(*states: State) -> QuerySet[Ticket]:
    """The longest wait first, which is also the order in which the train tests them."""
    tickets = Ticket.objects.filter(state__in=states or NEEDS_THE_PERSON)
    return tickets.order_by("changed_at", "id").select_related("project", "audit")


def page(request: Request) -> HttpResponse:
    if request.project_id is None:
        return redirect("add-project")
    project = current_project(request)
    context = {
        "project": project,
        "at_gate": [
            (one.ticket, headline(one), why_not_mergeable(one.ticket, one))
            for one in standings(waiting(State.AT_GATE)[:MOST_SHOWN])
        ],
        "halted": waiting(State.HALTED)[:MOST_SHOWN],
        # A pull request that waits for its checks or a reviewer needs nothing of the person.
        "held_up": waiting(State.MERGING).exclude(remark__regex=r"^(Waits for |$)"),
        "releases": releases_needing_you()[:MOST_SHOWN],
        "freezes": Incident.objects.filter(resumed_at=None).select_related("project"),
        "suspended_grants": Grant.objects.filter(state=Grant.State.SUSPENDED),
        "failed_delivery": Fleet.load().webhook and Delivery.objects.exclude(problem="").last(),
        "quota_stops": QuotaStop.objects.filter(until__gt=timezone.now()),
        "kept_lanes": Lane.objects.exclude(kept_because=""),
        "rule_concerns": rules_needing_you(),
        "under_way": Ticket.objects.filter(state__in=UNDER_WAY).count,
        "has_tickets": project.tickets.exists(),
    }
    return render(request, "needs/page.html", context)
