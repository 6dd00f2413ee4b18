"""A ticket's page. At the gate it sets what was claimed beside what was measured."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from lanes.agents import AGENTS
from lanes.gate.authority import why_frozen
from lanes.gate.incidents import unresolved
from lanes.gate.readiness import why_not_mergeable
from lanes.models import Approval, Lane, State, Ticket
from lanes.review.paired import AWAITING_AGREEMENT
from lanes.review.standing import Standing
from lanes.views.diff import earlier_look, panel_context
from lanes.views.frame import choose_project, is_being_opened
from lanes.views.needs_you import waiting
from lanes.views.review.panel import annotations, reviews_context
from lanes.views.review.planner import own_words
from lanes.views.verdict import headline, quiet_summary, sorted_rows
from ledger.http import Request
from ledger.models import Entry

Context = dict[str, Any]
JUDGED = (State.AT_GATE, State.MERGING, State.MERGED, State.REJECTED)
MOST_ENTRIES = 300


def diff_tab(request: Request, ticket: Ticket) -> Context:
    audit = ticket.audit
    return panel_context(request, ticket, audit, False, annotations(ticket)) if audit else {}


def since_tab(request: Request, ticket: Ticket) -> Context:
    audit = ticket.audit
    return panel_context(request, ticket, audit, True, annotations(ticket)) if audit else {}


def brief_tab(request: Request, ticket: Ticket) -> Context:
    return {"dependents": ticket.dependents.order_by("id")[:50]} | own_words(ticket.goal)


def report_tab(request: Request, ticket: Ticket) -> Context:
    return {"reports": ticket.reports.order_by("-id").select_related("run")[:10]}


def history_tab(request: Request, ticket: Ticket) -> Context:
    return {"entries": Entry.objects.filter(ticket_id=ticket.pk).order_by("-id")[:MOST_ENTRIES]}


# Each has a template of its name in templates/ticket/tabs.
TABS: dict[str, Callable[[Request, Ticket], Context]] = {
    "diff": diff_tab,
    "since": since_tab,
    "brief": brief_tab,
    "report": report_tab,
    "transcript": lambda request, ticket: {},
    "history": history_tab,
    "plan": lambda request, ticket: {"plans": ticket.plans.order_by("-id")},
    "ask": lambda request, ticket: {"questions": ticket.questions.select_related("run")},
}


def page(request: Request, number: int, tab: str = "") -> HttpResponse:
    tickets = Ticket.objects.select_related("project", "audit__report")
    ticket = get_object_or_404(tickets, pk=number)
    request.project_id = ticket.project_id
    standing = Standing(ticket)
    context = summary(ticket) | evidence(ticket, standing) | neighbours(ticket)
    context |= reviews_context(ticket, standing)
    context["is_default_tab"] = not tab
    context["tab"] = tab = tab or default_tab(ticket, standing)
    if tab not in TABS:
        raise Http404
    context["tab_template"] = f"ticket/tabs/{tab}.html"
    response = render(request, "ticket/page.html", context | TABS[tab](request, ticket))
    return choose_project(response, ticket.project) if is_being_opened(request) else response


def default_tab(ticket: Ticket, standing: Standing) -> str:
    if standing.is_planning and standing.plan and ticket.state in AWAITING_AGREEMENT:
        return "plan"
    # The diff comes once it has its findings.
    if ticket.state == State.REVIEWING:
        return "transcript"
    if ticket.audit and ticket.audit.commit and ticket.state in JUDGED:
        return "diff"
    if ticket.state == State.FINISHED:
        return "report"
    return "transcript" if ticket.has_coder and ticket.state != State.DRAFT else "brief"


def summary(ticket: Ticket) -> Context:
    runs = list(ticket.runs.defer("totals"))
    own = [run for run in runs if run.has_lane]
    agent = AGENTS.get(ticket.coder.agent)
    return {
        "ticket": ticket,
        "project": ticket.project,
        "runs": runs,
        "run": own[-1] if own else None,
        "seconds": sum(run.seconds for run in own),
        "lane": Lane.objects.filter(ticket=ticket).exclude(base="").first(),
        "blockers": ticket.blockers.order_by("id"),
        "agent": agent,
        "billing": lambda: agent and agent.billing(ticket.project.use_api_key),
    }


def evidence(ticket: Ticket, standing: Standing) -> Context:
    if (audit := ticket.audit) is None:
        return {}
    rows, quiet_rows = sorted_rows(audit)
    approvals = audit.approvals.exclude(outcome=Approval.Outcome.VOID)
    return {
        "audit": audit,
        "headline": headline(standing),
        "rows": rows,
        "quiet_rows": quiet_rows,
        "quiet_summary": quiet_summary(quiet_rows),
        "objection": why_not_mergeable(ticket, standing),
        "is_frozen": lambda: why_frozen(ticket.project, standing.records),
        "is_in_doubt": ticket.state == State.MERGED and unresolved(list(audit.quarantines.all())),
        "approval": approvals.last,
        "look": earlier_look(ticket, audit),
    }


def neighbours(ticket: Ticket) -> Context:
    queue = list(waiting().values_list("pk", flat=True)[:500])
    if ticket.pk not in queue:
        return {"next_number": queue[0] if queue else None}
    place = queue.index(ticket.pk)
    others = queue[place + 1 :] + queue[:place]
    return {"next_number": others[0], "previous_number": others[-1]} if others else {}
