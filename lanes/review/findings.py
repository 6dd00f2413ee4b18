"""What becomes of one finding: its trial, its verifier, a dispute and the person's ruling."""

from django.db import transaction

from lanes.actions.runs import end_run, record_for
from lanes.actions.steering import send_message
from lanes.agents import AGENTS
from lanes.engine.outcome import Outcome
from lanes.models import Ending, Finding, Role, Run, State, Ticket
from lanes.review import answers, course
from lanes.review.errands import gets_another_agent, send_on, why_no_answer
from lanes.review.remembering import keep_notes_in
from lanes.review.reviews import expect_awaited, settle
from lanes.review.sections import AnswerError
from lanes.review.standing import Standing
from lanes.review.trials import Trial
from ledger.actors import SENTINEL, Actor, Refusal

Status = Finding.Status
Ruling = Finding.Ruling
LONGEST_DISPUTE = 5000


@transaction.atomic
def note_trial(finding: Finding, lane: Trial, base: Trial | None) -> None:
    """There is no trial on the base for a reproduction that passes on the lane."""
    finding.refresh_from_db()
    if finding.status != Status.UNTRIED:
        return
    finding.trials = {"lane": lane.as_json()} | ({"base": base.as_json()} if base else {})
    finding.tried_on, reviewer = finding.review.tree, finding.review.run
    if problem := lane.problem or (base.problem if base else ""):
        decide(finding, Status.UNKNOWN, problem)
    elif base is None:
        decide(finding, Status.REFUTED)
    elif reviewer and not AGENTS[reviewer.agent].answers_by_file:
        finding.status = Status.VERIFYING
        finding.save()
        record_finding(SENTINEL, finding, "fails on the lane, and goes to a verifier", "trial")
    else:
        decide(finding, Status.INCONCLUSIVE if base.failed else Status.CONFIRMED)


def decide(finding: Finding, status: Status, reason: str = "") -> None:
    finding.status, finding.reason = status, reason
    finding.save()
    record_finding(SENTINEL, finding, f"· {status.label}")
    settle(finding.review)


def record_finding(actor: Actor, finding: Finding, said: str, kind: str = "finding") -> None:
    review = finding.review
    trials = [f"{side}: {trial['summary']}" for side, trial in finding.trials.items()]
    lines = [f"{finding.place} {finding.problem}".strip(), finding.reproduction, *trials]
    review.ticket.record(
        actor,
        kind,
        f"{finding} on {review.ticket} {said}",
        "\n".join(filter(None, [*lines, finding.reason])),
        review.commit,
        status=finding.label,
        reviewer=review.name,
        runs=[trial["run"] for trial in finding.trials.values()],
        paths=[finding.path] if finding.path else [],
    )


@transaction.atomic
def seat_verifier(finding: Finding) -> None:
    ticket = expect_awaited(finding.review)
    if ticket.project.reviewer_agent:
        send_on(finding, ticket.project, ticket, Role.REVIEWER, f"The verifier of {finding}")
    else:
        decide(finding, Status.UNKNOWN, "The project has no reviewer any more.")


@transaction.atomic
def end_verification(run: Run, outcome: Outcome) -> None:
    end_run(run, outcome)
    finding = Finding.objects.get(run=run)
    is_awaited = finding.status == Status.VERIFYING
    if is_awaited and gets_another_agent(finding, outcome):
        return
    if not is_awaited or outcome.ending == Ending.STOPPED:
        finding.run = None
        finding.save()
    elif problem := why_no_answer(outcome):
        decide(finding, Status.UNKNOWN, f"Its verifier gave no answer. {problem}")
    else:
        keep_notes_in(run, outcome.report or "")
        decide(finding, *verified(outcome.report or ""))


def verified(text: str) -> tuple[Status, str]:
    try:
        answer = answers.read_verification(text)
    except AnswerError as error:
        return Status.UNKNOWN, f"Its verifier's answer is unreadable. {error}"
    return Status.CONFIRMED if answer.verdict == answers.CHANGES else Status.INTENDED, answer.prose


@transaction.atomic
def note_rerun(finding: Finding, tree: str, trial: Trial) -> None:
    finding.refresh_from_db()
    finding.tried_on, finding.trials["since"] = tree, trial.as_json()
    was_fixed, finding.is_fixed = finding.is_fixed, not trial.failed and not trial.problem
    finding.save()
    if not (was_fixed and finding.is_fixed):
        said = "could not be run again" if trial.problem else "still fails"
        record_finding(SENTINEL, finding, "is fixed" if finding.is_fixed else said)
    course.move_on(finding.review.ticket)


@transaction.atomic
def dispute(run: Run, name: str, reason: str) -> Finding:
    blocking = {str(finding): finding for finding in Standing(run.own_ticket).blocking}
    finding = blocking.get(f"F-{name.strip().upper().lstrip('F-')}")
    if finding is None:
        raise Refusal(f"The open findings are: {', '.join(blocking) or 'none'}.")
    if finding.ruling:
        raise Refusal(f"The person has upheld {finding}. Fix it, or end with the `blocked` tool.")
    if finding.dispute:
        raise Refusal(f"You have disputed {finding} already.")
    if len(reason) > LONGEST_DISPUTE:
        raise Refusal(f"Say it in {LONGEST_DISPUTE:,} characters or fewer.")
    finding.dispute = reason.strip()
    finding.save()
    record_for(run, run.actor, "finding", f"{run.ticket} disputes {finding}", reason)
    return finding


@transaction.atomic
def rule_on(actor: Actor, finding: Finding, ruling: Ruling) -> None:
    actor.must_be_person("uphold or dismiss a finding")
    finding.refresh_from_db()
    ticket, is_of_a_merge = finding.review.ticket, bool(finding.review.quarantine_id)
    if not is_of_a_merge:
        ticket.expect(State.AT_GATE, State.REVIEWING)
    if finding.ruling == ruling or finding.is_pending:
        raise Refusal(f"{finding} is {finding.label}, so nothing was done.")
    if ruling == Ruling.RESOLVED and (finding.reproduces or not finding.blocks):
        raise Refusal(f"Only its reproduction can show that {finding} is fixed.")
    finding.ruling = ruling
    finding.save()
    record_finding(actor, finding, f"is {ruling}")
    if is_of_a_merge:
        return
    if Standing(ticket).earns_its_segment:
        ticket.move(State.REVIEWING)
    course.move_on(ticket)


@transaction.atomic
def send_back(actor: Actor, ticket: Ticket) -> None:
    """The coder's prompt always holds the open findings, so a short message is enough."""
    if not (names := ", ".join(map(str, Standing(ticket).blocking))):
        raise Refusal(f"{ticket} has no open finding.")
    send_message(actor, ticket, f"Fix {names}.")
