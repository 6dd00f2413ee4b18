"""Small jobs that belong to no one ticket."""

import math
from collections.abc import Iterator
from threading import Event

from django.conf import settings

from lanes.actions.steering import tell_of_new_rules
from lanes.audit.scratch import sweep_scratch_folders
from lanes.disk import note_use
from lanes.engine.job import Job
from lanes.engine.prompting import rules_of
from lanes.models import Run, Ticket
from lanes.models.project import LANE_ROLES
from lanes.models.ticket import BUSY
from ledger.models import Rule
from ledger.rules import stamp
from memory import indexer

# No machine falls asleep this soon, and short jobs are spared the import.
AWAKE_AFTER_SECONDS = 20


def due() -> Iterator[Job]:
    yield Job("sweep", sweep)
    if indexer.is_due():
        yield Job("memory", index_notes)
    if Ticket.objects.filter(state__in=BUSY).exists():
        yield Job("awake", keep_awake)
        yield Job("rules", announce_new_rules, aim=rules_edition())


def sweep(cancel: Event) -> float:
    sweep_scratch_folders(settings.SENTINEL_HOME)
    note_use()
    return 900


def index_notes(cancel: Event) -> None:
    indexer.keep_indexed(cancel)


def keep_awake(cancel: Event) -> None:
    if not cancel.wait(AWAKE_AFTER_SECONDS):
        from wakepy import keep

        with keep.running(on_fail="pass"):
            cancel.wait()


def rules_edition() -> object:
    return list(Rule.objects.values_list("pk", "version", "state"))


def announce_new_rules(cancel: Event) -> float:
    running = Run.objects.filter(ended_at=None, role__in=LANE_ROLES, has_outdated_rules=False)
    for run in running.select_related("ticket__project"):
        if run.ticket and run.files.folder.exists() and run.rules != stamp(rules_of(run.ticket)):
            tell_of_new_rules(run)
    return math.inf
