"""Coordinates for the charts. Time runs from 0 to WIDTH."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from lanes.insights.measures import MACHINE, queue_lengths
from lanes.insights.spans import Span
from lanes.insights.throughput import Throughput
from lanes.models import State

WIDTH, HEIGHT = 1000, 100
MOST_ROWS, MOST_LANES = 24, 16
PHASES = {State.WORKING: "lane", State.AT_GATE: "person"} | dict.fromkeys(MACHINE, "machine")
# A night would squeeze the days into slivers, so a longer pause is drawn as a short one.
LONGEST_PAUSE, FOLDED_SECONDS = 3600, 600


class Bar(NamedTuple):
    x: float
    width: float
    phase: str
    label: str
    seconds: float


@dataclass(frozen=True)
class Timeline:
    rows: list[tuple[int, list[Bar]]]
    queue: str
    longest_queue: int
    folds: list[Bar]
    start: datetime
    end: datetime


def timeline(spans: Sequence[Span]) -> Timeline | None:
    busy = [span for span in spans if span.state in PHASES]
    latest = sorted(busy, key=lambda span: -span.start)
    tickets = set(list(dict.fromkeys(span.ticket for span in latest))[:MOST_ROWS])
    if not (shown := [span for span in busy if span.ticket in tickets]):
        return None
    start, end = min(span.start for span in shown), max(span.end for span in shown)

    pauses = long_pauses(shown)

    def drawn(moment: float) -> float:
        passed = ((min(max(moment - a, 0), b - a), b - a) for a, b in pauses)
        return max(moment - start, 0) - sum(s * (1 - FOLDED_SECONDS / whole) for s, whole in passed)

    def x(moment: float) -> float:
        return round(WIDTH * drawn(moment) / max(drawn(end), 0.001), 1)

    def bar(span: Span) -> Bar:
        state, width = State(span.state), round(x(span.end) - x(span.start), 1)
        return Bar(x(span.start), max(width, 1), PHASES[state], state.label, span.seconds)

    rows = [(n, list(map(bar, own))) for n, own in groupby(shown, key=lambda span: span.ticket)]
    lengths = queue_lengths([span for span in spans if span.end >= start])
    longest = max((length for _, length in lengths), default=0)
    steps = "".join(f"H{x(at)}V{HEIGHT - HEIGHT * n / longest:.1f}" for at, n in lengths)
    moments = (datetime.fromtimestamp(moment, UTC) for moment in (start, end))
    folds = [Bar(x(a), round(x(b) - x(a), 1), "fold", "Pause", b - a) for a, b in pauses]
    return Timeline(rows, f"M0 {HEIGHT}{steps}H{WIDTH}V{HEIGHT}Z", longest, folds, *moments)


def long_pauses(spans: Sequence[Span]) -> list[tuple[float, float]]:
    """In which no agent worked and no ticket moved."""
    moments = sorted({moment for span in spans for moment in (span.start, span.end)})
    work = [span for span in spans if span.state == State.WORKING]
    return [
        (a, b)
        for a, b in pairwise(moments)
        if b - a > LONGEST_PAUSE and not any(span.start <= a < span.end for span in work)
    ]


class Column(NamedTuple):
    lanes: int
    # Percent of the tallest.
    stream: float
    batch: float


def speedup_columns(throughput: Throughput) -> list[Column]:
    cases = [replace(throughput, lanes=lanes) for lanes in range(1, MOST_LANES + 1)]
    scale = HEIGHT / cases[-1].stream_speedup
    return [
        Column(
            case.lanes, round(case.stream_speedup * scale, 1), round(case.batch_speedup * scale, 1)
        )
        for case in cases
    ]
