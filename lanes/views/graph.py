"""The dependency graph: one drawing for each group of tickets that hang together."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from lanes.engine.scheduler import DELIVERED
from lanes.models import State, Ticket
from lanes.models.ticket import OPEN
from lanes.views.frame import current_project
from lanes.views.layout import HEIGHT, WIDTH, Layout, Link, groups_of
from ledger.http import Request

MOST_LINKS = 500


def page(request: Request) -> HttpResponse:
    project = current_project(request)
    all_links = Ticket.blockers.through.objects.filter(
        from_ticket__project=project, from_ticket__state__in=OPEN
    )
    links = list(all_links.order_by("id").values_list("to_ticket", "from_ticket")[:MOST_LINKS])
    numbers = {number for link in links for number in link}
    tickets = Ticket.objects.only("task", "state", "ending").in_bulk(numbers)
    context = {
        "project": project,
        "groups": [drawing(group, tickets) for group in groups_of(links)],
        "node": {"width": WIDTH, "height": HEIGHT},
        "is_cut": len(links) == MOST_LINKS,
    }
    return render(request, "board/graph.html", context)


def drawing(links: Sequence[Link], tickets: Mapping[int, Ticket]) -> dict[str, Any]:
    layout = Layout(links)
    nodes = [
        {
            "ticket": tickets[stop.ticket],
            "x": stop.left,
            "y": layout.top(stop),
            "after": [tickets[blocker] for blocker, waiter in links if waiter == stop.ticket],
        }
        for stop in layout.tickets
    ]
    lines = [
        (look_of(tickets[link[0]]), layout.path(link), layout.arrowhead(link)) for link in links
    ]
    delivered = sum(tickets[stop.ticket].state in DELIVERED for stop in layout.tickets)
    return {"layout": layout, "nodes": nodes, "lines": sorted(lines), "delivered": delivered}


def look_of(blocker: Ticket) -> str:
    if blocker.state == State.REJECTED:
        return "broken"
    return "met" if blocker.state in DELIVERED else "awaited"
