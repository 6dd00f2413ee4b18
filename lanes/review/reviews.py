"""A reviewer's answer comes in, and its review is settled once every finding has been tried."""

from django.db import transaction

from lanes.actions.runs import end_run, stop_runs
from lanes.audit.verdict import count
from lanes.engine.outcome import Outcome
from lanes.models import Ending, Finding, Review, Role, Run, State, Ticket
from lanes.review import answers, course, paired
from lanes.review.errands import gets_another_agent, send_on, why_no_answer
from lanes.review.hindsight import standing_around
from lanes.review.panel import reviewers_of
from lanes.review.remembering import keep_notes_in
from lanes.review.sections import AnswerError
from lanes.review.standing import Standing
from ledger.actors import SENTINEL, Actor, Refusal


@transaction.atomic
def seat_reviewer(review: Review) -> None:
    ticket = expect_awaited(review)
    if not ticket.project.reviewer_agent:
        settle(review, "The project has no reviewer any more.")
    elif review.kind == Review.Kind.ADVERSARIAL and review.name not in reviewers_of(ticket.project):
        settle(review, f"The project has no reviewer named {review.name} any more.")
    else:
        send_on(review, ticket.project, ticket, Role.REVIEWER, f"The {review}")


def expect_awaited(review: Review) -> Ticket:
    review.refresh_from_db()
    if not review.quarantine_id:
        review.ticket.expect(State.REVIEWING)
    if review not in standing_around(review).unsettled:
        raise Refusal(f"The {review} of {review.ticket} is no longer needed.")
    return review.ticket


@transaction.atomic
def end_review(run: Run, outcome: Outcome) -> None:
    end_run(run, outcome)
    review = Review.objects.get(run=run)
    if review.outcome or gets_another_agent(review, outcome):
        return
    if outcome.ending == Ending.STOPPED:
        # The ticket moved on. Should this tree come back, a fresh reviewer takes it up.
        review.run = None
        review.save()
        return
    if not (problem := why_no_answer(outcome)):
        try:
            take_answer(review, run.actor, outcome.report or "")
            keep_notes_in(run, review.answer)
        except AnswerError as error:
            problem = f"Its answer is unreadable. {error}"
    settle(review, problem)


def take_answer(review: Review, author: Actor, text: str) -> None:
    ticket, review.answer = review.ticket, text[: answers.MOST_CHARACTERS]
    if review.kind == Review.Kind.PLAN:
        answer = answers.read_plan_review(text)
    else:
        criteria = paired.criteria_of(Standing(ticket)) if review.kind == Review.Kind.FINAL else []
        answer = answers.read_review(text, len(criteria))
        review.criteria = [
            {"text": criterion, "is_met": is_met, "evidence": evidence}
            for criterion, (is_met, evidence) in zip(criteria, answer.criteria, strict=True)
        ]
    review.verdict, review.description = answer.verdict, answer.prose
    review.save()
    summary = f"The {review} of {ticket} says: {answer.verdict}"
    ticket.record(author, "answer", summary, text, review.commit, reviewer=review.name)
    known = standing_around(review).known_reproductions
    for objection in dict.fromkeys(answer.objections):
        if objection.reproduction not in known:
            status = (
                Finding.Status.UNTRIED if objection.reproduction else Finding.Status.UNSUPPORTED
            )
            review.findings.create(status=status, **objection._asdict())


def settle(review: Review, problem: str = "") -> None:
    """Does nothing while a finding is still being tried, unless the review has failed."""
    findings = list(review.findings.all())
    if review.outcome or (not problem and any(finding.is_pending for finding in findings)):
        return
    give_outcome(review, problem or why_inconclusive(review, findings))
    if review.quarantine_id:
        return
    if review.kind == Review.Kind.PLAN:
        paired.heed(review)
    else:
        course.move_on(review.ticket)


def why_inconclusive(review: Review, findings: list[Finding]) -> str:
    for finding in findings:
        if finding.went_untried:
            return f"{finding} could not be tried. {finding.reason}"
    unmet = [str(n) for n, criterion in enumerate(review.criteria, 1) if not criterion["is_met"]]
    if unmet and not any(finding.stands for finding in findings):
        return f"It holds criterion {', '.join(unmet)} to be unmet, but no finding shows that."
    return ""


def give_outcome(review: Review, problem: str) -> None:
    ticket = review.ticket
    still_open = [f for f in standing_around(review).blocking if f.review.name == review.name]
    objects_to_plan = review.kind == Review.Kind.PLAN and review.verdict == answers.CHANGES
    if problem:
        review.outcome, said = Review.Outcome.MISSING, "missing, which is no pass"
    elif still_open or objects_to_plan:
        review.outcome = Review.Outcome.CHANGES
        said = f"{count(len(still_open), 'finding')} open" if still_open else "objections"
    else:
        review.outcome = Review.Outcome.PASSED
        said = "approved" if review.verdict == answers.APPROVED else "no finding survived"
    review.problem = problem
    review.save()
    when = " after its merge" if review.quarantine_id else ""
    summary = f"Review of {ticket}{when}, {review.name}: {said}"
    data: dict[str, object] = {"outcome": review.outcome, "reviewer": review.name}
    data |= {"quarantine": review.quarantine_id} if review.quarantine_id else {}
    ticket.record(SENTINEL, "review", summary, problem, review.commit, **data)


@transaction.atomic
def review_again(actor: Actor, ticket: Ticket) -> None:
    """Asks for each review that is missing, or was never made."""
    actor.must_be_person("ask for a review")
    ticket.expect(State.AT_GATE)
    if not ticket.audit or not ticket.audit.base or Standing(ticket).is_planning:
        raise Refusal(f"{ticket} has no audited commit to review.")
    ticket.move(State.REVIEWING)
    ticket.record(actor, "state", f"Asked for a review of {ticket}")
    course.begin_review(ticket, ticket.audit)


@transaction.atomic
def stop_review(actor: Actor, ticket: Ticket) -> None:
    """The ticket comes to the person as it is. What was cut short is missing, not passed."""
    actor.must_be_person("stop a review")
    ticket.expect(State.REVIEWING)
    stop_runs(ticket, "You stopped the review.")
    standing = Standing(ticket)
    for review in standing.unsettled:
        give_outcome(review, "You stopped it.")
        course.give_up_trials(review, "You stopped the review.")
    if standing.is_planning:
        paired.ask_the_person(ticket, "You stopped the review of its plan.")
    else:
        ticket.move(State.AT_GATE)
    ticket.record(actor, "stop", f"Stopped the review of {ticket}")
