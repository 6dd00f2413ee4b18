"""What the person can do to a ticket that is under way."""

from django.db import transaction

from lanes.actions.reading import comments_message
from lanes.actions.runs import interrupt, record_for, stop_runs
from lanes.agents.prompts.evidence import fenced
from lanes.agents.prompts.paired import expanded
from lanes.gate.approvals import void_approval
from lanes.models import Ending, Run, State, Ticket
from lanes.models.run import IN_ITS_TICKETS_COURSE
from lanes.models.ticket import CLOSED, OPEN, UNDER_WAY
from lanes.review.standing import Standing
from ledger.actors import SENTINEL, Actor, Refusal

ASKING = (Ending.BLOCKED, Ending.NEEDS_DECISION)


@transaction.atomic
def send_message(actor: Actor, ticket: Ticket, text: str) -> None:
    """A lane that has stopped starts again with it. One that runs is interrupted, if it can be."""
    actor.must_be_person("send a lane a message")
    ticket.expect(*UNDER_WAY)
    if not ticket.has_coder:
        raise Refusal(f"{ticket} was made elsewhere, so there is no coder to tell.")
    message = f"{text.strip()}\n\n{comments_message(ticket)}".strip()
    was_stopped = ticket.state in (State.HALTED, State.PAUSED)
    if not message and not was_stopped:
        raise Refusal("Say what should change, or comment on lines of the diff first.")
    ticket.comments.all().delete()
    if message:
        remind_of_question(ticket)
        words = expanded(message) if Standing(ticket).is_paired else message
        ticket.tell(f"A message from the person:\n\n{words}")
    ticket.returns = ticket.restarts = 0
    summary = f"Sent {ticket} back" if ticket.state == State.AT_GATE else f"Message to {ticket}"
    deliver(ticket)
    ticket.record(actor, "message", summary if message else f"Resumed {ticket}", message)


def remind_of_question(ticket: Ticket) -> None:
    """An agent with no conversation to resume would get an answer to it knows not what."""
    run = ticket.last_run()
    has_asked = ticket.state == State.HALTED and ticket.ending in ASKING
    if run and has_asked and run.reason and not run.session:
        ticket.tell(f"The run before you stopped with this:\n{fenced(run.reason)}")


def deliver(ticket: Ticket) -> None:
    """See to it that the coder reads its inbox."""
    if ticket.state == State.WORKING:
        ticket.save()
        reason, runs = "A message arrived.", ticket.runs.filter(IN_ITS_TICKETS_COURSE)
        # Of a Stop and a message, the later counts.
        stopping = runs.filter(ended_at=None, ordered_ending=Ending.STOPPED)
        stopping.update(ordered_ending=Ending.INTERRUPTED, reason=reason)
        interrupt(runs, reason)
        return
    void_approval(ticket)
    stop_runs(ticket, "The ticket went back to its coder.")
    ticket.move(State.QUEUED)


@transaction.atomic
def stop_ticket(actor: Actor, ticket: Ticket) -> None:
    ticket.expect(State.QUEUED, State.PAUSED, State.WORKING)
    stop_runs(ticket, "You stopped it.")
    if ticket.state == State.QUEUED and not ticket.runs.exists():
        ticket.move(State.DRAFT)
    elif ticket.state != State.WORKING:
        ticket.ending = Ending.STOPPED
        ticket.move(State.HALTED, "You stopped it.")
    ticket.record(actor, "stop", f"Stopped {ticket}")


@transaction.atomic
def reject(actor: Actor, ticket: Ticket, reason: str) -> None:
    actor.must_be_person("reject a ticket")
    ticket.expect(*OPEN)
    machine_passed = ticket.state == State.AT_GATE and bool(ticket.audit and ticket.audit.holds)
    void_approval(ticket)
    stop_runs(ticket, "The ticket was rejected.")
    ticket.locks.all().delete()
    ticket.move(State.REJECTED, reason.strip())
    summary = f"Rejected {ticket}: {ticket.title}"
    ticket.record(actor, "rejected", summary, reason, ticket.head, machine_passed=machine_passed)


@transaction.atomic
def reopen(actor: Actor, ticket: Ticket, reason: str) -> None:
    actor.must_be_person("reopen a ticket")
    ticket.expect(*CLOSED)
    if not reason.strip():
        raise Refusal("Say why it is reopened. The coder is given your words.")
    was_merged = ticket.state == State.MERGED
    ticket.tell(f"The person has reopened this ticket:\n\n{reason.strip()}")
    ticket.kind = Ticket.Kind.CHANGE if ticket.kind == Ticket.Kind.ELSEWHERE else ticket.kind
    ticket.returns = ticket.restarts = 0
    ticket.head = "" if was_merged else ticket.head
    ticket.audit, ticket.ending, ticket.merge_commit = None, "", ""
    ticket.move(State.DRAFT)
    ticket.record(actor, "reopened", f"Reopened {ticket}", reason, escaped=was_merged)


@transaction.atomic
def answer_scope(actor: Actor, ticket: Ticket, paths: str, *, granted: bool) -> None:
    actor.must_be_person("widen a lane's scope")
    ticket.expect(*UNDER_WAY)
    if not paths or ticket.wanted_scope.split() != paths.split():
        raise Refusal(f"{ticket} now asks for other paths. Look again.")
    if granted:
        ticket.touch = f"{ticket.touch}\n{ticket.wanted_scope}".strip()
    verb = "granted" if granted else "refused"
    ticket.tell(f"The person has {verb} your request to change: {ticket.wanted_scope}")
    ticket.wanted_scope = ""
    deliver(ticket)
    ticket.record(actor, "scope", f"{verb.capitalize()} {ticket} more scope", paths)


@transaction.atomic
def tell_of_new_rules(run: Run) -> None:
    """An agent that can be resumed is interrupted, and its next prompt has the new rules."""
    running = Run.objects.filter(pk=run.pk, ended_at=None)
    if running.update(has_outdated_rules=True):
        interrupt(running, "The rules changed.")
        record_for(run, SENTINEL, "outdated", f"{run.ticket} is working under outdated rules")
