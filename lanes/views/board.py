"""Every ticket of a project, by where it stands."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render

from lanes.models import Run, State, Ticket
from lanes.models.run import IN_ITS_TICKETS_COURSE
from lanes.models.ticket import CLOSED, NEEDS_THE_PERSON, WAITING_TO_RUN
from lanes.review.standing import standings
from lanes.views.frame import current_project
from lanes.views.verdict import Headline, headline
from ledger.http import Request

CARDS, PAGE = 12, 100
SHOWN = ("task", "state", "remark", "ending", "changed_at", "audit__verdict", "audit__acknowledged")


class Column(NamedTuple):
    name: str
    states: Sequence[State]
    order: Sequence[str]
    when_empty: str
    most: int = CARDS


COLUMNS = {
    "backlog": Column(
        "Backlog", (*WAITING_TO_RUN, State.DRAFT), ("-state", "-priority", "id"), "No drafts."
    ),
    "working": Column("Working", (State.WORKING,), ("id",), "No agent is running.", 40),
    "checking": Column(
        "Checking", (State.AUDITING, State.REVIEWING, State.MERGING), ("id",), "Nothing to check."
    ),
    "gate": Column("Needs you", NEEDS_THE_PERSON, ("changed_at",), "Nothing waits for you."),
    "done": Column("Done", CLOSED, ("-changed_at",), "Nothing is merged yet."),
}


def page(request: Request) -> HttpResponse:
    project, words = current_project(request), request.GET.get("q", "").strip()
    tickets = matching(Ticket.objects.filter(project=project), words)
    context: dict[str, Any] = {"project": project, "q": words}
    if column := COLUMNS.get(request.GET.get("column", "")):
        cards = Paginator(in_column(tickets, column), PAGE).get_page(request.GET.get("page"))
        context |= {"column": column, "page": cards, "cards": cards_of(list(cards))}
        return render(request, "board/column.html", context)
    counts = dict(tickets.values_list("state").annotate(Count("id")))
    context["total"] = sum(counts.values())
    context["columns"] = [
        {
            "key": key,
            "column": column,
            "count": sum(counts.get(state, 0) for state in column.states),
            "cards": cards_of(first_cards(tickets, column)),
        }
        for key, column in COLUMNS.items()
    ]
    return render(request, "board/page.html", context)


def matching(tickets: QuerySet[Ticket], words: str) -> QuerySet[Ticket]:
    for word in words.replace("\0", "").split()[:10]:
        number = word.upper().removeprefix("T-")
        by_number = Q(pk=number) if number.isdecimal() and len(number) < 16 else Q()
        tickets = tickets.filter(Q(task__icontains=word) | Q(touch__icontains=word) | by_number)
    return tickets


def in_column(tickets: QuerySet[Ticket], column: Column) -> QuerySet[Ticket]:
    chosen = tickets.filter(state__in=column.states).order_by(*column.order)
    return chosen.select_related("audit").only(*SHOWN)


def first_cards(tickets: QuerySet[Ticket], column: Column) -> list[Ticket]:
    # Choosing the ids first lets an index answer, without reading every row.
    chosen = in_column(tickets, column).values("id")[: column.most]
    return list(in_column(Ticket.objects.filter(id__in=chosen), column))


def cards_of(tickets: list[Ticket]) -> list[tuple[Ticket, Run | None, Headline | None]]:
    busy = [ticket for ticket in tickets if ticket.state in (State.WORKING, State.REVIEWING)]
    running = Run.objects.filter(IN_ITS_TICKETS_COURSE, ticket__in=busy, ended_at=None)
    by_ticket = {run.ticket_id: run for run in running.defer("totals", "message")}
    at_gate = Ticket.objects.filter(pk__in=[t.pk for t in tickets if t.state == State.AT_GATE])
    said = {
        one.ticket.pk: headline(one)
        for one in standings(at_gate.select_related("project", "audit"))
    }
    return [(ticket, by_ticket.get(ticket.pk), said.get(ticket.pk)) for ticket in tickets]
