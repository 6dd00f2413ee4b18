"""One look at all of a project's pull requests."""

from collections.abc import Callable
from functools import partial
from threading import Event

from lanes.engine.bell import announce
from lanes.forge.desk import Desk, NotYetError
from lanes.forge.interface import ForgeError
from lanes.forge.merging import merge_if_ready
from lanes.forge.publishing import publish
from lanes.forge.tending import tend
from lanes.gate.approvals import waiting_approvals
from lanes.gate.train import note_waiting
from lanes.models import Approval, ForgeLink, PullRequest
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal

# A server on a laptop can be sent no webhook.
BUSY_SECONDS, IDLE_SECONDS = 15.0, 60.0


def go_round(link: ForgeLink, cancel: Event) -> float:
    """Everything is published before any tree is tested, so that CI runs on all at once."""
    this = Round(Desk(link, cancel))
    for pull in PullRequest.objects.filter(ticket__project=link.project_id, is_done=False):
        this.attempt(pull.ticket_id, partial(tend, this.desk, pull))
    for step in (publish, merge_if_ready):
        for approval in this.approvals():
            this.attempt(approval.ticket_id, partial(step, this.desk, approval))
    this.show_problems()
    return max(this.rest, BUSY_SECONDS if this.approvals() else IDLE_SECONDS)


class Round:
    def __init__(self, desk: Desk) -> None:
        self.desk, self.rest = desk, 0.0
        # A ticket whose step did not go through takes no further step in this round.
        self.held: dict[int, Exception] = {}

    def approvals(self) -> list[Approval]:
        link = self.desk.link
        approvals = list(waiting_approvals(link.project)) if link.lands_by_pull_request else []
        for approval in approvals:
            approval.ticket.project = link.project
        return approvals

    def attempt(self, ticket: int, step: Callable[[], None]) -> None:
        if ticket in self.held or self.desk.cancel.is_set():
            return
        try:
            step()
        except Refusal as refusal:
            # It lost a race with another change. The next round sees how things stand.
            self.held[ticket] = refusal
        except WorkspaceError as error:
            self.held[ticket] = error
            note_waiting([a for a in self.approvals() if a.ticket_id == ticket], str(error))
            if isinstance(error, ForgeError):
                self.rest = max(self.rest, error.retry_in)

    def show_problems(self) -> None:
        pulls = PullRequest.objects.filter(ticket__project=self.desk.project)
        for pull in pulls.filter(is_done=False) | pulls.exclude(problem=""):
            error = self.held.get(pull.ticket_id)
            problem = "" if isinstance(error, NotYetError | Refusal | None) else str(error)
            if problem != pull.problem:
                pull.change(problem=problem)
                announce()
