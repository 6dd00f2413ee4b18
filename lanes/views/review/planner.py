"""A goal, and the tickets that the planner drafts for it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.actions.locks import target_files
from lanes.agents import AGENTS
from lanes.forms.advice import advice_on
from lanes.forms.fields import Text
from lanes.models import Consultation, State
from lanes.review import planning
from lanes.review.drafts import marked_words, remarks_in
from lanes.views.frame import go_back, project_named_in
from ledger.actors import Refusal
from ledger.http import Request

MOST_GOALS = 10


class GoalForm(forms.Form):
    words = Text(
        "Goal",
        "In your own words. They are kept beside each brief, so a dropped word shows.",
        rows=6,
        example="Customers can use one coupon on an order, but never on shipping",
        is_code=False,
        required=True,
    )


def new_goal(request: Request) -> HttpResponse:
    project, form = project_named_in(request), GoalForm(request.POST or None)
    if form.is_valid():
        try:
            asked = planning.consult(request.actor, project, form.cleaned_data["words"], None)
            return redirect("goal", asked.pk)
        except Refusal as error:
            form.add_error("words", str(error))
    agent = AGENTS.get(project.planner_agent)
    context = {
        "form": form,
        "project": project,
        "agent": agent,
        "billing": agent and agent.billing(project.use_api_key),
        "goals": project.consultations.filter(ticket=None).order_by("-id")[:MOST_GOALS],
    }
    return render(request, "review/new_goal.html", context)


def goal(request: Request, number: int) -> HttpResponse:
    asked = get_object_or_404(Consultation, pk=number, ticket=None)
    request.project_id = asked.project_id
    drafts, files = list(asked.drafts.order_by("id")), target_files(asked.project)
    context = {
        "drafts": [(ticket, list(advice_on(ticket, files))) for ticket in drafts],
        "unstarted": sum(ticket.state == State.DRAFT for ticket in drafts),
        "remarks": remarks_in(asked.answer) if drafts else asked.answer,
    }
    return render(request, "review/goal.html", context | own_words(asked))


def own_words(asked: Consultation | None) -> dict[str, Any]:
    """For review/own_words.html. Rejecting a draft drops its words too."""
    if asked is None:
        return {}
    briefs = [ticket.brief for ticket in asked.drafts.exclude(state=State.REJECTED)]
    pieces = marked_words(asked.words, briefs) if briefs else [(asked.words, False)]
    return {"goal": asked, "pieces": pieces, "has_dropped": any(gone for _, gone in pieces)}


@require_POST
def start(request: Request, number: int) -> HttpResponse:
    planning.start_drafts(request.actor, get_object_or_404(Consultation, pk=number))
    return go_back(request)


@require_POST
def stop(request: Request, number: int) -> HttpResponse:
    planning.stop_planner(request.actor, get_object_or_404(Consultation, pk=number))
    return go_back(request)
