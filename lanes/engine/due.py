"""Every kind of job. Each source reads the database and yields what is due."""

from collections.abc import Callable, Iterator

from lanes.engine import (
    auditing,
    chores,
    deriving,
    dev_server,
    driver,
    forges,
    granting,
    lookahead,
    lookout,
    merging,
    planner,
    releasing,
    reviewing,
    roll_call,
    teardown,
    webhook,
)
from lanes.engine.job import Job

# Of two jobs with one key, the later is taken.
SOURCES: tuple[Callable[[], Iterator[Job]], ...] = (
    teardown.due,
    driver.due,
    auditing.due,
    reviewing.due,
    planner.due,
    merging.due,
    forges.due,
    lookahead.due,
    roll_call.due,
    granting.due,
    releasing.due,
    deriving.due,
    webhook.due,
    lookout.due,
    dev_server.due,
    chores.due,
)


def due_jobs() -> Iterator[Job]:
    for source in SOURCES:
        yield from source()
