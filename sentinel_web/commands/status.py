import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from django.utils.text import Truncator

from lanes.models import Project, State, Ticket
from lanes.models.ticket import OPEN
from sentinel_web.commands.options import NO_PROJECT, add_project_option, project_in
from sentinel_web.summaries import ticket_summaries

MOST_OPEN, MOST_MERGED = 20, 5
# Enough for a remark that ends in a command to run.
MOST_DETAIL = 160


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="every ticket, for a script")
    add_project_option(parser)


def run(arguments: Namespace) -> int:
    chosen = project_in(arguments)
    projects = [chosen] if chosen else list(Project.objects.all())
    if arguments.json:
        print(
            json.dumps({"tickets": ticket_summaries(Ticket.objects.filter(project__in=projects))})
        )
        return 0
    from lanes.audit.terminal import inert

    for project in projects:
        print(*map(inert, screenful(project)), sep="\n")
    if not projects:
        print(NO_PROJECT)
    return 0


def screenful(project: Project) -> Iterator[str]:
    from lanes.audit.verdict import count
    from lanes.reconciliation import disagreements

    tickets = project.tickets.select_related("audit")
    still_open = list(tickets.filter(state__in=OPEN).order_by("id"))
    still_open.sort(key=lambda ticket: -OPEN.index(State(ticket.state)))
    merged = tickets.filter(state=State.MERGED).order_by("-changed_at")
    counts = f"{count(tickets.count(), 'ticket')}, {len(still_open)} open, {merged.count()} merged"
    yield f"{project} on {project.target_branch}: {counts}"
    yield from map(line_for, still_open[:MOST_OPEN])
    if len(still_open) > MOST_OPEN:
        yield f"  and {len(still_open) - MOST_OPEN} more that are open"
    yield from map(line_for, merged[:MOST_MERGED])
    yield from [f"! {line}" for line in disagreements(project)] or ["Git agrees with all of this."]
    yield ""


def line_for(ticket: Ticket) -> str:
    from lanes.gate.readiness import why_not_mergeable

    remark = ticket.remark if ticket.is_open else ticket.merge_commit[:7]
    if ticket.state == State.AT_GATE:
        remark = why_not_mergeable(ticket) or remark or "Ready to merge."
    detail = Truncator(remark.partition("\n")[0]).chars(MOST_DETAIL)
    title = Truncator(ticket.title).chars(48)
    return f"  {ticket!s:<7}{ticket.standing:<18}{title:<50}{detail}".rstrip()
