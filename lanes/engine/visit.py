"""The throwaway checkout of a reviewer or a planner."""

import tempfile
from pathlib import Path

from lanes.agents import Guard
from lanes.engine.coder import target_branches
from lanes.engine.launch import Assignment
from lanes.engine.outcome import TAIL_CHARS
from lanes.models import Run
from lanes.models.project import lines
from lanes.workspace.checkout import Checkout
from lanes.workspace.environment import free_port
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.steps import Step
from lanes.workspace.supervised import Order, Supervised
from lanes.workspace.untrusted import remove_tree


def visit(run: Run, commit: str, base: str, prompt: str, *, is_built: bool) -> Assignment:
    project = run.project
    leave(run)
    checkout = Checkout(project.recipe, run.root)
    checkout.create(commit, f"sentinel-{run.role}", target_branches(project, base or commit))
    guard = Guard(read_only=True, allowed_commands=lines(project.allowed_commands))
    command = project.agent_for(run.role).command
    assert run.slot
    assignment = Assignment(
        checkout, run.slot, free_port(), prompt, guard, command, (), "reviewers"
    )
    if is_built and project.setup_command:
        build(run, assignment)
    return assignment


def build(run: Run, assignment: Assignment) -> None:
    """Setup runs the lane's code. So it is over, with all that it started, before the agent begins,
    and whatever it left in the place of the agent's answer or settings is removed."""
    checkout, recipe = assignment.checkout, assignment.checkout.recipe
    cache = recipe.cache(assignment.cache)
    planted = [str(run.report_file), str(run.root / "agent")]
    with tempfile.TemporaryDirectory(dir=recipe.home.state) as folder:
        for step in (Step.shell("setup", recipe.setup), Step("tidy", ["rm", "-rf", *planted])):
            files = Supervised(Path(folder, step.name))
            variables = checkout.variables(cache, assignment.slot, assignment.port)
            policy, seconds = recipe.policy(checkout.root, cache), run.project.check_minutes * 60
            if not files.run(Order([step], checkout.work, variables, policy, seconds)).succeeded:
                raise WorkspaceError(files.output(step.name).strip()[-TAIL_CHARS:])


def leave(run: Run) -> None:
    if run.root.exists():
        remove_tree(run.root)
