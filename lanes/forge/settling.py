"""Recording a merge that the forge has made. Git decides what landed, not the forge's word."""

from django.db import transaction

from lanes.actions.runs import stop_runs
from lanes.forge.desk import Desk, NotYetError
from lanes.forge.interface import Pull
from lanes.gate import incidents
from lanes.gate.approvals import void_approval, waiting_approvals
from lanes.gate.authority import open_incident
from lanes.gate.cars import check_tree, objections
from lanes.gate.merges import finish_merge
from lanes.gate.rehearsal import was_accepted
from lanes.models import Approval, Incident, PullRequest, State
from lanes.workspace.landing import move_branch
from ledger.actors import SENTINEL


def settle(desk: Desk, pull: PullRequest, shown: Pull) -> None:
    project, commit = desk.project, shown.merge_commit
    waiting = waiting_approvals(project).filter(ticket=pull.ticket_id)
    if not project.repository.contains(desk.remote.fetch_target(), commit):
        raise NotYetError(f"{desk.link} has merged {pull}, but {shown.base} lacks {commit[:7]}.")
    if approval := waiting.filter(audit__commit=shown.head).first():
        pull.change(approval=approval)
        if approval.landing.get("commit") != commit:
            note_real_landing(desk, pull, approval, shown)
        catch_up(desk, pull, commit)
        finish_merge(project, approval)
    elif not pull.ticket.approvals.filter(landing__commit=commit).exists():
        note_unapproved(desk, pull, shown)
    pull.change(state=PullRequest.State.MERGED)


def note_real_landing(desk: Desk, pull: PullRequest, approval: Approval, shown: Pull) -> None:
    """A forge's own merge takes the target as it finds it, so the tree is checked now."""
    project, commit, landing = desk.project, shown.merge_commit, approval.landing
    repository = project.repository
    before, trial = repository.commit_of(f"{commit}^"), landing.get("tested")
    is_as_tested = bool(trial and repository.resolve(trial)) and (
        repository.tree_of(trial) == repository.tree_of(commit)
    )
    surprise, found = "", []
    if not is_as_tested:
        checks = check_tree(project, commit, before, desk.cancel)
        if desk.cancel.is_set():
            raise NotYetError(
                f"{desk.link} has merged {pull}. The tree that landed is tested next."
            )
        surprise = (
            f"{project.target_branch} moved just as {pull} was merged"
            if landing
            else f"{shown.merged_by or 'Somebody'} merged {pull} on {desk.link} before Sentinel did"
        )
        found = (
            [] if was_accepted(approval.audit, before, objections(checks)) else objections(checks)
        )
        landing = {
            "when": "after landing",
            "evidence": [f"{check.name}: {check.measured}" for check in checks],
            "checks": [check.name for check in checks],
            "runs": [run for check in checks for run in check.runs],
        }
    landing |= {"before": before, "commit": commit, "tested": commit, "tested_on": before}
    with transaction.atomic():
        approval.ticket.expect(State.MERGING)
        waiting_approvals(project).filter(pk=approval.pk).update(landing=landing)
        approval.landing = landing
        if surprise:
            verdict = f"is not green: {found[0].measured}" if found else "is green"
            pull.change(remark=f"{surprise}. The tree that landed, tested afterwards, {verdict}.")
            approval.ticket.record(SENTINEL, "outside", pull.remark, pull.url, commit)
        if found and not open_incident(project):
            incident = Incident.objects.create(project=project, reason=pull.remark)
            incidents.note(SENTINEL, incident, f"Froze the gate of {project}", incident.reason)


def catch_up(desk: Desk, pull: PullRequest, commit: str) -> None:
    """A ticket is merged once the user's own target has the commit, as when it lands locally."""
    repository, branch = desk.project.repository, desk.project.target_branch
    tip = desk.project.target.tip()
    if repository.contains(tip, commit):
        return
    if not repository.contains(commit, tip):
        raise NotYetError(f"{desk.link} has merged {pull}. Bring it into your {branch}: git pull.")
    move_branch(repository, branch, tip, commit)


@transaction.atomic
def note_unapproved(desk: Desk, pull: PullRequest, shown: Pull) -> None:
    """The work is in, so the ticket ends. It is never counted as a merge of Sentinel's."""
    ticket, who = pull.ticket, shown.merged_by or "Somebody"
    ticket.refresh_from_db()
    why = f"{who} merged {pull} on {desk.link} at {shown.head[:7]}, which had no approval here."
    if ticket.is_open:
        waiting_approvals(desk.project).filter(ticket=ticket).update(landing={})
        void_approval(ticket)
        stop_runs(ticket, "Its pull request was merged.")
        ticket.locks.all().delete()
        ticket.move(State.FINISHED, why)
    pull.change(state=PullRequest.State.MERGED, remark="")
    ticket.record(SENTINEL, "outside", why, pull.url, shown.merge_commit)
