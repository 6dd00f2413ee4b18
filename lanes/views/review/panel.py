"""What a ticket's page shows of its reviews, its findings and its way through a plan."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from lanes.audit.verdict import count
from lanes.models import Finding, Quarantine, Review, State, Ticket
from lanes.review.hindsight import Hindsight
from lanes.review.paired import AWAITING_AGREEMENT
from lanes.review.standing import Standing
from lanes.views.diff import Annotation

PAST_THE_GATE = (State.MERGING, State.MERGED)


class ReviewRow(NamedTuple):
    review: Review
    icon: str
    measured: str


class Step(NamedTuple):
    name: str
    is_done: bool
    is_current: bool


def reviews_context(ticket: Ticket, standing: Standing) -> dict[str, Any]:
    tree = standing.submission.tree if standing.submission else ""
    ranked = worst_first(standing.findings)
    current = [finding for finding in ranked if finding.stands or finding.review.tree == tree]
    reviews = [] if standing.is_planning else standing.reviews.values()
    may_ask = ticket.state == State.AT_GATE and ticket.audit and ticket.audit.base
    is_unsubmitted = standing.project.reviewer_agent and not standing.submission
    is_owed = standing.missing or standing.absent or standing.to_rerun or is_unsubmitted
    return {
        "course": standing,
        "steps": steps(standing),
        "review_rows": [row_for(review, standing) for review in reviews],
        "findings": current,
        "earlier_findings": [finding for finding in ranked if finding not in current],
        "may_rule": ticket.state in (State.AT_GATE, State.REVIEWING),
        "may_review": may_ask and is_owed and not standing.is_planning,
        "may_agree": standing.is_planning and standing.plan and ticket.state in AWAITING_AGREEMENT,
        "hindsights": partial(hindsights, ticket),
    }


def worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (not finding.blocks, not finding.stands))


def hindsights(ticket: Ticket) -> Iterator[tuple[Quarantine, list[ReviewRow], list[Finding]]]:
    """Of every freeze, so that a later one hides no finding."""
    for mark in Quarantine.objects.filter(reviews__ticket=ticket).distinct():
        standing = Hindsight(mark)
        rows = [row_for(review, standing) for review in standing.reviews.values()]
        yield mark, rows, worst_first([f for f in standing.findings if f.review in standing.given])


def row_for(review: Review, standing: Standing) -> ReviewRow:
    own = [finding for finding in standing.findings if finding.review.name == review.name]
    raised = [finding for finding in own if finding.review == review]
    blocking = count(sum(finding.blocks for finding in own), "finding")
    if review.outcome == Review.Outcome.MISSING:
        return ReviewRow(review, "unknown", f"missing, which is no pass. {review.problem}")
    if not review.outcome:
        if standing.ticket.state != State.REVIEWING and not review.quarantine_id:
            return ReviewRow(review, "waiting", "cut short")
        doing = f"trying {count(len(raised), 'finding')}" if raised else "reviewing"
        return ReviewRow(review, "running", doing if review.run_id else "waits for its agent")
    if any(finding.blocks for finding in own):
        is_capped = standing.submission and standing.submission.is_capped
        how = "cap reached: " if is_capped else ""
        is_overridden = standing.ticket.state in PAST_THE_GATE and not review.quarantine_id
        how = "overridden: " if is_overridden else how
        return ReviewRow(review, "failed", f"{how}{blocking} open")
    if review.outcome == Review.Outcome.CHANGES and review.plan_id:
        return ReviewRow(review, "flagged", "objections to the plan, which no command can try")
    if review.outcome == Review.Outcome.CHANGES:
        return ReviewRow(review, "passed", "nothing is open any more")
    survivors = f"{count(len(raised), 'finding')}, none confirmed"
    return ReviewRow(review, "passed", survivors if raised else "no new finding")


def steps(standing: Standing) -> list[Step]:
    if not standing.is_paired:
        return []
    titles = [f"{n}. {segment['title']}" for n, segment in enumerate(standing.segments, 1)]
    final = ["Final review"] if standing.project.reviewer_agent else []
    names = ["Plan", "Agreed", *(titles or ["Segments"]), *final, "Gate"]
    if standing.contract is None:
        place = 1 if standing.plan and standing.ticket.state in AWAITING_AGREEMENT else 0
    elif standing.segment_number:
        place = 1 + standing.segment_number
    elif standing.ticket.state == State.MERGED:
        place = len(names)
    else:
        place = len(names) - 1 - bool(final and standing.objection)
    return [Step(name, number < place, number == place) for number, name in enumerate(names)]


def annotations(ticket: Ticket) -> Iterator[Annotation]:
    """A finding about an earlier tree sits atop its file, since its line may have moved."""
    standing = Standing(ticket)
    tree = standing.submission.tree if standing.submission else ""
    for finding in standing.findings:
        is_current = finding.review.tree == tree
        if finding.path and (is_current or finding.blocks):
            html = render_to_string("review/annotation.html", {"finding": finding})
            yield Annotation(finding.path, finding.line if is_current else None, html)
