"""The Workers tab of Settings."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from lanes.actions.projects import change_settings
from lanes.models import Project
from lanes.models.project import lines
from lanes.views.frame import go_back
from lanes.workers import placement
from lanes.workers.config import is_configured
from lanes.workspace.errors import WorkspaceError
from ledger.http import Request


def page(request: Request) -> HttpResponse:
    context: dict[str, Any] = {"section": "workers", "is_configured": is_configured()}
    if is_configured():
        context |= pool_facts() | {"placements": map(placement_of, Project.objects.all())}
    return render(request, "workers/page.html", context)


def pool_facts() -> dict[str, Any]:
    try:
        pool = placement.the_pool()
    except WorkspaceError as error:
        return {"trouble": str(error)}
    roster, config = pool.roster(), pool.broker.config
    facts = {"waiting": pool.waiting, "address": config.address, "warning": config.warning}
    return roster._asdict() | facts


def placement_of(project: Project) -> dict[str, Any]:
    try:
        why_here = placement.why_checks_stay(project)
    except WorkspaceError as error:
        why_here = str(error)
    allowed = lines(project.sent_to_workers)
    secrets = [(name, name in allowed) for name in placement.secrets_of(project)]
    return {"project": project, "why_here": why_here, "secrets": secrets}


@require_POST
def choose(request: Request, number: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=number)
    ticked = request.POST.getlist("sent")
    values = {
        "keeps_checks_here": bool(request.POST.get("keeps_checks_here")),
        "sent_to_workers": "\n".join(n for n in placement.secrets_of(project) if n in ticked),
    }
    change_settings(request.actor, project, values)
    messages.success(request, "Saved.")
    return go_back(request)
