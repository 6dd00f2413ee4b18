"""The Reviews tab of a project's settings."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from lanes.actions.projects import change_settings
from lanes.agents.prompts.axes import AXES
from lanes.forms.reviewers import ReviewerForm, ReviewsForm
from lanes.review import reviewers
from lanes.review.panel import knowledge_of, reviewers_of
from lanes.views.frame import project_named_in
from ledger.http import Request


def page(request: Request) -> HttpResponse:
    project = project_named_in(request)
    form = ReviewsForm(project, request.POST or None)
    if form.is_valid():
        change_settings(request.actor, project, form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(request.path)
    records = reviewers.records(project)
    rows = [
        (one, knowledge_of(one).partition("\n")[0], records.pop(name, reviewers.Record()))
        for name, one in reviewers_of(project).items()
    ]
    context = {"project": project, "form": form, "section": "reviews", "rows": rows}
    return render(request, "review/settings.html", context | {"others": records.items()})


def edit(request: Request) -> HttpResponse:
    project, name = project_named_in(request), request.GET.get("name", "")
    known = reviewers_of(project)
    initial: dict[str, Any] = {"is_on": True}
    if name:
        if name not in known:
            raise Http404
        initial = vars(known[name]) | {"knowledge": knowledge_of(known[name])}
    form = ReviewerForm(request.POST or None, initial, known)
    if form.is_valid():
        values = dict(form.cleaned_data)
        reviewers.save_reviewer(request.actor, project, values.pop("name"), values)
        return redirect("reviewers")
    context = {"project": project, "form": form, "section": "reviews", "name": name}
    return render(request, "review/reviewer.html", context | {"is_shipped": name in AXES})


@require_POST
def change(request: Request) -> HttpResponse:
    project, posted = project_named_in(request), request.POST
    if "import" in posted:
        names = ", ".join(reviewers.import_reviewers(request.actor, project))
        none = f"{project.target_branch} has no new agent in .claude/agents/."
        messages.success(request, f"Imported {names}, switched off." if names else none)
    elif "remove" in posted:
        reviewers.remove_reviewer(request.actor, project, posted["remove"])
    elif (name := posted.get("on") or posted.get("off", "")) in reviewers_of(project):
        reviewers.save_reviewer(request.actor, project, name, {"is_on": "on" in posted})
    return redirect("reviewers")
