"""The paired process: a plan, its review, and segments that are approved one by one."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from lanes.actions.runs import stop_runs
from lanes.audit.verdict import Check, Verdict, some_of
from lanes.gate.readiness import why_not_mergeable
from lanes.models import Audit, Ending, Plan, Review, State, Ticket
from lanes.review import course
from lanes.review.plans import read_plan
from lanes.review.sections import AnswerError
from lanes.review.standing import ROUND_LOST, Standing
from lanes.workspace.changes import changes_between, touched_paths
from ledger.actors import SENTINEL, Actor, Refusal

PLAN_ROUNDS = 3
AWAITING_AGREEMENT = (State.REVIEWING, State.HALTED)


@transaction.atomic
def choose_process(actor: Actor, ticket: Ticket, process: str) -> None:
    ticket.refresh_from_db()
    has_begun = ticket.last_run() is not None
    if process == ticket.process or (has_begun and not process):
        return
    if has_begun:
        raise Refusal(f"{ticket} has begun, so it keeps the {ticket.process} process.")
    ticket.process = process
    ticket.save()
    ticket.record(actor, "process", f"{ticket} takes the {process or 'default'} process")


def propose(author: Actor, ticket: Ticket, text: str) -> None:
    """A plan that cannot be read loses its round without troubling a reviewer."""
    plan = Plan(ticket=ticket, text=text)
    try:
        plan.segments = read_plan(text, ticket.touch)
    except AnswerError as error:
        plan.objections = str(error)
    plan.save()
    ticket.move(State.REVIEWING)
    ticket.record(author, "plan", f"Plan for {ticket}", text)
    if plan.objections:
        lose_round(ticket, plan)
    elif ticket.project.reviewer_agent:
        ticket.reviews.create(kind=Review.Kind.PLAN, name="plan", plan=plan, commit=ticket.head)
    else:
        ask_the_person(ticket, "Its plan waits for you, since the project has no reviewer.")


def heed(review: Review) -> None:
    ticket = Ticket.objects.get(pk=review.ticket_id)
    plan = Standing(ticket).plan
    if ticket.state != State.REVIEWING or plan is None or plan != review.plan or plan.agreed_by:
        return
    if review.outcome == Review.Outcome.PASSED:
        make_contract(SENTINEL, ticket, plan, "its reviewer")
    elif review.outcome == Review.Outcome.CHANGES:
        plan.objections = review.description
        plan.save()
        lose_round(ticket, plan)
    else:
        ask_the_person(ticket, f"Its plan got no review, so it waits for you. {review.problem}")


def lose_round(ticket: Ticket, plan: Plan) -> None:
    number = Standing(ticket).round
    if number >= PLAN_ROUNDS:
        ticket.ending = Ending.BLOCKED
        remark = f"No plan was agreed in {number} rounds. Read the last one, and agree or object."
        ticket.move(State.HALTED, remark)
        summary = f"{ticket} is blocked: no plan was agreed in {number} rounds"
    else:
        ticket.tell("Your plan was not agreed.")
        ticket.move(State.QUEUED)
        summary = f"Returned the plan of {ticket} (round {number} of {PLAN_ROUNDS})"
    ticket.record(SENTINEL, ROUND_LOST, summary, plan.objections)


def ask_the_person(ticket: Ticket, remark: str) -> None:
    ticket.ending = Ending.NEEDS_DECISION
    ticket.move(State.HALTED, remark)
    ticket.record(SENTINEL, "state", f"{ticket}: halted", remark)


def make_contract(actor: Actor, ticket: Ticket, plan: Plan, by: str) -> None:
    plan.agreed_by = by
    plan.save()
    ticket.tell("Your plan is agreed, and is now the contract.")
    ticket.move(State.QUEUED)
    ticket.record(actor, "contract", f"The plan of {ticket} is agreed by {by}", plan.text)


def expect_open(plan: Plan) -> Ticket:
    ticket = plan.ticket
    ticket.expect(*AWAITING_AGREEMENT)
    plan.refresh_from_db()
    if plan != Standing(ticket).plan or plan.agreed_by:
        raise Refusal(f"The plan of {ticket} has changed since this page was opened. Look again.")
    stop_runs(ticket, "The person judged the plan.")
    return ticket


@transaction.atomic
def agree(actor: Actor, plan: Plan) -> None:
    actor.must_be_person("agree to a plan")
    ticket = expect_open(plan)
    if not plan.segments:
        raise Refusal(f"That plan has no segments to hold its coder to. {plan.objections}")
    make_contract(actor, ticket, plan, "the person")


@transaction.atomic
def object_to(actor: Actor, plan: Plan, text: str) -> None:
    actor.must_be_person("object to a plan")
    ticket = expect_open(plan)
    if not text.strip():
        raise Refusal("Say what is wrong with the plan.")
    plan.objections = plan.objections or text.strip()
    plan.save()
    ticket.tell(f"The person objects to your plan:\n\n{text.strip()}")
    ticket.move(State.QUEUED)
    ticket.record(actor, "message", f"Objected to the plan of {ticket}", text)


@transaction.atomic
def accept_segment(actor: Actor, ticket: Ticket, audit_id: int) -> None:
    """Open findings stay open, and the later audits cover this segment too."""
    actor.must_be_person("accept a segment")
    ticket.expect(State.AT_GATE)
    standing = Standing(ticket)
    if ticket.audit_id != audit_id or not standing.segment_number:
        raise Refusal(f"{ticket} has changed since this page was opened. Look at it again.")
    if not ticket.audit or not ticket.audit.base:
        raise Refusal(f"The audit of {ticket} found no commit. Send it back.")
    objection = why_not_mergeable(ticket)
    course.submit(ticket, ticket.audit)
    course.approve_segment(actor, Standing(ticket), "the person's override", objection)


def segment_check(audit: Audit, paths: Sequence[str]) -> Check | None:
    """`paths` are all that the lane has changed."""
    standing = Standing(audit.ticket)
    if not (contract := standing.contract):
        return None
    # Auditing the last segment's commit again must not lose what was flagged about it.
    is_the_last = contract.approvals and contract.approvals[-1]["commit"] == audit.head
    number = standing.segment_number or (len(contract.segments) if is_the_last else 0)
    return check_segment(contract, number, audit, paths)


def segment_check_again(audit: Audit, paths: Sequence[str]) -> list[Check]:
    """For the segment that was under way at the time of the audit."""
    if not (contract := Standing(audit.ticket).contract):
        return []
    had = {row["name"] for row in audit.checks}
    numbers = (n for n in range(len(contract.segments) + 1) if segment_row_name(n) in had)
    return [check_segment(contract, number, audit, paths) for number in numbers]


def segment_row_name(number: int) -> str:
    return f"Segment {number}" if number else "Segments"


def check_segment(contract: Plan, number: int, audit: Audit, paths: Sequence[str]) -> Check:
    """Number 0 stands for the whole contract."""
    name, reached = segment_row_name(number), number or len(contract.segments)
    unplanned = set(paths) - files_of(contract.segments[:reached])
    if early := sorted(unplanned & files_of(contract.segments[reached:])):
        measured = f"changes {some_of(early)} of a later segment, before this one is approved"
        return Check(name, Verdict.FAILED, measured, details=early)
    if stray := sorted(unplanned | revisited(contract, number, audit).intersection(paths)):
        measured = f"changes {some_of(stray)}, outside its planned files"
        return Check(name, Verdict.FLAGGED, measured, details=stray)
    return Check(name, Verdict.PASSED, "changes only its planned files")


def files_of(segments: Sequence[Mapping[str, Any]]) -> set[str]:
    return {path for segment in segments for path in segment["files"]}


def revisited(contract: Plan, number: int, audit: Audit) -> set[str]:
    """What has changed since the segment before was approved, but for this one's own files."""
    if number < 2:
        return set()
    since = contract.approvals[number - 2]["commit"]
    changes = changes_between(audit.ticket.project.repository, since, audit.head)
    return set(touched_paths(changes)) - set(contract.segments[number - 1]["files"])


def criteria_of(standing: Standing) -> list[str]:
    """What the final review must give evidence for."""
    done = [standing.ticket.done] if standing.ticket.done else []
    each = [segment["done"] for segment in standing.segments]
    return [*each, *done, "Nothing that the plan puts out of scope was changed."]


def description_of(ticket: Ticket) -> str:
    """The final reviewer's words for the merge commit or the pull request, if there are any."""
    review = Standing(ticket).reviews.get((Review.Kind.FINAL, "final"))
    return review.description if review else ""
