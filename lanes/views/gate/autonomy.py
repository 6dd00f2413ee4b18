"""A project's record, and the standing permissions that the person gives on it."""

from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.forms.gate import GrantForm
from lanes.gate import grants
from lanes.gate.authority import escapes_of
from lanes.gate.record import record_of
from lanes.models import Approval, Grant
from lanes.views.frame import (
    choose_project,
    follows_project_links,
    go_back,
    number_in,
    project_named_in,
)
from ledger.http import Request


@follows_project_links
def page(request: Request) -> HttpResponse:
    project = project_named_in(request)
    form = GrantForm(request.POST or None, initial={"max_files": 5, "max_lines": 100})
    if form.is_valid():
        grants.give_grant(request.actor, Grant(project=project, **form.cleaned_data))
        return choose_project(redirect("autonomy"), project)
    used = Count("approvals", filter=Q(approvals__outcome=Approval.Outcome.USED))
    context = {
        "project": project,
        "form": form,
        "record": record_of(project),
        "escapes": escapes_of(project).select_related("ticket").order_by("-id"),
        "grants": project.grants.annotate(merges=used).order_by("-id"),
    }
    return render(request, "gate/autonomy.html", context)


@require_POST
def revoke(request: Request, number: int) -> HttpResponse:
    grants.revoke_grant(request.actor, get_object_or_404(Grant, pk=number))
    return go_back(request)


@require_POST
def renew(request: Request, number: int) -> HttpResponse:
    grant = get_object_or_404(Grant, pk=number)
    grants.renew_grant(request.actor, grant, number_in(request, "escapes"))
    return go_back(request)
