"""Drafting a ticket, and putting it in the queue."""

from collections.abc import Sequence

from django.db import transaction

from lanes.actions.audits import begin_audit
from lanes.formats.blockers import read_blockers
from lanes.formats.touch import Touch
from lanes.models import Report, State, Ticket
from ledger.actors import SENTINEL, Actor, Refusal

EDITABLE = ("task", "touch", "rails", "done", "description", "kind", "priority", "agent", "model")


@transaction.atomic
def add_ticket(actor: Actor, ticket: Ticket) -> Ticket:
    Touch(ticket.touch)
    ticket.save()
    link_blockers(ticket)
    ticket.record(actor, "ticket", f"Drafted {ticket}: {ticket.title}", ticket.brief.as_text())
    return ticket


@transaction.atomic
def edit_ticket(actor: Actor, ticket: Ticket, edited: Ticket) -> None:
    actor.must_be_person("edit a brief")
    values = {name: getattr(edited, name) for name in EDITABLE}
    ticket.expect(State.DRAFT, State.QUEUED, State.HALTED, State.PAUSED)
    brief_before, has_begun = ticket.brief, ticket.runs.exists()
    if has_begun and values["kind"] != ticket.kind:
        raise Refusal(f"{ticket} has begun, so it cannot become another kind of ticket.")
    for name, value in values.items():
        setattr(ticket, name, value)
    Touch(ticket.touch)
    if has_begun and ticket.brief != brief_before:
        ticket.tell(f"The person has changed the brief. It now reads:\n\n{ticket.brief.as_text()}")
    ticket.save()
    if ticket.description != brief_before.description:
        link_blockers(ticket)
    ticket.record(actor, "ticket", f"Edited {ticket}: {ticket.title}", ticket.brief.as_text())


def link_blockers(ticket: Ticket) -> None:
    written = read_blockers(ticket.description)
    found = ticket.project.tickets.in_bulk(written.tickets)
    if unknown := [f"T-{number}" for number in written.tickets if number not in found]:
        raise Refusal(
            f"The brief depends on {', '.join(unknown)}, but {ticket.project} has no such ticket."
        )
    ticket.blockers.set(found.values())
    ticket.outside_blockers = written.outside
    ticket.save()
    if cycle := cycle_through(ticket):
        names = " → ".join(f"T-{number}" for number in cycle)
        raise Refusal(f"These tickets would wait for each other for ever: {names}.")


def cycle_through(ticket: Ticket) -> list[int]:
    links = Ticket.blockers.through.objects.values_list("from_ticket", "to_ticket")
    routes, frontier = {ticket.pk: [ticket.pk]}, [ticket.pk]
    # A ticket that nothing waits for is in no cycle.
    while frontier and ticket.dependents.exists():
        found, frontier = list(links.filter(from_ticket__in=frontier)), []
        for waiter, blocker in found:
            if blocker == ticket.pk:
                return [*routes[waiter], blocker]
            if blocker not in routes:
                routes[blocker] = [*routes[waiter], blocker]
                frontier.append(blocker)
    return []


@transaction.atomic
def start_ticket(actor: Actor, ticket: Ticket) -> None:
    ticket.expect(State.DRAFT)
    if not ticket.coder.agent:
        raise Refusal(f"{ticket.project} has no agent yet. Choose one in Settings, under Agents.")
    ticket.move(State.QUEUED)
    ticket.record(actor, "queued", f"Queued {ticket}")


@transaction.atomic
def halt_for_blocker(ticket: Ticket, rejected: Sequence[str]) -> None:
    ticket.expect(State.QUEUED, State.PAUSED)
    ticket.ending = ""
    ticket.move(State.HALTED, f"It depends on {', '.join(rejected)}, which you rejected.")
    ticket.record(SENTINEL, "state", f"{ticket}: halted", ticket.remark)


@transaction.atomic
def drop_blocker(actor: Actor, ticket: Ticket, name: str) -> None:
    actor.must_be_person("let a ticket start without its blocker")
    ticket.expect(State.DRAFT, State.QUEUED, State.HALTED)
    if name in ticket.outside_blockers:
        ticket.outside_blockers.remove(name)
    else:
        ticket.blockers.remove(Ticket.named(name))
    ticket.save()
    if ticket.state == State.HALTED and not ticket.ending:
        ticket.move(State.QUEUED)
    ticket.record(actor, "ticket", f"{ticket} no longer waits for {name}")


def take_branch(actor: Actor, ticket: Ticket, ref: str, report: str | None) -> Ticket:
    """Work made elsewhere goes straight to the audit."""
    repository = ticket.project.repository
    head = repository.commit_of(ref)
    full_name = repository.git("rev-parse", "--symbolic-full-name", ref, check=False).text
    ticket.task = ticket.task or repository.git("log", "-1", "--format=%s", head).text or ref
    ticket.kind, ticket.branch_tip = Ticket.Kind.ELSEWHERE, head
    ticket.branch = full_name.removeprefix("refs/heads/") if full_name.startswith("refs/") else ""
    with transaction.atomic():
        add_ticket(actor, ticket)
        repository.keep(str(ticket), head)
        pasted = None if report is None else Report.objects.create(ticket=ticket, text=report)
        if pasted:
            ticket.record(actor, "report", f"Report for {ticket}", pasted.text, head)
        begin_audit(actor, ticket, head, pasted)
    return ticket
