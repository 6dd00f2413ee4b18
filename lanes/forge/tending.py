"""Keeping a pull request and its ticket in step, whatever happens to either."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from lanes.forge.desk import Desk, NotYetError, back_to_the_gate
from lanes.forge.feedback import pass_on_reviews
from lanes.forge.interface import ForgeError, Pull
from lanes.forge.offers import seen_through, take_back_offer
from lanes.forge.settling import settle
from lanes.forge.wording import closing_comment
from lanes.gate.approvals import waiting_approvals
from lanes.gate.authority import why_frozen
from lanes.models import Approval, ImportedIssue, PullRequest, State
from ledger.actors import SENTINEL

# How long a forge is given to see that a push has merged a pull request.
NOTICING = timedelta(minutes=2)


def tend(desk: Desk, pull: PullRequest) -> None:
    if pull.state == PullRequest.State.OPEN:
        follow(desk, pull)
    if pull.state == PullRequest.State.MERGED:
        wrap_up(desk, pull)


def follow(desk: Desk, pull: PullRequest) -> None:
    forge, ticket = desk.forge, pull.ticket
    shown = look_up(desk, pull)
    shown = shown and seen_through(desk, pull, shown)
    if shown and not pull.number:
        pull.change(number=shown.number, url=shown.url)
    if shown and shown.merge_commit and shown.base == desk.project.target_branch:
        settle(desk, pull, shown)
        return
    waiting = waiting_approvals(desk.project).filter(ticket=ticket)
    if desk.link.lands_by_pull_request:
        waiting.update(landing={})
    ticket.refresh_from_db()
    if pull.number and not (shown and shown.is_open):
        note_closed(pull, why_closed(desk, pull, shown))
        return
    is_approved = waiting.filter(pk=pull.approval_id or 0).exists()
    if pull.status and (not is_approved or why_frozen(desk.project)):
        why = "Sentinel's gate is frozen." if is_approved else "Not approved."
        desk.set_status(pull, pull.status[0], False, why)
    if not is_approved and not why_frozen(desk.project):
        take_back_offer(desk, pull)
    if not ticket.is_open:
        if shown:
            forge.edit_pull(pull.number, state="closed")
        note_closed(pull, f"Sentinel closed {pull}, since {ticket} is {ticket.state}.")
    elif shown and ticket.state == State.AT_GATE:
        pass_on_reviews(desk, pull, forge.reviews(pull.number))


def look_up(desk: Desk, pull: PullRequest) -> Pull | None:
    """Gitea can delete one. A token that has lost its access fails at the search too."""
    try:
        if pull.number:
            return desk.forge.pull(pull.number)
    except ForgeError as error:
        if not error.is_missing:
            raise
    return desk.forge.find_pull(pull.branch)


def why_closed(desk: Desk, pull: PullRequest, shown: Pull | None) -> str:
    fate = f"{'closed' if shown else 'deleted'} {pull}"
    if shown and shown.merge_commit:
        fate = f"merged {pull} into {shown.base}"
    return f"Somebody {fate} on {desk.link}. Another approval opens a new one."


@transaction.atomic
def note_closed(pull: PullRequest, why: str) -> None:
    ticket = pull.ticket
    ticket.refresh_from_db()
    # An approval that came since was given for a new pull request.
    if ticket.approvals.filter(pk=pull.approval_id or 0, outcome=Approval.Outcome.WAITING).exists():
        back_to_the_gate(pull, why)
    pull.change(state=PullRequest.State.CLOSED, is_done=True, remark=why)
    ticket.record(SENTINEL, "pull", why, pull.url)


def wrap_up(desk: Desk, pull: PullRequest) -> None:
    ticket, approval = pull.ticket, Approval.objects.filter(pk=pull.approval_id or 0).first()
    ticket.refresh_from_db()
    issue = None
    if approval and approval.outcome == Approval.Outcome.USED:
        delete_branch(desk, pull, approval)
        if ticket.state == State.MERGED:
            issue = close_issue(desk, pull, approval)
    with transaction.atomic():
        pull.change(is_done=True)
        if issue:
            ticket.record(SENTINEL, "pull", f"Closed issue {issue} for {ticket}", issue.url)


def delete_branch(desk: Desk, pull: PullRequest, approval: Approval) -> None:
    """Not under an open pull request, which that would close as unmerged."""
    if pull.offered and (shown := look_up(desk, pull)) and shown.is_open:
        if approval.landed_at and timezone.now() < approval.landed_at + NOTICING:
            raise NotYetError(f"Waits for {desk.link} to show {pull} as merged.")
        note_left_open(desk, pull)
        return
    # The forge may have deleted it already, or may forbid that.
    with suppress(ForgeError):
        tip = desk.remote.tip(pull.branch) if pull.offered else ""
        desk.remote.push(pull.branch, tip if tip in pull.offered else approval.audit.commit, "")


@transaction.atomic
def note_left_open(desk: Desk, pull: PullRequest) -> None:
    why = f"{pull.ticket} has landed, but {desk.link} still shows {pull} as open. Close it there."
    if pull.remark != why:
        pull.change(remark=why)
        pull.ticket.record(SENTINEL, "pull", why, pull.url)


def close_issue(desk: Desk, pull: PullRequest, approval: Approval) -> ImportedIssue | None:
    issues = ImportedIssue.objects.filter(ticket=pull.ticket, repository_url__iexact=desk.link.url)
    if issue := issues.first():
        try:
            marker = f"<!-- {pull.branch} -->"
            desk.forge.close_issue(issue.number, closing_comment(pull, approval), marker)
        except ForgeError as error:
            if error.is_missing:
                return None
            raise
    return issue
