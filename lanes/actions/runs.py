"""The beginning and the end of any agent's run."""

from datetime import UTC, datetime, timedelta
from itertools import count

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from lanes.agents import AGENTS
from lanes.engine.outcome import Outcome
from lanes.models import Ending, Lane, Project, QuotaStop, Role, Run, Ticket
from lanes.models.project import AgentChoice
from lanes.models.run import IN_ITS_TICKETS_COURSE
from lanes.workspace.environment import free_port
from ledger.actors import SENTINEL, Actor, Refusal
from ledger.chain import record
from ledger.formatting import duration

TIERS = {
    Role.PLANNER: "strongest",
    Role.REVIEWER: "strong",
    Role.CODER: "mid",
    Role.EXPLORER: "mid",
}
# Checks take the slots below this.
FIRST_SLOT = 17
# Used when the agent does not say when its quota comes back, or names a time that proved wrong.
QUOTA_RETRY = timedelta(minutes=15)
QUOTA_LEAST, QUOTA_MOST = timedelta(seconds=5), timedelta(days=32)


def begin_run(
    project: Project,
    ticket: Ticket | None,
    role: Role,
    choice: AgentChoice,
    message: str = "",
    resumes: Run | None = None,
) -> Run:
    """The engine sees the row and launches it."""
    agent = AGENTS[choice.agent]
    billing = agent.billing(project.use_api_key)
    run = Run(project=project, ticket=ticket, role=role, agent=agent.name, message=message)
    run.model = choice.model or agent.models.get(TIERS[role], "")
    run.account, run.resumes = billing.account, resumes
    run.slot = None if run.has_lane else free_slot()
    run.save()
    who = " ".join(
        filter(None, [choice.command if agent.needs_command else agent.label, run.model])
    )
    summary = f"{'Resumed' if resumes else 'Launched'} {role} {run}" + (
        f" for {ticket}" * bool(ticket)
    )
    body = f"{who}\n{billing.label}\n\n{message}".strip()
    record_for(run, SENTINEL, "launch", summary, body, agent=run.agent, model=run.model)
    return run


def free_slot() -> int:
    holders = (Lane.objects.all(), Run.objects.filter(ended_at=None))
    taken = {slot for rows in holders for slot in rows.values_list("slot", flat=True)}
    return next(slot for slot in count(FIRST_SLOT) if slot not in taken)


def lane_port() -> int:
    """A lane's port is unbound most of the time, so the system may offer it again."""
    taken = set(Lane.objects.values_list("port", flat=True))
    return next(port for port in iter(free_port, None) if port not in taken)


def record_for(
    run: Run, actor: Actor, kind: str, summary: str, body: str = "", **data: object
) -> None:
    place = {"project_id": run.project_id, "ticket_id": run.ticket_id, "commit": ""}
    record(actor, kind, summary, body, **place, run=run.pk, **data)  # type: ignore[arg-type]


def order_ending(run: Run, ending: Ending, reason: str) -> None:
    """The first order stands, except that the person's Stop beats any other."""
    beaten = ["", Ending.INTERRUPTED, Ending.CAP_REACHED] if ending == Ending.STOPPED else [""]
    running = Run.objects.filter(pk=run.pk, ended_at=None, ordered_ending__in=beaten)
    if running.update(ordered_ending=ending, reason=reason):
        transaction.on_commit(run.files.stop)


def stop_runs(ticket: Ticket, reason: str) -> None:
    for run in ticket.runs.filter(IN_ITS_TICKETS_COURSE, ended_at=None):
        order_ending(run, Ending.STOPPED, reason)


def interrupt(runs: QuerySet[Run], reason: str) -> None:
    """A run with no conversation to resume is left to finish, so that it does nothing twice."""
    for run in runs.filter(ended_at=None):
        is_still_starting = AGENTS[run.agent].can_resume and not run.turns
        if run.session or is_still_starting:
            order_ending(run, Ending.INTERRUPTED, reason)


def end_run(run: Run, outcome: Outcome) -> None:
    ending = outcome.ending
    run.refresh_from_db()
    if run.ended_at:
        raise Refusal(f"{run} has already ended.")
    run.ending, run.reason, run.ended_at = ending, outcome.reason, timezone.now()
    if outcome.has_lost_its_session or ending == Ending.HANDED_OFF:
        run.session = ""
    elif run.resumes and not run.files.started("agent"):
        run.session, run.totals = run.resumes.session, run.resumes.totals
    run.save()
    if outcome.slept:
        record_for(run, SENTINEL, "sleep", f"The machine slept for {duration(outcome.slept)}")
    summary = f"{run.get_role_display()} {run} ended: {ending.label.lower()}"
    figures = {"ending": ending, "seconds": run.seconds - outcome.slept, "dollars": run.dollars}
    figures |= {"estimated_dollars": run.estimated_dollars} if run.estimated_dollars else {}
    record_for(run, SENTINEL, "ending", summary, outcome.reason, role=run.role, **figures)
    if ending == Ending.OUT_OF_QUOTA:
        note_quota_stop(run, outcome.resets_at)


def end_of_quota_stop(run: Run, resets_at: float | None) -> datetime:
    now = timezone.now()
    if resets_at:
        named = datetime.fromtimestamp(min(resets_at, (now + QUOTA_MOST).timestamp()), UTC)
        was_waited_for = QuotaStop.objects.filter(account=run.account, until__gte=named)
        if named > run.started_at or not was_waited_for.exists():
            return max(named, now + QUOTA_LEAST)
    return now + QUOTA_RETRY


def note_quota_stop(run: Run, resets_at: float | None) -> None:
    until = end_of_quota_stop(run, resets_at)
    QuotaStop(run.account, until).save()
    interrupt(Run.objects.filter(account=run.account), "The account ran out of quota.")
    summary = f"The account {run.account} is out of quota until {until:%Y-%m-%d %H:%M} UTC"
    record_for(run, SENTINEL, "quota", summary)
