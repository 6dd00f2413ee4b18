"""A coder's side of reviews and of the paired process. No tool gives a verdict."""

from lanes.actions import declarations
from lanes.models import Ending, Role, Run
from lanes.review import findings
from lanes.review.notes import coder_note
from lanes.review.plans import read_plan
from lanes.review.sections import AnswerError
from lanes.review.standing import Standing
from lanes.tools.lane import report
from lanes.tools.registry import in_role, tool
from ledger.actors import Refusal


def is_paired(run: Run) -> bool:
    return run.role == Role.CODER and Standing(run.own_ticket).is_paired


@tool(in_role(Role.CODER))
def status(run: Run) -> str:
    """See the stage that your ticket is at, and the findings that are open."""
    return coder_note(Standing(run.own_ticket)).strip() or "Do the brief, commit and report."


@tool(in_role(Role.CODER), finding="Its name, such as F-3", reason="Why it is no defect")
def dispute(run: Run, finding: str, reason: str) -> str:
    """Dispute a reviewer's finding to the person. Fix the others, and report as usual."""
    disputed = findings.dispute(run, finding, reason)
    return f"The person will decide {disputed}. Until then it keeps the ticket from being merged."


@tool(is_paired, markdown="Understanding, Approach, Segments and Out of scope")
def plan(run: Run, markdown: str) -> str:
    """Hand in your plan, before any code. Then stop."""
    if not Standing(run.own_ticket).is_planning:
        raise Refusal("The plan is agreed already. To change it, ask with the `decision` tool.")
    try:
        read_plan(markdown, run.own_ticket.touch)
    except AnswerError as error:
        raise Refusal(f"{error} Mend it and hand it in again.") from error
    declarations.submit_report(run, markdown)
    declarations.declare(run, Ending.COMPLETE, "Its plan is written.")
    return "Received. Stop now; you are resumed with the answer."


@tool(is_paired, markdown="The whole report, in the format of the brief's REPORT")
def segment_done(run: Run, markdown: str) -> str:
    """Submit the segment under way, after its last commit. Then stop."""
    if Standing(run.own_ticket).is_planning:
        raise Refusal("No plan is agreed yet. Hand one in with the `plan` tool.")
    return report(run, markdown)
