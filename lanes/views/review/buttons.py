"""What the person can do about a ticket's reviews and its plan. Each calls one action."""

from collections.abc import Callable

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from lanes.models import Finding, Plan, Ticket
from lanes.review import findings, paired, planning, reviews
from lanes.views.decisions import refused, typed
from lanes.views.frame import go_back, number_in
from ledger.actors import Refusal
from ledger.http import Request

Verb = Callable[[Request, Ticket], object]


def ruling(given: Finding.Ruling) -> Verb:
    def rule(request: Request, ticket: Ticket) -> None:
        found = get_object_or_404(Finding, review__ticket=ticket, pk=number_in(request, "finding"))
        findings.rule_on(request.actor, found, given)

    return rule


def shown_plan(request: Request, ticket: Ticket) -> Plan:
    return get_object_or_404(ticket.plans, pk=number_in(request, "plan"))


VERBS: dict[str, Verb] = {
    "uphold": ruling(Finding.Ruling.UPHELD),
    "dismiss": ruling(Finding.Ruling.DISMISSED),
    "resolve": ruling(Finding.Ruling.RESOLVED),
    "fix": lambda r, t: findings.send_back(r.actor, t),
    "again": lambda r, t: reviews.review_again(r.actor, t),
    "stop": lambda r, t: reviews.stop_review(r.actor, t),
    "agree": lambda r, t: paired.agree(r.actor, shown_plan(r, t)),
    "object": lambda r, t: paired.object_to(r.actor, shown_plan(r, t), typed(r)),
    "accept": lambda r, t: paired.accept_segment(r.actor, t, number_in(r, "audit")),
    "ask": lambda r, t: planning.consult(r.actor, t.project, typed(r), t),
}


@require_POST
def act(request: Request, number: int, verb: str) -> HttpResponse:
    if verb not in VERBS:
        raise Http404
    ticket = get_object_or_404(Ticket, pk=number)
    try:
        VERBS[verb](request, ticket)
    except Refusal as refusal:
        if not typed(request).strip():
            raise
        return refused(request, ticket, refusal)
    return go_back(request)
