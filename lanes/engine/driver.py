"""Seeing one run through: launch it, watch it, and act on how it ended."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from django.db import DatabaseError

from lanes.engine.duties import DUTIES
from lanes.engine.job import Job
from lanes.engine.launch import launch
from lanes.engine.outcome import Outcome, read_outcome
from lanes.engine.watch import Watch
from lanes.models import Ending, Run
from lanes.workspace.error_log import report_unexpected_error
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.untrusted import remove_tree
from ledger.actors import Refusal


def due() -> Iterator[Job]:
    for run in Run.objects.filter(ended_at=None).only("role", "ticket"):
        # Named after its folder, which a teardown must not touch meanwhile.
        yield Job(run.root.name, partial(drive, run.pk), aim=run.pk)


def drive(number: int, cancel: Event) -> None:
    run = Run.objects.select_related("project", "ticket").get(pk=number)
    if run.ended_at:
        return
    outcome = None if run.files.folder.exists() else start(run)
    if outcome is None:
        progress = Watch(run).until_the_end(cancel)
        if progress is None:
            return
        ended = run.files.wait()
        run.refresh_from_db()
        outcome = read_outcome(run, ended, progress)
    remove_tree(run.briefing)
    DUTIES[run.role].finish(run, outcome)


def start(run: Run) -> Outcome | None:
    """An outcome only if it never started."""
    if run.ordered_ending:
        return Outcome(Ending(run.ordered_ending), run.reason)
    try:
        launch(run, DUTIES[run.role].assign(run))
    except DatabaseError, Refusal:
        raise
    except (WorkspaceError, OSError) as error:
        return Outcome(Ending.SETUP_FAILED, str(error))
    except Exception as error:
        reason = report_unexpected_error(error, f"{run} could not be launched.")
        return Outcome(Ending.INTERNAL_ERROR, reason)
    return None
