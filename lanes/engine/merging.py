"""Each project's train: landing what is approved, and otherwise rehearsing what waits."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from threading import Event

from lanes.engine.forges import lands_by_pull_request
from lanes.engine.job import Job
from lanes.gate.approvals import waiting_approvals
from lanes.gate.authority import open_incident
from lanes.gate.merges import write_owed_note
from lanes.gate.rehearsal import next_rehearsal
from lanes.gate.train import advance
from lanes.models import Approval, Project, State, Ticket
from lanes.workspace.errors import WorkspaceError

# An approval this soon after the first starts the batch again. Later ones wait for the next.
GATHERING = timedelta(seconds=5)
NOTE_AGAIN_SECONDS = 5.0


def due() -> Iterator[Job]:
    for approval in Approval.objects.exclude(owed_note=""):
        yield Job(f"note-{approval.pk}", partial(note_again, approval))
    waiting = Ticket.objects.filter(state__in=(State.AT_GATE, State.MERGING))
    for project in Project.objects.filter(pk__in=waiting.values("project")):
        key = f"train-{project.pk}"
        approvals = list(waiting_approvals(project))
        if approvals and not lands_by_pull_request(project):
            # A rehearsal of these same lanes has the same aim, so it is left to finish.
            yield Job(key, partial(advance, project), first_batch(project, approvals))
            # Lanes that are held up must not keep the others from being rehearsed.
            key = f"rehearsal-{project.pk}"
        is_idle = all(approval.ticket.remark for approval in approvals)
        if is_idle and not open_incident(project) and (rehearsal := next_rehearsal(project)):
            yield Job(key, rehearsal.run, rehearsal.aim)


def note_again(approval: Approval, cancel: Event) -> float:
    try:
        write_owed_note(approval)
    except WorkspaceError, OSError:
        # The merge's entry in the ledger says what is wrong.
        return NOTE_AGAIN_SECONDS
    return 0


def first_batch(project: Project, approvals: Sequence[Approval]) -> list[int]:
    closes_at = approvals[0].given_at + GATHERING
    batch = approvals if project.batching else approvals[:1]
    return [approval.audit_id for approval in batch if approval.given_at <= closes_at]
