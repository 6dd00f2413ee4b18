"""Blockers and pull requests on a forge. With no forge, none of their code is imported."""

from collections.abc import Iterator
from functools import partial

from django.db.models import Q

from lanes.engine.job import Job
from lanes.engine.scheduler import DELIVERED
from lanes.gate.approvals import waiting_approvals
from lanes.gate.authority import why_frozen
from lanes.models import ForgeLink, Project, PullRequest, State
from lanes.models.ticket import CLOSED, WAITING_TO_RUN


def lands_by_pull_request(project: Project) -> bool:
    return ForgeLink.objects.filter(project=project, lands_by_pull_request=True).exists()


def due() -> Iterator[Job]:
    for link in ForgeLink.objects.select_related("project"):
        yield from blockers_due(link)
        yield from pulls_due(link)


def blockers_due(link: ForgeLink) -> Iterator[Job]:
    from lanes.forge.blockers import look_at_blockers

    may_wait = Q(state__in=(State.DRAFT, *WAITING_TO_RUN)) | Q(state=State.HALTED, ending="")
    undelivered = set(State.values) - set(DELIVERED)
    on_an_issue = Q(blockers__state__in=undelivered, blockers__issue__isnull=False)
    blocked = link.project.tickets.filter(may_wait, ~Q(outside_blockers=[]) | on_an_issue)
    if waiting := list(blocked.distinct().order_by("id")):
        # Starting a ticket has its blockers looked at there and then.
        aim = link.pk, [(ticket.pk, ticket.state, ticket.outside_blockers) for ticket in waiting]
        yield Job(f"blockers-{link.project_id}", partial(look_at_blockers, link, waiting), aim)


def pulls_due(link: ForgeLink) -> Iterator[Job]:
    from lanes.forge.rounds import go_round

    project = link.project
    pulls = PullRequest.objects.filter(ticket__project=project, is_done=False)
    approvals = [a.pk for a in waiting_approvals(project)] if link.lands_by_pull_request else []
    if approvals or pulls.exists():
        resting = pulls.filter(ticket__state__in=(State.AT_GATE, *CLOSED))
        states = list(resting.values_list("pk", "ticket__state"))
        aim = link.pk, approvals, states, why_frozen(project), project.baselines_asked
        yield Job(f"pulls-{project.pk}", partial(go_round, link), aim)
