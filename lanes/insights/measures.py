"""Lane time, gate time, rework and the queue. Medians, so that a night away distorts nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from math import fsum
from operator import mul
from statistics import median
from typing import NamedTuple

from lanes.insights.spans import Span
from lanes.models import State
from ledger.actors import SENTINEL

MACHINE = (State.AUDITING, State.REVIEWING, State.MERGING)
AGAIN, OVER = (State.QUEUED, State.WORKING), (State.MERGED, State.REJECTED, State.FINISHED)
# The coder goes back to work on these too, but on the next part of a paired ticket.
PROGRESS = ("contract", "segment")


class Measures(NamedTuple):
    """Minutes for one submission, which is one pass of a lane's work through the gate."""

    lane: float
    machine: float
    person: float
    rework: float
    submissions: int

    @property
    def gate(self) -> float:
        return self.machine + self.person


def measure(spans: Sequence[Span]) -> Measures | None:
    """None until the person has decided on some lane's work."""
    lane: Counter[tuple[int, int]] = Counter()
    machine: Counter[tuple[int, int]] = Counter()
    submitted: Counter[int] = Counter()
    for span in spans:
        if span.state == State.WORKING:
            lane[span.ticket, submitted[span.ticket] + 1] += round(span.seconds * 1000)
            submitted[span.ticket] += span.after == State.AUDITING
        elif span.state in MACHINE and span.after and submitted[span.ticket]:
            machine[span.ticket, submitted[span.ticket]] += round(span.seconds * 1000)
    decisions = list(attention([span for span in spans if submitted[span.ticket]]))
    if not machine or not decisions:
        return None
    return Measures(
        lane=median(lane[submission] for submission in machine) / 60_000,
        machine=median(machine.values()) / 60_000,
        person=median(decisions) / 60,
        rework=rework(spans),
        submissions=len(machine),
    )


def rework(spans: Sequence[Span]) -> float:
    """The further submissions that a ticket or segment needs, on average (by Kaplan-Meier).

    Easy tickets close first, so closed ones alone would flatter a busy fleet. Here each submission
    counts from the moment that it is judged, and one that still waits counts neither way.
    """
    submitted: Counter[int] = Counter()
    part: Counter[int] = Counter()
    came_back: dict[tuple[tuple[int, int], int], bool] = {}
    for span in spans:
        is_progress = span.state in AGAIN and span.cause in PROGRESS
        if (nth := submitted[span.ticket]) and span.state in (*AGAIN, *OVER):
            came_back[(span.ticket, part[span.ticket]), nth] = (
                span.state in AGAIN and not is_progress
            )
        if is_progress:
            submitted[span.ticket], part[span.ticket] = 0, part[span.ticket] + 1
        submitted[span.ticket] += span.state == State.WORKING and span.after == State.AUDITING
    judged = Counter(nth for _, nth in came_back)
    returned = Counter(nth for (_, nth), is_back in came_back.items() if is_back)
    shares = [returned[nth] / judged[nth] for nth in sorted(judged)]
    return fsum(accumulate(shares, mul))


def attention(spans: Sequence[Span]) -> Iterator[float]:
    """The person judges one lane at a time, so the wait behind another lane does not count."""
    decided = (State.MERGING, State.QUEUED, State.REJECTED)
    free_since = 0.0
    for span in sorted(spans, key=lambda span: span.end):
        if span.state == State.AT_GATE and span.after in decided and span.ended_by != SENTINEL.name:
            yield span.end - max(span.start, free_since)
            free_since = span.end


def queue_lengths(spans: Sequence[Span]) -> list[tuple[float, int]]:
    """Each moment at which the number of tickets at the gate changed, and that number."""
    waits = [span for span in spans if span.state == State.AT_GATE]
    steps = sorted([(s.start, 1) for s in waits] + [(s.end, -1) for s in waits if s.after])
    return list(zip((at for at, _ in steps), accumulate(step for _, step in steps), strict=True))


def mean_queue(lengths: Sequence[tuple[float, int]], now: float) -> float:
    if not lengths or now <= lengths[0][0]:
        return 0
    area = sum(
        length * (end - start) for (start, length), (end, _) in pairwise([*lengths, (now, 0)])
    )
    return area / (now - lengths[0][0])
