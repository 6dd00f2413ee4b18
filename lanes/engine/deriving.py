"""Deriving a quarantined merge's evidence again, with the checks as they now stand."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from lanes.audit.checks import run_checks
from lanes.audit.verdict import Check, Verdict
from lanes.engine.auditing import subject_of
from lanes.engine.job import Job
from lanes.formats.brief import BriefError
from lanes.gate.cars import check_tree, merged_name
from lanes.gate.derivations import note_checked, note_reviewed
from lanes.models import Approval, Quarantine
from lanes.review.paired import segment_check_again
from lanes.workspace.changes import touched_paths
from lanes.workspace.errors import WorkspaceError

MOST_AT_ONCE = 4


def due() -> Iterator[Job]:
    deriving = Quarantine.objects.filter(state=Quarantine.State.DERIVING)
    for mark in deriving.select_related("merge__ticket__project")[:MOST_AT_ONCE]:
        if mark.merge:
            project = mark.merge.ticket.project
            aim = (project.baselines_asked, project.gate_commands)
            yield Job(f"derive-{mark.pk}", partial(derive, mark, mark.merge), aim)
    reviewing = Quarantine.objects.filter(state=Quarantine.State.REVIEWING)
    for mark in reviewing.exclude(reviews__outcome="")[:MOST_AT_ONCE]:
        yield Job(f"derive-{mark.pk}", partial(conclude, mark), "reviewed")


def conclude(mark: Quarantine, cancel: Event) -> None:
    note_reviewed(mark)


def derive(mark: Quarantine, merge: Approval, cancel: Event) -> None:
    try:
        checks = checks_of(merge, cancel)
    except (WorkspaceError, BriefError) as error:
        checks = [Check("Audit", Verdict.UNKNOWN, f"It could not be finished. {error}")]
    if not cancel.is_set():
        note_checked(mark, checks)


def checks_of(merge: Approval, cancel: Event) -> list[Check]:
    """The lane against the target of its day, and then the tree that the target moved to."""
    audit, project = merge.audit, merge.ticket.project
    subject = subject_of(audit, audit.target, cancel, fresh=True)
    own = [check for check in run_checks(subject) if check.name != merged_name(project)]
    own += segment_check_again(audit, touched_paths(subject.changes))
    tested, onto = merge.landing["tested"], merge.landing["tested_on"]
    return own + check_tree(project, tested, onto, cancel, fresh=True)
