"""Noticing what the user, or anything else, does to a repository. Git rings no bell."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from threading import Event

from lanes.actions.audits import note_branch_moved
from lanes.actions.projects import note_target_moved
from lanes.engine.job import Job
from lanes.gate.pushes import look_for_a_push
from lanes.models import Project, Ticket
from lanes.models.ticket import PINNED
from lanes.reconciliation import branch_tips
from lanes.workspace.changes import changes_between, touched_paths
from lanes.workspace.errors import WorkspaceError

BUSY_SECONDS, IDLE_SECONDS = 3.0, 60.0


def due() -> Iterator[Job]:
    busy = set(Ticket.objects.filter(state__in=PINNED).values_list("project", flat=True).distinct())
    for number in Project.objects.values_list("pk", flat=True):
        rest = BUSY_SECONDS if number in busy else IDLE_SECONDS
        yield Job(f"lookout-{number}", partial(look, number, rest), aim=rest)


def look(number: int, rest: float, cancel: Event) -> float:
    project = Project.objects.get(pk=number)
    look_at_target(project)
    # Whatever needs a repository that has gone says so itself.
    with suppress(WorkspaceError):
        look_at_branches(project)
        look_for_a_push(project)
    return rest


def look_at_target(project: Project) -> None:
    with suppress(WorkspaceError):
        seen, tip = project.seen_target, project.target.tip()
        if tip != seen:
            is_known = seen and project.repository.resolve(seen)
            changes = changes_between(project.repository, seen, tip) if is_known else []
            note_target_moved(project, tip, touched_paths(changes))


def look_at_branches(project: Project) -> None:
    tickets = list(project.tickets.filter(state__in=PINNED).exclude(branch=""))
    if not tickets:
        return
    tips = branch_tips(project)
    for ticket in tickets:
        tip = tips.get(ticket.branch_ref, ticket.branch_tip)
        if tip != ticket.branch_tip:
            project.repository.keep(str(ticket), tip)
            note_branch_moved(ticket, tip)
