"""Landing approved lanes. The target only ever moves to a commit whose exact tree was green."""

from collections.abc import Sequence
from threading import Event

from django.db import transaction

from lanes.actions.audits import begin_audit, expect_current, note_branch_moved
from lanes.engine.bell import announce
from lanes.engine.lookout import look_at_target
from lanes.gate.approvals import has_moved, waiting_approvals
from lanes.gate.authority import why_frozen
from lanes.gate.cars import Car, check_tree, conflict, couple, objections
from lanes.gate.derail import derail
from lanes.gate.merges import make_merge_commits, note_landing, settle_landings
from lanes.gate.rehearsal import was_accepted
from lanes.models import Approval, Project, State, Ticket
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.landing import (
    BranchMovedError,
    InTheWayError,
    checkout_of,
    move_branch,
    refuse_if_being_rewritten,
    refuse_if_overlapping,
)
from ledger.actors import SENTINEL

# Nothing rings when the user moves their own work out of a merge's way.
IN_THE_WAY_SECONDS = 1.0
# Longer, since each try at signing may ask the person for a passphrase.
TROUBLE_SECONDS = 15.0


def advance(project: Project, cancel: Event) -> float:
    """Land or derail something. If every approved lane has to wait, returns for how long."""
    settle_landings(project)
    project.refresh_from_db()
    look_at_target(project)
    approvals, rest = list(waiting_approvals(project)), 0.0
    for place, approval in enumerate(approvals):
        try:
            if frozen := why_frozen(project):
                raise InTheWayError(frozen)
            land(project, approvals[place:] if project.batching else [approval], cancel)
        except BranchMovedError:
            pass
        except WorkspaceError as error:
            note_waiting([approval], str(error))
            is_passing = isinstance(error, InTheWayError)
            rest = max(rest, IN_THE_WAY_SECONDS if is_passing else TROUBLE_SECONDS)
            continue
        finally:
            settle_landings(project)
        return 0
    return rest


def land(project: Project, approvals: Sequence[Approval], cancel: Event) -> None:
    """The one way onto the target. It lands the first so many, or derails the very first."""
    for approval in approvals:
        approval.ticket.project = project
    tip, onto = project.target.tip(), project.target.newest()
    cars = make_up(project, approvals, tip, onto)
    note_waiting(approvals[: len(cars)], "")
    while cars:
        checks = check_tree(project, cars[-1].commit, onto, cancel)
        first, found = approvals[0].audit, objections(checks)
        if cancel.is_set():
            return
        if not found or (len(cars) == 1 and was_accepted(first, onto, found)):
            green = approvals[: len(cars)]
            commits = make_merge_commits(project, green, onto, [car.tree for car in cars])
            if not any(left_as_moved(approval.ticket) for approval in green):
                note_landing(project, green, [onto, *commits], checks)
                move_branch(project.repository, project.target_branch, tip, commits[-1])
            return
        if len(cars) == 1:
            derail(first, onto, found)
            return
        cars = cars[: len(cars) // 2]


def make_up(project: Project, approvals: Sequence[Approval], tip: str, onto: str) -> list[Car]:
    """A car for each approval, up to the first that cannot go on yet."""
    repository = project.repository
    refuse_if_being_rewritten(repository, project.target_branch)
    checkout = checkout_of(repository, project.target_branch)
    cars: list[Car] = []
    for approval in approvals:
        audit = approval.audit
        if not repository.contains(onto, audit.base or onto):
            audit_on_new_base(approval)
            break
        car = couple(project, cars[-1].commit if cars else onto, audit)
        if car.conflicts:
            if not cars:
                derail(audit, onto, [conflict(project, onto, audit, car.conflicts)])
            break
        try:
            if checkout:
                refuse_if_overlapping(repository, checkout, tip, car.tree)
        except InTheWayError:
            if cars:
                break
            raise
        cars.append(car)
    return cars


@transaction.atomic
def audit_on_new_base(approval: Approval) -> None:
    """The merge would bring back commits that the target has dropped and the diff never showed."""
    audit = approval.audit
    ticket = expect_current(audit, State.MERGING)
    summary = f"{ticket.project.target_branch} no longer has the base of {ticket}"
    ticket.record(SENTINEL, "withdrawn", summary, commit=audit.base)
    begin_audit(SENTINEL, ticket, audit.head, None)


def left_as_moved(ticket: Ticket) -> bool:
    """A moved lane needs a new approval."""
    if moved := has_moved(ticket):
        tip = ticket.project.repository.commit_of(ticket.branch_ref)
        ticket.project.repository.keep(str(ticket), tip)
        note_branch_moved(ticket, tip)
    return moved


def note_waiting(approvals: Sequence[Approval], why: str) -> None:
    numbers = [approval.ticket_id for approval in approvals]
    merging = Ticket.objects.filter(pk__in=numbers, state=State.MERGING)
    if merging.exclude(remark=why).update(remark=why):
        announce()
