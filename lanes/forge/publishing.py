"""Pushing an approved commit, and showing it in the ticket's one pull request."""

from secrets import token_hex

from django.db import transaction
from django.utils import timezone

from lanes.actions.audits import MAX_RETURNS, begin_audit, expect_current
from lanes.audit.verdict import count
from lanes.forge.desk import Desk, NotYetError, back_to_the_gate
from lanes.forge.offers import take_back_offer
from lanes.forge.wording import body_of, title_of
from lanes.gate.authority import why_frozen
from lanes.gate.cars import Car
from lanes.gate.train import left_as_moved, make_up
from lanes.models import Approval, PullRequest, State
from ledger.actors import SENTINEL

WAITING_STATUS = "Approved. The tree that would land is tested once the other checks pass."


def publish(desk: Desk, approval: Approval) -> None:
    ticket, commit = approval.ticket, approval.audit.commit
    pulls = ticket.pull_requests.filter(state=PullRequest.State.OPEN)
    refuse_unless_free(desk, approval)
    if pulls.filter(approval=approval).exists() or left_as_moved(ticket):
        return
    onto, car = trial_merge(desk, approval)
    if car is None:
        return
    pull = pulls.first() or PullRequest(ticket=ticket, branch=f"sentinel/{ticket}-{token_hex(3)}")
    if desk.project.repository.contains(onto, commit):
        raise NotYetError(
            f"{desk.link} has merged this commit already. Reject the ticket to end it."
        )
    pull.save()
    if not push(desk, pull, approval):
        return
    desk.set_status(pull, commit, False, WAITING_STATUS)
    title, body = title_of(approval), body_of(approval)
    if pull.number:
        desk.forge.edit_pull(pull.number, title=title, body=body)
    else:
        # `tend` has just looked for one that an earlier try opened.
        opened = desk.forge.open_pull(pull.branch, desk.project.target_branch, title, body)
        pull.change(number=opened.number, url=opened.url)
    note_published(pull, approval)


def refuse_unless_free(desk: Desk, approval: Approval) -> None:
    expect_current(approval.audit, State.MERGING)
    if frozen := why_frozen(desk.project):
        raise NotYetError(frozen)


def trial_merge(desk: Desk, approval: Approval) -> tuple[str, Car | None]:
    """On the target as the forge has it. With no car, the lane has left the train."""
    project, onto = desk.project, desk.remote.fetch_target()
    tip, branch = project.target.tip(), project.target_branch
    if ahead := int(project.repository.git("rev-list", "--count", f"{onto}..{tip}").text):
        raise NotYetError(
            f"Your {branch} has {count(ahead, 'commit')} that {desk.link} lacks, which nobody "
            f"approved for this pull request. Push {branch} first, and it goes on by itself."
        )
    return onto, next(iter(make_up(project, [approval], tip, onto)), None)


def push(desk: Desk, pull: PullRequest, approval: Approval) -> bool:
    """Whether the branch is now at the approved commit. Nobody else's work is overwritten."""
    repository, commit = desk.project.repository, approval.audit.commit
    take_back_offer(desk, pull)
    tip = desk.remote.tip(pull.branch)
    if tip == commit:
        return True
    if tip and not repository.contains(commit, tip) and not may_replace(desk, approval, tip):
        take_their_commits(desk, pull, approval)
        return False
    refuse_unless_free(desk, approval)
    desk.remote.push(pull.branch, tip, commit)
    return True


def their_ref(approval: Approval) -> str:
    return f"refs/sentinel/{approval.ticket}/pull"


def may_replace(desk: Desk, approval: Approval, tip: str) -> bool:
    """An earlier approved commit, unless what somebody else pushed would be lost with it."""
    repository = desk.project.repository
    if not approval.ticket.approvals.filter(audit__commit=tip).exists():
        return False
    theirs = repository.resolve(their_ref(approval))
    if theirs is None or not repository.contains(tip, theirs):
        return True
    return repository.contains(approval.audit.commit, theirs)


def take_their_commits(desk: Desk, pull: PullRequest, approval: Approval) -> None:
    """A new head needs a new audit, and a new approval."""
    ticket, repository = approval.ticket, desk.project.repository
    theirs = desk.remote.fetch(pull.branch, their_ref(approval))
    repository.keep(str(ticket), theirs)
    moved = f"Somebody pushed {theirs[:7]} to {pull}"
    was_shown = pull.approval and pull.approval.audit.commit == approval.audit.commit
    if not was_shown and not repository.contains(theirs, approval.audit.commit):
        back_to_the_gate(
            pull,
            f"{moved} while the lane went another way. Merge that commit into {ticket.branch}, "
            "or close the pull request so that the next approval opens a new one.",
        )
        return
    with transaction.atomic():
        ticket = expect_current(approval.audit, State.MERGING)
        ticket.returns = MAX_RETURNS
        pull.change(remark=f"{moved}, so it needs your approval again.")
        ticket.record(SENTINEL, "outside", moved, commit=theirs)
        begin_audit(SENTINEL, ticket, theirs, None)


@transaction.atomic
def note_published(pull: PullRequest, approval: Approval) -> None:
    ticket, commit = approval.ticket, approval.audit.commit
    ticket.refresh_from_db()
    summary = f"{'Updated' if pull.approval else 'Opened'} {pull} for {ticket} at {commit[:7]}"
    pull.change(approval=approval, remark="", checks=[], checks_since=timezone.now())
    ticket.record(SENTINEL, "pull", summary, pull.url, commit, branch=pull.branch)
