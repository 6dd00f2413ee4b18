"""The workers as this server sees them, and whose turn it is on each."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from threading import Condition, Lock

from lanes.workers.broker import Broker, Card, Roster
from lanes.workers.config import Config
from lanes.workers.flights import Flights

FRESH_SECONDS, GLANCE_SECONDS = 0.5, 0.25


@dataclass(eq=False)
class Claim:
    project: str
    # How many of this project's runs one machine may have at once.
    at_once: int
    worker: Card | None = None


class Pool:
    def __init__(self, broker: Broker) -> None:
        self.broker, self.flights = broker, Flights()
        # In order of arrival.
        self.claims: list[Claim] = []
        self.changed, self.asking = Condition(), Lock()
        self.last_roster, self.asked_at = Roster(), -FRESH_SECONDS

    def roster(self) -> Roster:
        with self.asking:
            if time.monotonic() - self.asked_at >= FRESH_SECONDS:
                self.last_roster, self.asked_at = self.broker.roster(), time.monotonic()
            return self.last_roster

    def doubt_roster(self) -> None:
        self.asked_at = -FRESH_SECONDS

    @property
    def waiting(self) -> int:
        return sum(claim.worker is None for claim in list(self.claims))

    @contextmanager
    def seat(
        self, project: str, at_once: int, is_wanted: Callable[[], bool]
    ) -> Iterator[Card | None]:
        """Waits for a worker with room, for as long as one is wanted."""
        claim = Claim(project, at_once)
        with self.changed:
            self.claims.append(claim)
        try:
            while (wanted := is_wanted()) and not claim.worker:
                workers = self.roster().workers
                with self.changed:
                    self.seat_all(workers)
                    if not claim.worker:
                        self.changed.wait(GLANCE_SECONDS)
            yield claim.worker if wanted else None
        finally:
            with self.changed:
                self.claims.remove(claim)
                self.changed.notify_all()

    def seat_all(self, workers: tuple[Card, ...]) -> None:
        for claim in self.claims:
            if not claim.worker and (free := [w for w in workers if self.has_room(w, claim)]):
                claim.worker = min(free, key=self.busyness)
                self.changed.notify_all()

    def seated_at(self, worker: Card) -> list[str]:
        return [c.project for c in self.claims if c.worker and c.worker.id == worker.id]

    def has_room(self, worker: Card, claim: Claim) -> bool:
        projects = self.seated_at(worker)
        return len(projects) < worker.slots and projects.count(claim.project) < claim.at_once

    def busyness(self, worker: Card) -> tuple[float, int]:
        """Its own count is a second old, but includes the jobs of other servers."""
        return len(self.seated_at(worker)) / worker.slots, len(worker.jobs)


@cache
def pool_for(config: Config) -> Pool:
    return Pool(Broker(config))
