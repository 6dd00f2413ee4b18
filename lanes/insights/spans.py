"""Each ticket's course, as stretches of time in one state."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from lanes.models import Project, State
from ledger.models import Entry

MOST_TICKETS = 300


class Mark(NamedTuple):
    """A ledger entry, with the state that its ticket was then in."""

    state: str
    at: float
    author: str = ""
    kind: str = ""


class Span(NamedTuple):
    ticket: int
    state: str
    start: float
    end: float
    # The state that it led to. Empty while it lasts.
    after: str
    # The author of the entry that ended it.
    ended_by: str
    # The kind of the entry that began it.
    cause: str

    @property
    def seconds(self) -> float:
        return self.end - self.start


def spans_since(project: Project, since: datetime, now: datetime) -> list[Span]:
    recent = project.tickets.filter(changed_at__gte=since).exclude(state=State.DRAFT)
    numbers = list(recent.order_by("-changed_at").values_list("pk", flat=True)[:MOST_TICKETS])
    entries = Entry.objects.filter(ticket_id__in=numbers).exclude(kind__in=("check", "progress"))
    columns = ("ticket_id", "data__state", "at", "author", "kind")
    rows = entries.order_by("ticket_id", "id").values_list(*columns)
    spans: list[Span] = []
    for ticket, own in groupby(rows, key=lambda row: row[0] or 0):
        marks = (Mark(state, at.timestamp(), by, kind) for _, state, at, by, kind in own)
        spans += stretches(ticket, (m for m in marks if m.state in State.values), now.timestamp())
    return spans


def stretches(ticket: int, marks: Iterable[Mark], now: float) -> Iterator[Span]:
    changes = [next(same) for _, same in groupby(marks, key=lambda mark: mark.state)]
    for first, last in pairwise([*changes, Mark("", now)]):
        yield Span(ticket, first.state, first.at, last.at, last.state, last.author, first.kind)
