"""The duty of a coder or an explorer, which works in its ticket's lane."""

from dataclasses import replace

from django.db import transaction

from lanes.actions.coding import end_coding
from lanes.actions.runs import record_for
from lanes.agents import Guard
from lanes.agents.prompts.paired import SLASH_COMMANDS
from lanes.engine.launch import Assignment
from lanes.engine.outcome import Outcome
from lanes.engine.prompting import prompt_for, rules_of
from lanes.models import Ending, Lane, Project, Role, Run, Ticket
from lanes.models.project import lines
from lanes.review.standing import Standing
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.handover import Handover, catch_up, publish, take_work
from lanes.workspace.steps import Step
from lanes.workspace.untrusted import remove_tree
from ledger.actors import SENTINEL
from ledger.rules import stamp


def assign(run: Run) -> Assignment:
    project, ticket, lane = run.project, *ticket_and_lane(run)
    target = freshly_fetched(run)
    project.repository.keep(str(ticket), target)
    branches = target_branches(project, target)
    if lane.base:
        before = [catch_up(branches, users_commits(ticket))]
    else:
        before = []
        make_checkout(lane, ticket.head or target, branches)
    if project.setup_command and not lane.is_set_up:
        before.append(Step.shell("setup", project.setup_command))
    standing = Standing(ticket)
    is_coder = run.role == Role.CODER and not standing.is_planning
    guard = Guard(
        ticket.touch,
        read_only=not is_coder,
        lint_command=project.lint_command,
        allowed_commands=lines(project.allowed_commands),
        locks=is_coder,
        must_report=not standing.is_planning,
    )
    rules = rules_of(ticket)
    Run.objects.filter(pk=run.pk).update(rules=stamp(rules))
    prompt = prompt_for(run, ticket, rules)
    command = ticket.coder.command
    assignment = Assignment(lane.checkout, lane.slot, lane.port, prompt, guard, command, before)
    return replace(assignment, slash_commands=SLASH_COMMANDS) if standing.is_paired else assignment


def ticket_and_lane(run: Run) -> tuple[Ticket, Lane]:
    lane = Lane.objects.select_related("ticket").get(ticket__runs=run)
    lane.ticket.project = run.project
    return lane.ticket, lane


def freshly_fetched(run: Run) -> str:
    target = run.project.target
    if problem := target.fetch():
        with transaction.atomic():
            record_for(run, SENTINEL, "fetch", f"Could not fetch before {run}", problem)
    return target.newest()


def target_branches(project: Project, target: str) -> dict[str, str]:
    """The report's format speaks of main, whatever the target is called."""
    is_in_the_way = project.target_branch.startswith("main/")
    return {project.target_branch: target} | ({} if is_in_the_way else {"main": target})


def make_checkout(lane: Lane, start: str, branches: dict[str, str]) -> None:
    # Nothing has run in a checkout that was never whole, so nothing in it is lost.
    if lane.root.exists():
        remove_tree(lane.root)
    lane.checkout.create(start, lane.ticket.branch, branches)
    lane.base, lane.is_set_up = start, False
    lane.save(update_fields=["base", "is_set_up"])


def users_commits(ticket: Ticket) -> str | None:
    tip = ticket.project.repository.resolve(ticket.branch_ref)
    return tip if tip and tip != ticket.branch_tip else ticket.head or None


def finish(run: Run, outcome: Outcome) -> None:
    ticket, lane = ticket_and_lane(run)
    head = tip = ""
    if lane.base and run.files.started("agent"):
        Lane.objects.filter(pk=lane.pk).update(is_set_up=True)
        repository = run.project.repository
        try:
            work = take_work(lane.checkout, str(ticket), lane.base)
            head = without_code(run, lane, work) if Standing(ticket).is_planning else work.head
            publish(repository, str(ticket), ticket.branch, head)
            tip = repository.resolve(ticket.branch_ref) or ""
        except WorkspaceError as error:
            outcome = replace(
                outcome,
                ending=Ending.CRASHED,
                reason=str(error),
                has_finished=False,
                may_restart=False,
            )
    end_coding(run, outcome, head, tip)


def without_code(run: Run, lane: Lane, work: Handover) -> str:
    """Hooks can be got round. So a lane that changed before its plan was agreed is made afresh."""
    start = users_commits(lane.ticket) or lane.base
    if work.head != start or work.has_uncommitted_work:
        summary = f"Set aside what {lane} changed before its plan was agreed"
        with transaction.atomic():
            Lane.objects.filter(pk=lane.pk).update(base="")
            record_for(run, SENTINEL, "set aside", summary, f"refs/sentinel/{lane}/{work.snapshot}")
    return start
