"""Running the checks of each ticket that is being audited, and each project's baseline."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from threading import Event

from django.conf import settings

from lanes.actions.audits import add_check, finish_audit
from lanes.actions.projects import note_baseline
from lanes.audit.checks import run_checks
from lanes.audit.job import Merged
from lanes.audit.runs import CheckRun
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, Verdict
from lanes.engine.job import Job
from lanes.formats.brief import BriefError
from lanes.models import Audit, Project, State, Ticket
from lanes.review.linting import standard_for
from lanes.workspace.changes import touched_paths
from lanes.workspace.error_log import report_unexpected_error
from lanes.workspace.errors import WorkspaceError
from ledger.actors import Refusal

# More would only queue for the projects' check slots.
MOST_AT_ONCE = 32


def due() -> Iterator[Job]:
    for project in Project.objects.filter(baseline={}):
        yield Job(f"baseline-{project.pk}", partial(run_baseline, project), project.baselines_asked)
    auditing = Ticket.objects.filter(state=State.AUDITING).order_by("audit")
    for ticket, audit in auditing.values_list("pk", "audit")[:MOST_AT_ONCE]:
        yield Job(f"audit-{ticket}", partial(run_audit, audit), aim=audit)


def run_baseline(project: Project, cancel: Event) -> None:
    try:
        project.target.fetch()
        commit, command = project.target.newest(), project.test_command
        checker = replace(project.checker(cancel), merged=Merged(commit, command))
        run = checker.run(commit, command, fresh=project.baselines_asked > 0)
    except Exception as error:
        problem = explain_error(error, f"The baseline of {project} failed.")
        commit, run = "", CheckRun("", "", project.test_command, problem=problem)
    if not cancel.is_set():
        note_baseline(project, commit, run)


def run_audit(number: int, cancel: Event) -> None:
    audit = Audit.objects.select_related("ticket__project", "report").get(pk=number)
    if audit.verdict:
        return
    audit.checks = []
    claimed_success, paths = None, []
    try:
        target = audit.ticket.project.target.newest()
        audit.ticket.project.repository.keep(str(audit.ticket), target)
        subject = subject_of(audit, target, cancel, fresh=audit.fresh)
        audit.commit, audit.target, audit.base = subject.commit, subject.target, subject.base
        claimed_success, paths = subject.claimed_success, touched_paths(subject.changes)
        for check in run_checks(subject):
            if cancel.is_set():
                return
            add_check(audit, check)
    except Refusal:
        raise
    except Exception as error:
        cause = explain_error(error, f"The audit of {audit.ticket} failed.")
        add_check(audit, Check("Audit", Verdict.UNKNOWN, f"It could not be finished. {cause}"))
    finish_audit(audit, claimed_success, paths)
    render_diff(audit)


def explain_error(error: Exception, context: str) -> str:
    """Return the message for the user. An unexpected `error` is logged with `context`."""
    if isinstance(error, WorkspaceError | BriefError):
        return str(error)
    return report_unexpected_error(error, context)


def subject_of(audit: Audit, target: str, cancel: Event, *, fresh: bool) -> Subject:
    ticket, project, report = audit.ticket, audit.ticket.project, audit.report
    return Subject(
        project.checker(cancel),
        standard_for(ticket, target, audit.head),
        project.target_branch,
        target,
        audit.head,
        ticket.brief,
        report.claims if report else None,
        report.problem if report else "",
        fresh,
    )


def render_diff(audit: Audit) -> None:
    """Now, so that the gate page opens at once."""
    from lanes.diffs import warm

    if audit.base:
        cache = settings.SENTINEL_HOME.state / "diffs"
        warm(audit.ticket.project.repository, audit.base, audit.commit, cache)
