"""Where a graph's tickets go: each to the right of all that it waits for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

WIDTH, HEIGHT, GAP_ACROSS, GAP_DOWN = 216, 78, 56, 16
SWEEPS = 3

# The blocker, and the ticket that waits for it.
Link = tuple[int, int]


class Stop(NamedTuple):
    """A ticket, or the place where a link to `passing_to` crosses a column."""

    column: int
    ticket: int
    passing_to: int = 0

    @property
    def height(self) -> int:
        return 0 if self.passing_to else HEIGHT

    @property
    def left(self) -> int:
        return 1 + self.column * (WIDTH + GAP_ACROSS)


def groups_of(links: Sequence[Link]) -> list[list[Link]]:
    """The links that hang together, the oldest ticket's first."""
    groups: list[tuple[set[int], list[Link]]] = []
    for link in links:
        tickets, joined = set(link), [link]
        for group in [group for group in groups if group[0] & tickets]:
            groups.remove(group)
            tickets, joined = tickets | group[0], joined + group[1]
        groups.append((tickets, joined))
    return [sorted(joined) for _, joined in sorted(groups, key=lambda group: min(group[0]))]


def columns_of(links: Sequence[Link]) -> dict[int, int]:
    blockers, waiters = defaultdict(list), defaultdict(list)
    for blocker, waiter in links:
        blockers[waiter].append(blocker)
        waiters[blocker].append(waiter)
    columns: dict[int, int] = {}
    for ticket in TopologicalSorter(blockers).static_order():
        columns[ticket] = max((columns[blocker] + 1 for blocker in blockers[ticket]), default=0)
    for ticket in (ticket for ticket in columns if not blockers[ticket]):
        columns[ticket] = min(columns[waiter] for waiter in waiters[ticket]) - 1
    return columns


class Layout:
    def __init__(self, links: Sequence[Link]) -> None:
        columns = columns_of(links)
        self.tickets = sorted(Stop(column, ticket) for ticket, column in columns.items())
        self.routes = {
            (blocker, waiter): [
                Stop(columns[blocker], blocker),
                *(Stop(n, blocker, waiter) for n in range(columns[blocker] + 1, columns[waiter])),
                Stop(columns[waiter], waiter),
            ]
            for blocker, waiter in links
        }
        self.middles = self.arranged()
        self.width = self.tickets[-1].left + WIDTH + 1
        self.height = max(y + stop.height // 2 for stop, y in self.middles.items()) + 2

    def arranged(self) -> dict[Stop, int]:
        """Column by column, forth and back, each stop moves level with those that it joins."""
        before, after = defaultdict(list), defaultdict(list)
        for route in self.routes.values():
            for one, following in pairwise(route):
                before[following].append(one)
                after[one].append(following)
        middles = dict.fromkeys(sorted({*before, *after}), 0.0)
        columns = defaultdict(list)
        for stop in middles:
            columns[stop.column].append(stop)
        forth, back = (before, list(columns.values())), (after, list(columns.values())[::-1])
        for joined, order in [forth, back] * SWEEPS + [forth]:
            for column in order:
                wanted = [(fmean(middles[s] for s in joined[one] or [one]), one) for one in column]
                middles |= spread(sorted(wanted))
        top = min(y - stop.height / 2 for stop, y in middles.items())
        return {stop: round(y - top) + 1 for stop, y in middles.items()}

    def top(self, stop: Stop) -> int:
        return self.middles[stop] - HEIGHT // 2

    def path(self, link: Link) -> str:
        route = self.routes[link]
        drawn = f"M{route[0].left + WIDTH} {self.middles[route[0]]}"
        for start, end in pairwise(route):
            bend, y = end.left - GAP_ACROSS // 2 - 3, self.middles[end]
            drawn += f"C{bend} {self.middles[start]} {bend} {y} {end.left - 6} {y}"
            drawn += f"H{end.left + WIDTH}" if end.passing_to else ""
        return drawn

    def arrowhead(self, link: Link) -> str:
        end = self.routes[link][-1]
        return f"M{end.left} {self.middles[end]}l-7 -4v8z"


def spread(wanted: Sequence[tuple[float, Stop]]) -> Iterator[tuple[Stop, float]]:
    """Those that would overlap are stacked, around the middle of where they wanted to be."""
    offsets, stacks = [0.0], list[list[float]]()
    for (_, upper), (_, lower) in pairwise(wanted):
        offsets.append(offsets[-1] + (upper.height + lower.height) / 2 + GAP_DOWN)
    for (y, _), offset in zip(wanted, offsets, strict=True):
        stacks.append([y - offset])
        while len(stacks) > 1 and fmean(stacks[-2]) > fmean(stacks[-1]):
            stacks[-2:] = [stacks[-2] + stacks[-1]]
    shifts = [shift for stack in stacks for shift in [fmean(stack)] * len(stack)]
    for (_, stop), offset, shift in zip(wanted, offsets, shifts, strict=True):
        yield stop, offset + shift
