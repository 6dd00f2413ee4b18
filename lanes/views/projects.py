"""Adding a project, and switching between them."""

from pathlib import Path

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.actions.projects import add_project
from lanes.detection import detect_project
from lanes.forms.project import NewProjectForm
from lanes.models import Project
from lanes.views.frame import choose_project, go_back, number_in
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal
from ledger.http import Request

# Whoever starts Sentinel from its clone has come to work on something else.
OWN_CLONE = Path(__file__).resolve().parents[2]


def add(request: Request) -> HttpResponse:
    given = request.POST or request.GET
    path = given.get("path", "") if "path" in given else suggested_path()
    form, problem = None, ""
    try:
        if path.strip():
            project = detect_project(path)
            # Fields that were filled in for another folder say nothing about this one.
            is_filled = request.POST.get("detected") == project.path
            form = NewProjectForm(project, request.POST if is_filled else None)
            if request.method == "POST" and (not is_filled or form.is_valid()):
                add_project(request.actor, form.filled_project() if is_filled else project)
                return choose_project(redirect("needs-you"), project)
    except (Refusal, WorkspaceError) as error:
        problem = str(error)
    template = "settings/add_project.html#detected" if request.htmx else "settings/add_project.html"
    return render(request, template, {"path": path, "form": form, "problem": problem})


def suggested_path() -> str:
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    if root in (None, OWN_CLONE) or Project.objects.filter(path=str(root)).exists():
        return ""
    return str(root)


@require_POST
def switch(request: Request) -> HttpResponse:
    project = get_object_or_404(Project, pk=number_in(request, "project"))
    is_on_a_ticket = "/T-" in request.headers.get("Referer", "")
    return choose_project(redirect("board") if is_on_a_ticket else go_back(request), project)
