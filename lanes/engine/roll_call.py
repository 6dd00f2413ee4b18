"""Keeping the pages' picture of the workers fresh. The broker rings no bell."""

from collections.abc import Iterator
from threading import Event

from lanes.engine import bell
from lanes.engine.job import Job
from lanes.workers.config import KEY, is_configured
from lanes.workers.placement import note, the_pool
from lanes.workspace.errors import WorkspaceError

EVERY_SECONDS = 1.0
# Whoever can write to the broker must not be able to fill the ledger.
MOST_RECORDED = 20


def due() -> Iterator[Job]:
    if is_configured():
        yield Job("roll-call", call_the_roll)


def call_the_roll(cancel: Event) -> None:
    try:
        pool = the_pool()
    except WorkspaceError:
        # The pages say what is wrong, and only a restart can change it.
        cancel.wait()
        return
    recorded: set[str] = set()
    standing: object = None
    detail: object = None
    while not cancel.is_set():
        roster = pool.roster()
        if (new := set(roster.strangers) - recorded) and len(recorded) < MOST_RECORDED:
            recorded |= new
            note("refused", f"Refused a worker whose {KEY} is not this server's")
        is_stuck = bool(pool.waiting and not roster.workers)
        if standing != (standing := (is_stuck, [w.id for w in roster.workers], roster.trouble)):
            bell.announce()
        if detail != (detail := (roster, pool.waiting)):
            bell.announce(bell.PROGRESS)
        cancel.wait(EVERY_SECONDS)
