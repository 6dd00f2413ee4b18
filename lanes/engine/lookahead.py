"""With workers, every tree that the train will want is tested at once, and not one by one.

Nothing is decided here. The train asks for the same jobs, and finds them done or under way.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from threading import Event

from lanes.audit.job import Merged
from lanes.engine.job import Job
from lanes.gate.approvals import waiting_approvals
from lanes.gate.authority import open_incident
from lanes.gate.cars import Car, couple
from lanes.gate.rehearsal import rehearsals
from lanes.models import Audit, Project, State, Ticket
from lanes.workers.config import is_configured
from lanes.workers.placement import the_pool, uses_workers
from lanes.workspace.errors import WorkspaceError

AHEAD_REF = "refs/sentinel/ahead"
MOST_CARS = 32
# A change of aim ends the rest.
UNTIL_A_CHANGE = 24 * 3600.0
# The lanes that make up one tree, in the order in which they land.
Line = tuple[Audit, ...]


@dataclass
class Forecast:
    target: str = ""
    cars: Sequence[Car] = ()
    # The keys of the jobs that have ended.
    done: set[str] = field(default_factory=set)


# By the project's path. An old one stands until the next is made, so that no run is cut off for a
# change that leaves its tree as it was, such as the landing of the lane in front.
forecasts: dict[str, Forecast] = {}


def due() -> Iterator[Job]:
    if not is_configured():
        return
    waiting = Ticket.objects.filter(state__in=(State.AT_GATE, State.MERGING))
    projects = Project.objects.filter(pk__in=waiting.values("project"))
    for path in forecasts.keys() - {project.path for project in projects}:
        del forecasts[path]
    for project in projects:
        # The pages, and the train, say what is wrong.
        with suppress(WorkspaceError):
            if uses_workers(project) and not open_incident(project):
                forecast = forecasts.setdefault(project.path, Forecast())
                yield forecasting(project, forecast)
                yield from list(checks_in(project, forecast))[: seats_for(project)]


def seats_for(project: Project) -> int:
    """No more are started than can run, so that an audit waits behind one round at most."""
    workers = the_pool().last_roster.workers
    return sum(min(worker.slots, project.check_slots) for worker in workers)


def forecasting(project: Project, forecast: Forecast) -> Job:
    approved = tuple(approval.audit for approval in waiting_approvals(project))
    lines = list(islice(wanted_lines(project, approved), MOST_CARS))
    batch = len(approved) if project.batching else 0
    aim = [project.seen_target, batch, lines]
    return Job(f"forecast-{project.pk}", partial(foresee, project, forecast, lines, batch), aim)


def wanted_lines(project: Project, approved: Line) -> Iterator[Line]:
    """Each is an earlier one, or the bare target, with one more lane."""
    yield from (approved[: place + 1] for place in range(len(approved)))
    yield from (approved + rehearsal.line for rehearsal in rehearsals(project))


def foresee(
    project: Project, forecast: Forecast, lines: Sequence[Line], batch: int, cancel: Event
) -> float:
    with suppress(WorkspaceError):
        target, repository = project.target.newest(), project.repository
        tops: dict[Line, str] = {(): target}
        cars: list[Car] = []
        for line in lines:
            car = couple(project, tops[line[:-1]], line[-1])
            tops[line] = car.commit
            if not car.conflicts:
                cars.append(car)
        if cars:
            # It keeps them all from being pruned.
            tie = repository.make_commit(cars[0].tree, [car.commit for car in cars], "Trials")
            repository.git("update-ref", AHEAD_REF, tie, check=False)
        # A batch is tested whole, and its shorter runs are wanted only if that fails.
        cars[:batch] = reversed(cars[:batch])
        forecast.target, forecast.cars = target, cars
    return UNTIL_A_CHANGE


def checks_in(project: Project, forecast: Forecast) -> Iterator[Job]:
    gates = project.standard.gates.values()
    for car in forecast.cars:
        for command, is_suite in [(project.test_command, True), *((g, False) for g in gates)]:
            key = f"ahead-{project.pk} {car.tree} {is_suite} {command}"
            if key not in forecast.done:
                yield Job(key, partial(check, project, forecast, key, car, command, is_suite))


def check(
    project: Project,
    forecast: Forecast,
    key: str,
    car: Car,
    command: str,
    is_suite: bool,
    cancel: Event,
) -> None:
    with suppress(WorkspaceError):
        merged = Merged(forecast.target, project.test_command)
        replace(project.checker(cancel), merged=merged).run(car.commit, command, is_suite=is_suite)
    if not cancel.is_set():
        forecast.done.add(key)
