"""Standing permissions. One covers only what passed everything, and any escape suspends it."""

from collections.abc import Sequence

from django.db import transaction

from lanes.audit.verdict import Verdict
from lanes.formats.touch import Touch
from lanes.gate.approvals import expect_as_shown, give_approval, withdraw
from lanes.gate.authority import escapes_of, is_in_force
from lanes.gate.readiness import is_mergeable
from lanes.models import Approval, Audit, Grant, Review, Ticket
from lanes.review.standing import Standing
from lanes.workspace.changes import SUBMODULE, Change, changes_between, touched_paths
from ledger.actors import SENTINEL, Actor, Refusal
from ledger.chain import record


@transaction.atomic
def give_grant(actor: Actor, grant: Grant) -> Grant:
    actor.must_be_person("grant a standing permission")
    if not grant.words.strip() or not Touch(grant.paths).patterns:
        raise Refusal("A grant needs your own words, and the paths that it covers.")
    grant.escapes_seen = escapes_of(grant.project).count()
    grant.save()
    note(actor, grant, f"Gave {grant}: {grant.words}")
    return grant


@transaction.atomic
def revoke_grant(actor: Actor, grant: Grant) -> None:
    actor.must_be_person("revoke a grant")
    change_state(actor, grant, Grant.State.REVOKED, f"Revoked {grant}")


@transaction.atomic
def renew_grant(actor: Actor, grant: Grant, escapes_shown: int) -> None:
    actor.must_be_person("renew a grant")
    if escapes_shown != escapes_of(grant.project).count():
        raise Refusal("Another merge has been reverted or reopened since. Look at it first.")
    Grant.objects.filter(pk=grant.pk).update(escapes_seen=escapes_shown)
    change_state(actor, grant, Grant.State.ACTIVE, f"Renewed {grant}")


@transaction.atomic
def suspend_after_escape(grant: Grant) -> None:
    if not is_in_force(grant):
        summary = f"Suspended {grant}, since a merge was reverted or reopened"
        change_state(SENTINEL, grant, Grant.State.SUSPENDED, summary)


def change_state(actor: Actor, grant: Grant, state: Grant.State, summary: str) -> None:
    grant.refresh_from_db()
    if grant.state in (state, Grant.State.REVOKED):
        raise Refusal(f"That grant is already {grant.state}.")
    grant.state = state
    grant.save()
    note(actor, grant, summary)


def note(actor: Actor, grant: Grant, summary: str) -> None:
    limits = f"at most {grant.max_files} files and {grant.max_lines} lines, within {grant.paths}"
    body = f"{grant.words}\n{limits}"
    record(actor, "grant", summary, body, project_id=grant.project_id, grant=grant.pk)


def passed_everything(ticket: Ticket) -> bool:
    """And the person has shown no wish to judge it themselves."""
    audit = ticket.audit
    if not audit or audit.verdict != Verdict.PASSED or audit.acknowledged:
        return False
    # Of any audit of this commit, since running it again does not undo a withdrawal.
    was_approved = ticket.approvals.filter(audit__head=audit.head).exists()
    if was_approved or ticket.comments.exists() or ticket.reverted.exists():
        return False
    standing = Standing(ticket)
    outcomes = {review.outcome for review in standing.reviews.values()}
    return outcomes <= {Review.Outcome.PASSED} and is_mergeable(ticket, standing)


def covers(grant: Grant, changes: Sequence[Change]) -> bool:
    """A binary file or a submodule has no size in lines, so no grant covers it."""
    if any(c.added is None or SUBMODULE in (c.mode, c.old_mode) for c in changes):
        return False
    lines = sum((change.added or 0) + (change.removed or 0) for change in changes)
    is_small = len(changes) <= grant.max_files and lines <= grant.max_lines
    return is_small and all(map(Touch(grant.paths).allows, touched_paths(changes)))


def covering_grant(ticket: Ticket) -> Grant | None:
    audit, project = ticket.audit, ticket.project
    grants = list(filter(is_in_force, project.grants.filter(state=Grant.State.ACTIVE)))
    if not (grants and audit and passed_everything(ticket)):
        return None
    changes = changes_between(project.repository, audit.base, audit.commit)
    return next((grant for grant in grants if covers(grant, changes)), None)


@transaction.atomic
def approve_under(grant: Grant, audit: Audit) -> None:
    ticket = expect_as_shown(audit)
    if not (is_in_force(grant) and passed_everything(ticket)):
        raise Refusal(f"{ticket} is no longer covered by {grant}.")
    summary = f"Approved {ticket} at {audit.commit[:7]} under {grant}"
    give_approval(SENTINEL, Approval(ticket=ticket, audit=audit, grant=grant), summary)


@transaction.atomic
def withdraw_if_lapsed(approval: Approval) -> None:
    approval.refresh_from_db()
    grant = approval.grant
    if approval.outcome == Approval.Outcome.WAITING and grant and not is_in_force(grant):
        withdraw(SENTINEL, approval.ticket, f"It rested on {grant}, which is {grant.state}.")
