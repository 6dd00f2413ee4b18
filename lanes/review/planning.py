"""Asking the planner. It drafts tickets and answers questions, and starts and decides nothing."""

from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from lanes.actions.runs import end_run, order_ending
from lanes.actions.tickets import add_ticket, start_ticket
from lanes.engine.outcome import Outcome
from lanes.models import Consultation, Ending, Project, Role, Run, State, Ticket
from lanes.review.drafts import read_drafts, with_real_names
from lanes.review.errands import gets_another_agent, send_on, why_no_answer
from lanes.review.remembering import keep_notes_in, without_notes
from lanes.review.sections import AnswerError
from ledger.actors import SENTINEL, Actor, Refusal
from ledger.chain import record

MOST_CHARACTERS = 20_000
NO_PLANNER = "The project has no planner. Choose one in Settings, under Agents."


@transaction.atomic
def consult(actor: Actor, project: Project, words: str, ticket: Ticket | None) -> Consultation:
    actor.must_be_person("ask the planner")
    if not project.planner_agent:
        raise Refusal(NO_PLANNER)
    if not 0 < len(words.strip()) <= MOST_CHARACTERS:
        raise Refusal(f"Say what you want, in {MOST_CHARACTERS:,} characters or fewer.")
    if ticket and not (ticket.audit and ticket.audit.commit):
        raise Refusal(f"{ticket} has no evidence to ask about yet.")
    asked = project.consultations.create(ticket=ticket, words=words.strip())
    record_for(asked, actor, "question" if ticket else "goal", f"Gave the planner {asked}", words)
    return asked


def record_for(asked: Consultation, actor: Actor, kind: str, summary: str, body: str) -> None:
    record(actor, kind, summary, body, project_id=asked.project_id, ticket_id=asked.ticket_id)


@transaction.atomic
def seat_planner(asked: Consultation) -> None:
    asked.refresh_from_db()
    if asked.ended_at:
        return
    if asked.project.planner_agent:
        send_on(asked, asked.project, asked.ticket, Role.PLANNER, asked.words)
    else:
        close(asked, NO_PLANNER)


@transaction.atomic
def end_consultation(run: Run, outcome: Outcome) -> None:
    end_run(run, outcome)
    asked = Consultation.objects.get(run=run)
    if asked.ended_at or gets_another_agent(asked, outcome):
        return
    if not (problem := why_no_answer(outcome)):
        asked.answer = outcome.report or ""
        record_for(asked, run.actor, "answer", f"The planner answered {asked}", asked.answer)
        keep_notes_in(run, asked.answer)
        try:
            if not asked.ticket_id:
                draft_tickets(run.actor, asked)
        except (AnswerError, Refusal) as error:
            problem = f"No ticket was drafted. {error}"
    close(asked, problem)


@transaction.atomic
def draft_tickets(author: Actor, goal: Consultation) -> None:
    """All or none."""
    names: dict[int, str] = {}
    for number, draft in read_drafts(without_notes(goal.answer)).items():
        ticket = Ticket(project=goal.project, goal=goal, **asdict(draft.brief))
        ticket.description = with_real_names(ticket.description, names)
        ticket.kind = Ticket.Kind.EXPLORATION if draft.is_exploration else Ticket.Kind.CHANGE
        names[number] = str(add_ticket(author, ticket))


def close(asked: Consultation, problem: str, actor: Actor = SENTINEL) -> None:
    asked.remark, asked.ended_at = problem, timezone.now()
    asked.save()
    if problem:
        record_for(asked, actor, "answer", f"Nothing came of {asked}", problem)


@transaction.atomic
def stop_planner(actor: Actor, asked: Consultation) -> None:
    asked.refresh_from_db()
    if asked.ended_at:
        raise Refusal("The planner has finished already.")
    if asked.run:
        order_ending(asked.run, Ending.STOPPED, "You stopped it.")
    close(asked, "You stopped it.", actor)


@transaction.atomic
def start_drafts(actor: Actor, goal: Consultation) -> None:
    actor.must_be_person("start the planner's drafts")
    for ticket in goal.drafts.filter(state=State.DRAFT).order_by("id"):
        start_ticket(actor, ticket)
