"""What the hooks ask on an agent's behalf."""

from lanes.actions.locks import lock_for_writing
from lanes.engine.outcome import faults_in, read_report
from lanes.models import Role, Run
from lanes.models.project import LANE_ROLES
from lanes.tools.registry import in_role, tool
from ledger.actors import Refusal


@tool(in_role(Role.CODER), is_listed=False, paths="One a line")
def may_write(run: Run, paths: str) -> str:
    lock_for_writing(run.own_ticket, paths.split("\n"))
    return ""


@tool(in_role(*LANE_ROLES), is_listed=False)
def may_stop(run: Run) -> str:
    report, problem = read_report(run)
    faults = [problem] if report is None else faults_in(run, report)
    if faults and not run.declared_ending:
        ways = (
            "Before you stop, call one of the tools `report`, `blocked`, `decision` or `handoff`."
        )
        raise Refusal(" ".join([*faults, ways]))
    return ""
