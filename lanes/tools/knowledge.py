"""Shared memory, and proposals for rules."""

from lanes.actions.declarations import refuse_past_allowance
from lanes.formats.touch import Touch
from lanes.models import Role, Run
from lanes.models.project import LANE_ROLES
from lanes.tools.registry import in_role, tool
from ledger import rules
from memory import notes
from memory.models import State
from memory.prompt import notes_answer

# A reviewer's tools can be called by the lane's code that it runs, so it only reads.
may_write = in_role(*LANE_ROLES, Role.PLANNER)


@tool(in_role(*Role), query="A question, an identifier, a path or an error message")
def recall(run: Run, query: str) -> str:
    """Search what earlier agents and the person have noted in this project."""
    under_review = run.ticket_id if run.role == Role.REVIEWER else None
    return notes_answer(run.project_id, query, not_from=under_review)


@tool(may_write, text="One finding that stands by itself", paths="The files that it concerns")
def note(run: Run, text: str, paths: str = "") -> str:
    """Note a finding, which every other agent can recall at once."""
    refuse_past_allowance(run)
    kept = notes.add_note(
        run.actor,
        run.project_id,
        text,
        ticket_id=run.ticket_id,
        commit=(run.ticket and run.ticket.head) or run.project.seen_target,
        paths=Touch(paths).patterns,
    )
    if kept.state == State.WITHDRAWN:
        return f"Not kept: {kept} said the same, and was withdrawn."
    return f"Kept as {kept}."


@tool(may_write, text="The rule, in a sentence", reason="What happened that calls for it")
def propose_rule(run: Run, text: str, reason: str) -> str:
    """Propose a rule for all agents in this project. Only the person can enact it."""
    rule = rules.propose_rule(run.actor, run.project_id, text, reason, ticket_id=run.ticket_id)
    if rule.state != rule.State.PROPOSED:
        return f"Not proposed: {rule} says the same, and is {rule.get_state_display().lower()}."
    return "Proposed. It binds nobody until the person enacts it."
