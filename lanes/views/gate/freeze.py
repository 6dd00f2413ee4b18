"""One page for a check that turns out to be broken."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.forms.gate import SuspicionForm
from lanes.gate import derivations, incidents
from lanes.gate.authority import open_incident
from lanes.gate.suspects import Suspicion, relying_on
from lanes.models import Incident, Quarantine, Review
from lanes.views.decisions import typed
from lanes.views.frame import choose_project, follows_project_links, go_back, project_named_in
from ledger.actors import Refusal
from ledger.http import Request


@follows_project_links
def page(request: Request) -> HttpResponse:
    project = project_named_in(request)
    incident = open_incident(project)
    form = SuspicionForm(project, request.GET if "check" in request.GET else None)
    context: dict[str, Any] = {"project": project, "incident": incident, "form": form}
    if form.is_valid():
        context |= {"suspicion": form.suspicion, "found": relying_on(project, form.suspicion)}
    if incident:
        marks = incidents.marks_of(incident)
        context["marks"] = [
            (mark, *incidents.standing_of(mark), derivations.hindsight_of(mark)) for mark in marks
        ]
        context["suspicions"] = [Suspicion(**fields) for fields in incident.suspicions]
        context["unresolved"] = len(incidents.unresolved(marks))
        context["reviews"] = reviews_of(marks)
    past = project.incidents.exclude(resumed_at=None).order_by("-id")[:10]
    context["past"] = [(earlier, reviews_of(unreviewed_in(earlier))) for earlier in past]
    return render(request, "gate/freeze.html", context)


def reviews_of(marks: Sequence[Quarantine]) -> dict[str, int]:
    """How many merges are to be reviewed, and how many lack a review."""
    under_way = sum(any(not review.outcome for review in mark.reviews.all()) for mark in marks)
    return {"under_way": under_way, "missing": sum(map(derivations.lacks_a_review, marks))}


def unreviewed_in(incident: Incident) -> list[Quarantine]:
    """Leaves out the merges whose reviews are settled, of which an old freeze may have many."""
    is_open = Q(reviews__outcome__in=("", Review.Outcome.MISSING))
    marks = incident.quarantines.filter(is_open | Q(reviews=None)).exclude(reviewers=[])
    return list(
        marks.distinct().select_related("audit__ticket__project").prefetch_related("reviews")
    )


@require_POST
def begin(request: Request) -> HttpResponse:
    incidents.freeze(request.actor, project_named_in(request), typed(request))
    return go_back(request)


@require_POST
def act(request: Request, number: int, verb: str) -> HttpResponse:
    incident = get_object_or_404(Incident, pk=number)
    if verb == "quarantine":
        form = SuspicionForm(incident.project, request.POST)
        if not form.is_valid():
            raise Refusal("List what relied on it first.")
        incidents.quarantine(request.actor, incident, form.suspicion)
    elif verb == "derive":
        incidents.derive_again(request.actor, incident)
    elif verb == "stop-reviews":
        derivations.stop_reviews(request.actor, incident)
    elif verb == "review-again":
        derivations.review_again(request.actor, incident)
    elif verb == "resume":
        incidents.resume(request.actor, incident, typed(request))
    else:
        raise Http404
    return choose_project(redirect("freeze"), incident.project)
