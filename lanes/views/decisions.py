"""The buttons of a ticket's page. Each calls one action."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from lanes.actions import audits, lanes, steering, tickets
from lanes.gate import approvals
from lanes.models import Audit, Ticket
from lanes.models.ticket import NEEDS_THE_PERSON
from lanes.views.frame import go_back, number_in
from lanes.views.ticket import neighbours
from ledger.actors import Refusal
from ledger.http import Request

OPENING_SECONDS = 2


def shown_audit(request: Request, ticket: Ticket) -> Audit:
    return get_object_or_404(ticket.audits, pk=number_in(request, "audit"))


def typed(request: Request) -> str:
    return request.POST.get("text", "").replace("\r\n", "\n")


def refused(request: Request, ticket: Ticket, problem: Exception) -> HttpResponse:
    """A page of its own, since going back would lose what was typed."""
    context = {"ticket": ticket, "problem": problem, "typed": typed(request)}
    return render(request, "ticket/refused.html", context, status=409)


def open_folder(request: Request, ticket: Ticket) -> None:
    # The root, since the lane could have put a link or a program in the place of anything in it.
    if not show_in_file_manager(root := lanes.lane_of(ticket).root):
        raise Refusal(f"Nothing on this machine opens folders. The lane is at {root}.")


def show_in_file_manager(folder: Path) -> bool:
    opener, quiet = "open" if sys.platform == "darwin" else "xdg-open", subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            [opener, folder], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
        )
    except OSError:
        return False
    # On some desktops it ends only when the window is closed.
    (waiter := Thread(target=process.wait, daemon=True)).start()
    waiter.join(OPENING_SECONDS)
    return not process.returncode


VERBS: dict[str, Callable[[Request, Ticket], object]] = {
    "start": lambda r, t: tickets.start_ticket(r.actor, t),
    "stop": lambda r, t: steering.stop_ticket(r.actor, t),
    "message": lambda r, t: steering.send_message(r.actor, t, typed(r)),
    "reject": lambda r, t: steering.reject(r.actor, t, typed(r)),
    "reopen": lambda r, t: steering.reopen(r.actor, t, typed(r)),
    "grant": lambda r, t: steering.answer_scope(r.actor, t, typed(r), granted=True),
    "deny": lambda r, t: steering.answer_scope(r.actor, t, typed(r), granted=False),
    "unblock": lambda r, t: tickets.drop_blocker(r.actor, t, typed(r)),
    "audit": lambda r, t: audits.audit_again(r.actor, t),
    "acknowledge": lambda r, t: audits.acknowledge(r.actor, shown_audit(r, t), typed(r)),
    "approve": lambda r, t: approvals.approve(r.actor, shown_audit(r, t)),
    "override": lambda r, t: approvals.override(r.actor, shown_audit(r, t), typed(r)),
    "serve": lambda r, t: lanes.set_serving(r.actor, t, serving=bool(typed(r))),
    "open": open_folder,
}
DECISIONS = {
    "approve": "is approved",
    "override": "is approved by override",
    "message": "is back with its coder",
    "reject": "is rejected",
}
TYPED_AT_LENGTH = ("message", "reject", "reopen", "override")


@require_POST
def act(request: Request, number: int, verb: str) -> HttpResponse:
    if verb not in VERBS:
        raise Http404
    ticket = get_object_or_404(Ticket, pk=number)
    # Taken while the ticket has its place, so that a lane that was skipped does not come back yet.
    is_decision = ticket.state in NEEDS_THE_PERSON and verb in DECISIONS
    following = is_decision and neighbours(ticket).get("next_number")
    try:
        VERBS[verb](request, ticket)
    except Refusal as refusal:
        if verb not in TYPED_AT_LENGTH or not typed(request).strip():
            raise
        return refused(request, ticket, refusal)
    if following:
        messages.success(request, f"{ticket} {DECISIONS[verb]}. This is the next one.")
        return redirect("ticket", following)
    return go_back(request)


@require_POST
def approve_several(request: Request) -> HttpResponse:
    numbers = [number for number in request.POST.getlist("audit") if number.isdecimal()]
    chosen = Audit.objects.filter(pk__in=numbers).order_by("ticket__changed_at", "ticket")
    approvals.approve_together(request.actor, list(chosen))
    return go_back(request)
