"""Equal jobs that are asked for at the same time are run once, for all who ask."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Event, Lock, Thread, Timer

from lanes.audit.runs import CheckRun

# The engine cancels a rehearsal and then asks for the same tree to land it. The run outlasts that.
GRACE_SECONDS = 5.0
GLANCE_SECONDS = 0.1


@dataclass
class Flight:
    result: Future[CheckRun] = field(default_factory=Future)
    cancel: Event = field(default_factory=Event)
    askers: int = 0


class Flights:
    def __init__(self) -> None:
        self.under_way: dict[str, Flight] = {}
        self.lock = Lock()

    def share(self, key: str, work: Callable[[Event], CheckRun], cancel: Event) -> CheckRun | None:
        """None once `cancel` is set. Work that nobody has wanted for a while is cancelled."""
        with self.lock:
            if not (flight := self.under_way.get(key)):
                flight = self.under_way[key] = Flight()
                Thread(target=self.fly, args=(key, flight, work), daemon=True).start()
            flight.askers += 1
        while not cancel.is_set():
            if wait([flight.result], GLANCE_SECONDS).done:
                return flight.result.result()
        leaving = Timer(GRACE_SECONDS, self.leave, (key, flight))
        leaving.daemon = True
        leaving.start()
        return None

    def fly(self, key: str, flight: Flight, work: Callable[[Event], CheckRun]) -> None:
        try:
            try:
                run = work(flight.cancel)
            finally:
                with self.lock:
                    self.forget(key, flight)
        except Exception as error:
            flight.result.set_exception(error)
        else:
            flight.result.set_result(run)

    def leave(self, key: str, flight: Flight) -> None:
        with self.lock:
            flight.askers -= 1
            if not flight.askers:
                flight.cancel.set()
                self.forget(key, flight)

    def forget(self, key: str, flight: Flight) -> None:
        if self.under_way.get(key) is flight:
            del self.under_way[key]
