"""Removing the lane of a closed ticket, once everything in it has been saved."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from lanes.actions.lanes import forget_lane, keep_lane
from lanes.engine.job import Job
from lanes.models import Lane, State, Ticket
from lanes.models.ticket import CLOSED
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.handover import take_work
from lanes.workspace.landing import checkout_of
from lanes.workspace.untrusted import remove_tree

# The cause may pass, as a full disk does.
FIRST_RETRY_SECONDS, LATER_RETRY_SECONDS = 15, 120


def due() -> Iterator[Job]:
    for lane in Lane.objects.filter(ticket__state__in=CLOSED):
        yield Job(lane.root.name, partial(tear_down, lane.pk), aim="teardown")


def tear_down(number: int, cancel: Event) -> float:
    lane = Lane.objects.select_related("ticket__project").filter(pk=number).first()
    if lane is None or lane.ticket.is_open:
        return 0
    ticket, saved = lane.ticket, ""
    try:
        if lane.base and lane.root.exists():
            work = take_work(lane.checkout, str(ticket), lane.base)
            if work.has_uncommitted_work or work.head != ticket.head:
                saved = f"refs/sentinel/{ticket}/{work.snapshot}"
        # From here on it is not whole, so a reopened ticket makes it afresh.
        Lane.objects.filter(pk=number).update(base="")
        remove_tree(lane.root)
        delete_spent_branch(ticket)
    except WorkspaceError as error:
        if lane.kept_because:
            return LATER_RETRY_SECONDS
        keep_lane(lane, str(error))
        return FIRST_RETRY_SECONDS
    forget_lane(lane, saved)
    return 0


def delete_spent_branch(ticket: Ticket) -> None:
    """Only if it is still at the lane's last commit, which a private ref keeps."""
    repository = ticket.project.repository
    if ticket.state != State.REJECTED and not checkout_of(repository, ticket.branch):
        repository.git("update-ref", "-d", ticket.branch_ref, ticket.head, check=False)
