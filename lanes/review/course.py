"""What follows an audit that holds: reviews, then the coder, the next segment or the gate.

Every function here runs inside its caller's transaction.
"""

from collections.abc import Sequence

from lanes.audit.verdict import count
from lanes.models import Audit, Finding, Review, State, Submission, Ticket
from lanes.review.standing import ROUND_LOST, SOUND, Standing
from lanes.workspace.changes import changes_between, touched_paths
from ledger.actors import SENTINEL, Actor


def needs_review(ticket: Ticket, audit: Audit) -> bool:
    standing = Standing(ticket)
    if audit.verdict not in SOUND or standing.is_planning:
        return False
    return bool(ticket.project.reviewer_agent or standing.is_paired or standing.findings)


def begin_review(ticket: Ticket, audit: Audit, paths: Sequence[str] = ()) -> None:
    submit(ticket, audit, paths)
    move_on(ticket)


def submit(ticket: Ticket, audit: Audit, paths: Sequence[str] = ()) -> None:
    """A tree that was reviewed before keeps its reviews. Only what was unknown is tried again."""
    repository = ticket.project.repository
    paths = paths or touched_paths(changes_between(repository, audit.base, audit.commit))
    tree = repository.tree_of(audit.commit)
    values = {"tree": tree, "paths": paths, "is_capped": False}
    Submission.objects.update_or_create(audit=audit, defaults=values)
    own = ticket.reviews.filter(quarantine=None)
    for review in own.filter(outcome="").exclude(tree=tree).exclude(verdict=""):
        give_up_trials(review, "A new commit came first.")
        review.outcome, review.problem = Review.Outcome.MISSING, "A new commit came first."
        review.save()
    for review in own.filter(outcome=Review.Outcome.MISSING, tree=tree, is_replaced=False):
        take_up_again(review)
    unfixed = Finding.objects.filter(review__ticket=ticket, is_fixed=False)
    unfixed.filter(trials__since__failed=False).update(tried_on="")


def give_up_trials(review: Review, reason: str) -> None:
    pending = [finding.pk for finding in review.findings.all() if finding.is_pending]
    review.findings.filter(pk__in=pending).update(status=Finding.Status.UNKNOWN, reason=reason)


def take_up_again(review: Review) -> None:
    """Findings that went untried are tried, since a fresh reviewer might not raise them."""
    untried = review.findings.filter(status=Finding.Status.UNKNOWN, ruling="")
    if untried.update(status=Finding.Status.UNTRIED, reason="", crashes=0):
        review.findings.filter(status=Finding.Status.UNTRIED, run__ended_at__isnull=False).update(
            run=None
        )
        review.outcome = review.problem = ""
    else:
        review.is_replaced = True
    review.save()


def move_on(ticket: Ticket) -> None:
    ticket.refresh_from_db()
    standing = Standing(ticket)
    if ticket.state != State.REVIEWING or standing.is_planning:
        return
    if standing.to_rerun or standing.unsettled:
        return
    has_rounds = ticket.has_coder and standing.round < ticket.project.review_rounds
    if standing.for_the_coder and has_rounds:
        return_to_coder(standing)
    elif standing.absent:
        call_reviewers(standing)
    elif standing.earns_its_segment:
        by = "its reviewer" if standing.wanted else "the audit"
        approve_segment(SENTINEL, standing, by)
    else:
        send_to_gate(standing)


def call_reviewers(standing: Standing) -> None:
    ticket, submission = standing.ticket, standing.submission
    assert submission
    place = {"commit": submission.audit.commit, "base": submission.audit.base}
    for kind, name in standing.absent:
        ticket.reviews.create(kind=kind, name=name, tree=submission.tree, **place)
    names = ", ".join(name for _, name in standing.absent)
    ticket.record(SENTINEL, "state", f"{ticket} is in review: {names}", commit=place["commit"])


def return_to_coder(standing: Standing) -> None:
    ticket, findings = standing.ticket, standing.for_the_coder
    ticket.returns = 0
    ticket.tell(f"The review of your work left {count(len(findings), 'finding')} open.")
    ticket.move(State.QUEUED)
    rounds = f"round {standing.round} of {ticket.project.review_rounds}"
    summary = f"Returned {ticket} to its coder with {', '.join(map(str, findings))} ({rounds})"
    body = "\n".join(f"{finding} {finding.place} {finding.problem}" for finding in findings)
    ticket.record(SENTINEL, ROUND_LOST, summary, body, ticket.head)


def send_to_gate(standing: Standing) -> None:
    ticket, submission = standing.ticket, standing.submission
    ticket.move(State.AT_GATE)
    if submission and standing.for_the_coder and ticket.has_coder:
        submission.is_capped = True
        submission.save()
        summary = f"Review of {ticket}: cap reached, which is no pass"
        ticket.record(SENTINEL, "review", summary, standing.objection, ticket.head, outcome="cap")
    else:
        ticket.record(SENTINEL, "state", f"{ticket} is at the gate", standing.objection)


def approve_segment(actor: Actor, standing: Standing, by: str, reason: str = "") -> None:
    ticket, contract, number = standing.ticket, standing.contract, standing.segment_number
    assert contract
    contract.approvals.append({"commit": ticket.head, "by": by})
    contract.save()
    ticket.returns = 0
    if standing.segment_number:
        ticket.tell(f"Segment {number} is approved.")
    ticket.move(State.QUEUED if standing.segment_number else State.REVIEWING)
    summary = f"Segment {number} of {len(standing.segments)} of {ticket} is approved by {by}"
    ticket.record(actor, "segment", summary, reason, ticket.head)
    move_on(ticket)
