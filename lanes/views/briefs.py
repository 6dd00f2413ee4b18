"""Drafting and editing a brief, and taking in a branch that was made elsewhere."""

from dataclasses import asdict
from itertools import islice

from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.actions import tickets
from lanes.actions.locks import target_files
from lanes.agents import AGENTS
from lanes.engine.prompting import first_prompt, rules_of
from lanes.formats.brief import BriefError, parse_brief
from lanes.formats.touch import Touch
from lanes.forms.advice import advice_on
from lanes.forms.brief import BranchForm, BriefForm
from lanes.models import Consultation, Project, State, Ticket
from lanes.review.paired import choose_process
from lanes.views.frame import number_in, project_named_in
from lanes.views.review.planner import own_words
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal
from ledger.http import Request

MOST_COMPLETIONS = 8


def draft(request: Request, number: int | None = None) -> HttpResponse:
    ticket = get_object_or_404(Ticket, pk=number) if number else None
    project = ticket.project if ticket else project_named_in(request)
    form = BriefForm.of(ticket or Ticket(priority=0), request.POST or None)
    if form.is_valid():
        try:
            return redirect(save(request, ticket, form.ticket_in(project)))
        except (Refusal, BriefError) as error:
            form.add_error(None, str(error))
    context = {"form": form, "project": project, "ticket": ticket}
    return render(request, "brief/form.html", context | own_words(ticket.goal if ticket else None))


@transaction.atomic
def save(request: Request, ticket: Ticket | None, typed: Ticket) -> Ticket:
    if ticket:
        tickets.edit_ticket(request.actor, ticket, typed)
        choose_process(request.actor, ticket, typed.process)
    else:
        ticket = tickets.add_ticket(request.actor, typed)
    if "start" in request.POST and ticket.state == State.DRAFT:
        tickets.start_ticket(request.actor, ticket)
    return ticket


@require_POST
def preview(request: Request) -> HttpResponse:
    project, form = project_named_in(request), BriefForm(request.POST)
    problems = form.errors.get("touch", ())
    ticket, files = form.ticket_in(project), target_files(project)
    ticket.pk = number_in(request, "ticket") or None
    ticket.goal = Consultation.objects.filter(drafts=ticket.pk or 0).first()
    agent = AGENTS.get(ticket.coder.agent)
    context = {
        "prompt": first_prompt(ticket, rules_of(ticket)),
        "problems": problems,
        "advice": list(advice_on(ticket, files)),
        "matches": Touch(ticket.touch).matches(files).items(),
        "agent": agent,
        "billing": agent and agent.billing(project.use_api_key),
    }
    return render(request, "brief/preview.html", context)


@require_POST
def read_pasted(request: Request) -> JsonResponse:
    try:
        return JsonResponse(asdict(parse_brief(request.POST.get("text", ""))))
    except BriefError:
        # It is no whole brief, so it stays where it was pasted.
        return JsonResponse({})


def complete_path(request: Request) -> JsonResponse:
    """What continues the typed text up to the next slash, and then whatever holds it."""
    typed, files = request.GET.get("typed", ""), target_files(project_named_in(request))
    rests = (path[len(typed) :].partition("/") for path in files if path.startswith(typed))
    continued = dict.fromkeys(typed + name + slash for name, slash, _ in rests)
    holding = islice((path for path in files if typed.lower() in path.lower()), MOST_COMPLETIONS)
    found = [path for path in dict.fromkeys([*continued, *holding]) if path != typed]
    return JsonResponse({"paths": found[:MOST_COMPLETIONS]})


def branch(request: Request) -> HttpResponse:
    project, form = project_named_in(request), BranchForm(request.POST or None)
    if form.is_valid():
        ticket, values = form.ticket_in(project), form.cleaned_data
        try:
            tickets.take_branch(request.actor, ticket, values["ref"], values["report"] or None)
            return redirect(ticket)
        except (Refusal, WorkspaceError) as error:
            form.add_error("ref", str(error))
    context = {"form": form, "project": project, "branches": other_branches(project)}
    return render(request, "brief/branch.html", context)


def other_branches(project: Project) -> list[str]:
    return [name for name in project.repository.branches() if name != project.target_branch][:500]
