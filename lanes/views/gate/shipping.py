"""The person's named commands, and each use of one."""

from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.engine.releasing import STEP, output_of
from lanes.forms.gate import ActionForm, VerifyForm
from lanes.gate import releases, shipping
from lanes.gate.authority import merges_of
from lanes.models import Action, Attempt, Release
from lanes.views.frame import (
    choose_project,
    follows_project_links,
    go_back,
    number_in,
    project_named_in,
)
from lanes.views.output import as_text
from ledger.actors import Refusal
from ledger.http import Request

MOST_SHOWN = 20


@follows_project_links
def page(request: Request) -> HttpResponse:
    project = project_named_in(request)
    form = VerifyForm(project, request.POST or None)
    if form.is_valid():
        shipping.set_verify_command(request.actor, project, form.cleaned_data["verify_command"])
        messages.success(request, "Saved.")
        return choose_project(redirect("shipping"), project)
    merges = merges_of(project).select_related("ticket").order_by("-id")[:MOST_SHOWN]
    context = {
        "project": project,
        "form": form,
        "actions": project.actions.all(),
        "releases": project.releases.select_related("ticket").order_by("-id")[:MOST_SHOWN],
        "merges": shipping.with_stages(project, list(merges)),
    }
    return render(request, "gate/shipping.html", context)


def edit_action(request: Request, number: int = 0) -> HttpResponse:
    action = get_object_or_404(Action, pk=number) if number else Action()
    action.project = action.project if number else project_named_in(request)
    form = ActionForm(request.POST or None, initial=vars(action))
    if form.is_valid():
        try:
            releases.define_action(request.actor, action, form.cleaned_data)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
        else:
            return choose_project(redirect("shipping"), action.project)
    return render(request, "gate/action.html", {"action": action, "form": form})


@require_POST
def remove_action(request: Request, number: int) -> HttpResponse:
    releases.remove_action(request.actor, get_object_or_404(Action, pk=number))
    return redirect("shipping")


@require_POST
def propose(request: Request) -> HttpResponse:
    """For a ticket, or else for the tip of the target. The next page shows what would run."""
    action = get_object_or_404(Action, pk=number_in(request, "action"))
    ticket = action.project.tickets.filter(pk=number_in(request, "ticket")).first()
    commit = "" if ticket else action.project.target.tip()
    return redirect(releases.propose(request.actor, action, "", ticket, commit))


@require_POST
def verify(request: Request) -> HttpResponse:
    return redirect(shipping.verify_again(request.actor, project_named_in(request)))


def release_page(request: Request, number: int) -> HttpResponse:
    release = get_object_or_404(Release, pk=number)
    project, commit = release.project, releases.commit_for(release)
    request.project_id = project.pk
    context: dict[str, Any] = {"release": release, "project": project, "commit": commit}
    steps, terms = release.steps, release.keys
    if release.state == Release.State.PROPOSED and release.action:
        steps, terms = releases.steps_of(project, release.action), release.action.keys
        context["objection"] = releases.why_not_releasable(release)
        if commit and not release.is_sandboxed:
            later = ("rev-list", "--count", f"{commit}..{project.target.ref}")
            context["behind"] = int(project.repository.git(*later, check=False).text or 0)
    context |= {"steps": list(step_rows(release, steps)), "keys": terms}
    context["dollars"] = sum(attempt.dollars for attempt in release.attempts.all())
    return render(request, "gate/release.html", context)


def step_rows(release: Release, steps: list[list[str]]) -> Iterator[dict[str, object]]:
    latest = {attempt.step: attempt for attempt in release.attempts.all()}
    for place, (name, command) in enumerate(steps):
        attempt = latest.get(place)
        icon = (attempt.outcome or "running") if attempt else "waiting"
        output = attempt and (attempt.last_lines if attempt.outcome else output_of(attempt))
        yield {"name": name, "command": command, "attempt": attempt, "icon": icon, "output": output}


VERBS: dict[str, Callable[[Request, Release], object]] = {
    "approve": lambda request, release: releases.approve_release(
        request.actor, release, request.POST.get("commit", ""), number_in(request, "version")
    ),
    "decline": lambda request, release: releases.decline(request.actor, release),
    "stop": lambda request, release: releases.stop(request.actor, release),
    "resume": lambda request, release: releases.resume(request.actor, release),
    "dismiss": lambda request, release: releases.dismiss(request.actor, release),
    "attest": lambda request, release: releases.attest(request.actor, release),
}


@require_POST
def act(request: Request, number: int, verb: str) -> HttpResponse:
    if verb not in VERBS:
        raise Http404
    VERBS[verb](request, get_object_or_404(Release, pk=number))
    return go_back(request)


def raw_output(request: Request, number: int) -> FileResponse:
    return as_text(get_object_or_404(Attempt, pk=number).files.log(STEP))
