"""Taking back an approval, or a merge."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from lanes.gate import approvals, reverts
from lanes.models import Approval
from lanes.views.decisions import refused, typed
from lanes.views.frame import go_back
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal
from ledger.http import Request


@require_POST
def revert(request: Request, number: int) -> HttpResponse:
    merge = get_object_or_404(Approval, pk=number)
    try:
        return redirect(reverts.revert(request.actor, merge, typed(request)))
    except (Refusal, WorkspaceError) as problem:
        return refused(request, merge.ticket, problem)


@require_POST
def withdraw(request: Request, number: int) -> HttpResponse:
    approvals.withdraw(request.actor, get_object_or_404(Approval, pk=number).ticket)
    return go_back(request)
