"""A blocker on the forge is ready when its issue is closed, or its pull request merged."""

from collections.abc import Iterator
from functools import cache
from threading import Event

from django.db import transaction

from lanes.engine.bell import announce
from lanes.engine.scheduler import DELIVERED
from lanes.forge.addresses import reference_in
from lanes.forge.importing import tickets_by_issue
from lanes.forge.interface import ForgeError, Reference
from lanes.forge.links import connect
from lanes.gate.authority import merges_of
from lanes.models import ForgeLink, State, Ticket
from ledger.actors import SENTINEL

LOOK_AGAIN_SECONDS = 60.0
CLOSED = "it is closed"


def look_at_blockers(link: ForgeLink, waiting: list[Ticket], cancel: Event) -> float:
    imported, forge, problems = tickets_by_issue(link), cache(lambda: connect(link)), []

    @cache
    def why_ready(reference: Reference) -> str:
        ticket = reference.repository == link.repository and imported.get(reference.number)
        if ticket and ticket.state in DELIVERED:
            return f"its ticket {ticket} is {ticket.state}"
        # It has been reopened, and its issue was closed for the merge that did not hold.
        if ticket and merges_of(link.project).filter(ticket=ticket).exists():
            return ""
        issue = forge().issue(reference)
        if issue.is_pull:
            return "it is merged" if issue.is_merged else ""
        return "" if issue.is_open else CLOSED

    rest = LOOK_AGAIN_SECONDS
    for ticket, name, reference in [w for each in waiting for w in waits_of(link, each)]:
        if cancel.is_set():
            return 0
        try:
            if reference and (why := why_ready(reference)):
                clear_blocker(ticket, name, why)
        except ForgeError as error:
            problems.append(f"Could not look at {name}. {error}")
            if not error.is_missing:
                rest = max(rest, error.retry_in)
                break
    problem = problems[-1] if problems else ""
    if ForgeLink.objects.filter(pk=link.pk).exclude(problem=problem).update(problem=problem):
        announce()
    return rest


def waits_of(link: ForgeLink, ticket: Ticket) -> Iterator[tuple[Ticket, str, Reference | None]]:
    """An imported ticket stands for its issue, which may be closed by other work."""
    for name in ticket.outside_blockers:
        yield ticket, name, reference_in(link, name)
    imported = ticket.blockers.filter(issue__repository_url__iexact=link.url)
    for blocker in imported.exclude(state__in=DELIVERED).select_related("issue"):
        yield ticket, str(blocker), Reference(link.repository, blocker.issue.number)


@transaction.atomic
def clear_blocker(ticket: Ticket, name: str, why: str) -> None:
    ticket.refresh_from_db()
    blocker = {str(each): each for each in ticket.blockers.exclude(state__in=DELIVERED)}.get(name)
    if name in ticket.outside_blockers:
        ticket.outside_blockers.remove(name)
        ticket.save()
    elif blocker is None:
        return
    else:
        why = f"its issue {blocker.issue} is {'closed' if why == CLOSED else 'done'}"
        if blocker.state == State.REJECTED:
            tell_of_rejected(ticket, f"{name} was rejected, but {why} now.")
            return
        ticket.blockers.remove(blocker)
    ticket.record(SENTINEL, "ticket", f"{ticket} no longer waits for {name}: {why}")


def tell_of_rejected(ticket: Ticket, news: str) -> None:
    """The issue may have been closed as not wanted, so the decision stays the person's."""
    if ticket.state == State.HALTED and not ticket.ending and news not in ticket.remark:
        ticket.remark += f" {news}"
        ticket.save()
        ticket.record(SENTINEL, "ticket", f"{ticket} waits for your decision. {news}")
