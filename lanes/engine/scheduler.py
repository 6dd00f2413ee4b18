"""Which queued tickets start now, and what each of the others waits for."""

from collections import Counter
from contextlib import suppress
from functools import cached_property

from django.db.models import Count, Exists, OuterRef, Prefetch

from lanes.actions.coding import begin_coding
from lanes.actions.locks import holders_of, named_files
from lanes.actions.tickets import halt_for_blocker
from lanes.engine.bell import announce
from lanes.engine.holds import Holds
from lanes.models import FileLock, Run, State, Ticket
from lanes.models.run import IN_ITS_TICKETS_COURSE
from lanes.models.ticket import WAITING_TO_RUN
from ledger.actors import Refusal

DELIVERED = (State.MERGED, State.FINISHED)


def start_what_is_ready() -> float | None:
    """Returns the seconds after which the clock may free a ticket."""
    queue, remarks = Queue(), []
    for ticket in waiting_tickets():
        # The person may act on a ticket between this look and the change.
        with suppress(Refusal):
            remark = queue.wait_or_start(ticket)
            if remark and remark != ticket.remark:
                remarks.append((ticket.pk, remark))
    for number, remark in remarks:
        Ticket.objects.filter(pk=number, state__in=WAITING_TO_RUN).update(remark=remark)
    if remarks:
        announce()
    return queue.holds.look_again_in


def waiting_tickets() -> list[Ticket]:
    """Lanes that have begun come first, since they hold files that others wait for."""
    undelivered = Ticket.objects.exclude(state__in=DELIVERED).only("state").order_by("id")
    runs = Run.objects.filter(ticket=OuterRef("pk"))
    return list(
        Ticket.objects.filter(state__in=WAITING_TO_RUN)
        .exclude(Exists(runs.filter(IN_ITS_TICKETS_COURSE, ended_at=None)))
        .alias(has_begun=Exists(runs))
        .order_by("-has_begun", "-priority", "id")
        .prefetch_related("project", Prefetch("blockers", undelivered))
    )


class Queue:
    def __init__(self) -> None:
        self.holds = Holds()

    @cached_property
    def counts(self) -> Counter[tuple[int, str]]:
        counted = Ticket.objects.filter(state__in=(State.WORKING, State.AT_GATE))
        rows = counted.values_list("project", "state").annotate(Count("id"))
        return Counter({(project, state): number for project, state, number in rows})

    @cached_property
    def lock_holders(self) -> set[int]:
        held = FileLock.objects.filter(ticket__state__in=WAITING_TO_RUN)
        return set(held.values_list("ticket", flat=True).distinct())

    def wait_or_start(self, ticket: Ticket) -> str:
        """Nothing waits for another ticket while it holds a file, so there is no deadlock."""
        project, blockers = ticket.project, ticket.blockers.all()
        if blockers and ticket.pk in self.lock_holders:
            ticket.locks.all().delete()
        if rejected := [str(blocker) for blocker in blockers if blocker.state == State.REJECTED]:
            halt_for_blocker(ticket, rejected)
            return ""
        if names := [*map(str, blockers), *ticket.outside_blockers]:
            return f"Waits for {', '.join(names)}."
        if hold := self.holds.on(project, ticket.coder):
            return hold
        if self.counts[project.pk, State.WORKING] >= project.lane_slots:
            return f"Waits for one of the {project.lane_slots} lanes to come free."
        if not ticket.head and self.counts[project.pk, State.AT_GATE] >= project.gate_limit:
            return f"Waits for you: {project.gate_limit} or more tickets are at the gate."
        files = named_files(ticket)
        if ticket.pk not in self.lock_holders and (held := holders_of(ticket, files)):
            path, holder = next(iter(held.items()))
            return f"Waits for T-{holder}, which holds {path}."
        if hold := self.holds.take_turn(project, ticket.coder):
            return hold
        begin_coding(ticket, files)
        self.counts[project.pk, State.WORKING] += 1
        return ""
