"""Giving an errand its fresh agent, and another if that one is cut off."""

from lanes.actions.runs import begin_run
from lanes.engine.outcome import Outcome
from lanes.models import Ending, Project, Role, Run, Ticket
from lanes.models.errand import Errand
from ledger.actors import Refusal

NO_FAULT = (Ending.INTERRUPTED, Ending.OUT_OF_QUOTA)
MOST_CRASHES = 1


def send_on(errand: Errand, project: Project, ticket: Ticket | None, role: Role, task: str) -> Run:
    errand.refresh_from_db()
    if errand.run_id:
        raise Refusal(f"{errand} already has an agent.")
    errand.run = begin_run(project, ticket, role, project.agent_for(role), task)
    errand.save()
    return errand.run


def gets_another_agent(errand: Errand, outcome: Outcome) -> bool:
    is_a_crash = outcome.may_restart and errand.crashes < MOST_CRASHES
    if is_a_crash or outcome.ending in NO_FAULT:
        errand.run, errand.crashes = None, errand.crashes + is_a_crash
        errand.save()
    return errand.run is None


def why_no_answer(outcome: Outcome) -> str:
    """What an agent left behind counts only if it then ended by itself, and well."""
    if outcome.ending == Ending.COMPLETE and outcome.report is not None:
        return ""
    return f"{outcome.ending.label}. {outcome.reason}".strip()
