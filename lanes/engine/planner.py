"""The duty of a planner, and giving each of the person's goals and questions one."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from lanes.agents import AGENTS, prompts
from lanes.agents.prompts import fenced
from lanes.agents.prompts import planner as words
from lanes.agents.prompts.review import UNTRUSTED, answer_prompt, checkout_prompt, finding_text
from lanes.engine.bell import announce
from lanes.engine.coder import freshly_fetched
from lanes.engine.holds import LOOK_AGAIN_SECONDS, Holds
from lanes.engine.job import Job
from lanes.engine.launch import Assignment
from lanes.engine.outcome import Outcome
from lanes.engine.prompting import place_of
from lanes.engine.reviewing import hold_on
from lanes.engine.visit import leave, visit
from lanes.models import Audit, Consultation, Fleet, Role, Run, Ticket
from lanes.models.ticket import OPEN
from lanes.review.notes import listing, measured
from lanes.review.planning import end_consultation, seat_planner
from lanes.review.standing import Standing
from ledger.playbook import playbook_prompt
from ledger.rules import rules_for, rules_prompt, stamp
from memory.prompt import notes_prompt

MOST_LISTED = 50
REPORT_CHARS = 6000


def due() -> Iterator[Job]:
    for asked in Consultation.objects.filter(ended_at=None, run=None):
        yield Job(str(asked), partial(seat, asked), aim=Fleet.load().paused)


def seat(asked: Consultation, cancel: Event) -> float:
    holds = Holds()
    hold = hold_on(holds, asked.project, Role.PLANNER)
    if hold != asked.remark:
        Consultation.objects.filter(pk=asked.pk, ended_at=None).update(remark=hold)
        announce()
    if hold:
        return holds.look_again_in or LOOK_AGAIN_SECONDS
    seat_planner(asked)
    return 0


def assign(run: Run) -> Assignment:
    asked = Consultation.objects.get(run=run)
    if asked.ticket and (audit := asked.ticket.audits.exclude(base="").last()):
        return visit(
            run, audit.commit, audit.base, question_prompt(run, asked, audit), is_built=True
        )
    commit = freshly_fetched(run)
    return visit(run, commit, "", goal_prompt(run, asked, commit), is_built=False)


def finish(run: Run, outcome: Outcome) -> None:
    leave(run)
    end_consultation(run, outcome)


def goal_prompt(run: Run, goal: Consultation, commit: str) -> str:
    project = run.project
    rules = rules_for(project.pk, Role.PLANNER, lambda paths: True)
    Run.objects.filter(pk=run.pk).update(rules=stamp(rules))
    others = project.tickets.filter(state__in=OPEN).order_by("-id")[:MOST_LISTED]
    listed = "\n".join(f"{other} {other.title} (TOUCH {other.touch or 'any'})" for other in others)
    return prompts.joined(
        words.DRAFT,
        f"## The goal\n\n{goal.words}",
        checkout_prompt(place_of(project)._replace(setup_command=""), commit),
        listed and f"## Open tickets, which yours may depend on by name\n\n{fenced(listed)}",
        rules_prompt(rules),
        playbook_prompt(project.pk, Role.PLANNER),
        notes_prompt(project.pk, goal.words),
        answer_prompt(words.DRAFT_FORMAT, is_a_command=AGENTS[run.agent].answers_by_file),
        words.EXPLORATIONS,
    )


def question_prompt(run: Run, question: Consultation, audit: Audit) -> str:
    ticket = audit.ticket
    earlier = ticket.questions.filter(pk__lt=question.pk).exclude(answer="")
    return prompts.joined(
        words.QUESTION,
        f"## The brief\n\n{ticket.brief.as_text()}",
        checkout_prompt(place_of(run.project), audit.commit, audit.base),
        UNTRUSTED,
        evidence(ticket, audit),
        notes_prompt(run.project_id, f"{question.words}\n{ticket.task}"),
        *(f"## Asked before\n\n{one.words}\n{fenced(one.answer)}" for one in earlier),
        f"## The question\n\n{question.words}",
        answer_prompt(
            "A short answer in Markdown, with the conclusion first.",
            is_a_command=AGENTS[run.agent].answers_by_file,
        ),
    )


def evidence(ticket: Ticket, audit: Audit) -> str:
    objections = audit.rows("failed", "unknown", "flagged")
    report = audit.report.text[:REPORT_CHARS] if audit.report else ""
    return prompts.joined(
        f"## What changed\n\n{listing(ticket.project, audit.base, audit.commit)}",
        f"## What Sentinel measured\n\n{measured(audit)}",
        *(fenced("\n".join([row["name"], *row["details"][:MOST_LISTED]])) for row in objections),
        *(f"## Finding, {f.label}\n\n{finding_text(f)}" for f in Standing(ticket).findings),
        report and f"## What the lane claimed\n\n{fenced(report)}",
    )
