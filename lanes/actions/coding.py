"""A coder starts on its ticket, and what becomes of the ticket when it ends."""

from collections.abc import Collection

from django.db import transaction

from lanes.actions.audits import begin_audit
from lanes.actions.endings import as_things_stand
from lanes.actions.locks import lock_free_files
from lanes.actions.notes import keep_notes
from lanes.actions.runs import begin_run, end_run, free_slot, lane_port
from lanes.engine.outcome import Outcome
from lanes.models import Ending, Lane, Report, Run, State, Ticket
from lanes.review.paired import propose
from lanes.review.standing import Standing
from ledger.actors import SENTINEL


@transaction.atomic
def begin_coding(ticket: Ticket, files: Collection[str]) -> Run:
    ticket.expect(State.QUEUED, State.PAUSED)
    lock_free_files(ticket, files)
    lane = Lane.objects.filter(ticket=ticket).first() or Lane.objects.create(
        ticket=ticket, slot=free_slot(), port=lane_port()
    )
    earlier, choice = ticket.last_run(), ticket.coder
    can_resume = lane.base and earlier and earlier.session and earlier.agent == choice.agent
    message, ticket.inbox, ticket.ending = ticket.inbox, "", ""
    ticket.branch = f"sentinel/{ticket}"
    ticket.process = Ticket.Process.PAIRED if Standing(ticket).is_paired else Ticket.Process.DIRECT
    ticket.move(State.WORKING)
    run = begin_run(
        ticket.project, ticket, ticket.role, choice, message, earlier if can_resume else None
    )
    ticket.record(SENTINEL, "started", f"{ticket} is being worked on")
    return run


@transaction.atomic
def end_coding(run: Run, outcome: Outcome, head: str, branch_tip: str) -> None:
    outcome = as_things_stand(run, outcome)
    end_run(run, outcome)
    ticket = Ticket.objects.get(runs=run)
    ticket.ending, ticket.head = outcome.ending, head or ticket.head
    ticket.branch_tip = branch_tip or ticket.branch_tip
    ticket.save()
    is_planning = Standing(ticket).is_planning
    report = None if is_planning else keep_report(run, ticket, outcome)
    if ticket.state != State.WORKING:
        return
    remembers = run.turns and run.session
    if not outcome.has_finished and not remembers:
        ticket.inbox = f"{run.message}\n\n{ticket.inbox}".strip()
    if not outcome.has_finished or ticket.inbox:
        state, remark = next_state(ticket, outcome)
        ticket.move(state, remark)
        ticket.record(SENTINEL, "state", f"{ticket}: {state.label.lower()}", remark)
    elif is_planning:
        propose(run.actor, ticket, outcome.report or "")
    else:
        hand_on(ticket, report)


def keep_report(run: Run, ticket: Ticket, outcome: Outcome) -> Report | None:
    if outcome.report is None and not outcome.has_finished:
        return None
    report = Report(ticket=ticket, run=run, text=outcome.report or "")
    report.problem = outcome.report_problem if outcome.report is None else ""
    report.save()
    if report.claims:
        ticket.record(run.actor, "report", f"Report from {ticket}", report.text, ticket.head)
        is_exploring = ticket.kind == Ticket.Kind.EXPLORATION
        findings = report.claims.notes or (report.claims.prose if is_exploring else "")
        keep_notes(run, ticket, findings, report.claims.files or ())
    return report


def hand_on(ticket: Ticket, report: Report | None) -> None:
    ticket.restarts = 0
    if ticket.kind != Ticket.Kind.EXPLORATION:
        begin_audit(SENTINEL, ticket, ticket.head, report)
    elif report and report.claims:
        ticket.locks.all().delete()
        ticket.move(State.FINISHED)
        ticket.record(SENTINEL, "finished", f"{ticket} finished exploring: {ticket.title}")
    else:
        ticket.move(State.HALTED, report.problem if report else "")
        ticket.record(SENTINEL, "state", f"{ticket}: halted", ticket.remark)


def next_state(ticket: Ticket, outcome: Outcome) -> tuple[State, str]:
    if outcome.has_finished or outcome.is_answered or outcome.ending == Ending.INTERRUPTED:
        return State.QUEUED, ""
    if outcome.ending == Ending.OUT_OF_QUOTA:
        return State.PAUSED, outcome.reason
    if outcome.may_restart:
        ticket.restarts += 1
        return State.QUEUED, ""
    return State.HALTED, outcome.reason
