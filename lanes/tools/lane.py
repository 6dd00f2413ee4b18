"""The tools of an agent that works on a ticket."""

from lanes.actions import declarations
from lanes.engine.outcome import faults_in
from lanes.engine.prompting import first_prompt, rules_of
from lanes.models import Ending, Role, Run
from lanes.models.project import LANE_ROLES
from lanes.tools.registry import in_role, tool
from ledger.actors import Refusal

in_a_lane = in_role(*LANE_ROLES)


@tool(in_a_lane)
def brief(run: Run) -> str:
    """Read your brief again, as it now stands, with the person's rules."""
    return first_prompt(run.own_ticket, rules_of(run.own_ticket))


@tool(in_a_lane, text="One line")
def progress(run: Run, text: str) -> str:
    """Log the step that you have just finished or are starting."""
    declarations.log_progress(run, text)
    return "Logged."


@tool(in_a_lane, markdown="The whole report, in the format of the brief's REPORT")
def report(run: Run, markdown: str) -> str:
    """Submit your report, after your last commit. Then stop."""
    if faults := faults_in(run, markdown):
        raise Refusal(" ".join([*faults, "Mend it and submit it again."]))
    declarations.submit_report(run, markdown)
    return "Received. Sentinel checks it once you have stopped."


@tool(in_a_lane, reason="What stands in the way, and what you tried")
def blocked(run: Run, reason: str) -> str:
    """Say that you cannot do the task honestly. Then stop."""
    declarations.declare(run, Ending.BLOCKED, reason)
    return "The person will see it. Stop now."


@tool(in_a_lane, question="The choice, the options and the one that you would take")
def decision(run: Run, question: str) -> str:
    """Ask the person for a decision. Then stop; you are resumed with the answer."""
    declarations.declare(run, Ending.NEEDS_DECISION, question)
    return "The person will see it. Stop now."


@tool(in_role(Role.CODER), paths="Paths or globs, as in TOUCH", reason="Why the task needs them")
def scope(run: Run, paths: str, reason: str) -> str:
    """Ask to change files outside TOUCH. Then stop; you are resumed with the answer."""
    declarations.ask_for_scope(run, paths, reason)
    return "Only the person can grant that. Commit what you have, and stop now."


@tool(
    in_a_lane,
    done="What is finished",
    remaining="What is left, next step first",
    tried="What did not work",
)
def handoff(run: Run, done: str, remaining: str, tried: str = "") -> str:
    """Hand the ticket to a fresh agent in this worktree, when your context is low. Then stop."""
    sections = {"Done": done, "Remaining": remaining, "Tried": tried}
    text = "\n\n".join(f"{name}: {text.strip()}" for name, text in sections.items() if text.strip())
    declarations.hand_off(run, text)
    return "Your successor will get it. Stop now."
