"""A lane can ask for an outward action. It can never start one."""

from lanes.gate.releases import propose as propose_release
from lanes.models import Role, Run
from lanes.tools.registry import tool
from ledger.actors import Refusal


def has_actions(run: Run) -> bool:
    return run.role == Role.CODER and run.project.actions.exists()


@tool(has_actions, action="Its name. Leave it out to list them", reason="Why your ticket needs it")
def propose(run: Run, action: str = "", reason: str = "") -> str:
    """Propose a push, release, deploy or paid evaluation of your work. The person decides."""
    actions = run.project.actions.all()
    names = ", ".join(f"{known} ({known.purpose})" for known in actions)
    if not action.strip():
        return f"The project's actions: {names}."
    if not (chosen := actions.filter(name__iexact=action.strip()).first()):
        raise Refusal(f"There is no such action. The project has: {names}.")
    propose_release(run.actor, chosen, reason[:4000], run.own_ticket)
    return (
        "Proposed. Only the person can approve it, after you have finished. Go on with your work."
    )
