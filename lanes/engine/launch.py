"""Starting a run's agent in the sandbox, under a supervisor that outlives the server."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.conf import settings

from lanes.agents import AGENTS, LINE_FILE, Guard, Launch, repository_instructions
from lanes.models import Run
from lanes.tools import tools_for
from lanes.workspace.authorship import Answer
from lanes.workspace.checkout import Checkout
from lanes.workspace.interception import can_intercept
from lanes.workspace.policy import why_no_sandbox
from lanes.workspace.steps import Clerk, Step
from lanes.workspace.supervised import PACKAGES, Order
from lanes.workspace.untrusted import remove_tree

# Real agents print whole files, and the session id and the result must never be cut out.
OUTPUT_LIMIT = 500_000_000
CLERK_VARIABLES = (
    "PATH",
    "HOME",
    "LANG",
    "TZ",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "SENTINEL_MODELS",
)


@dataclass(frozen=True)
class Assignment:
    checkout: Checkout
    slot: int
    port: int
    prompt: str
    guard: Guard
    # For an agent that is a plain command.
    command: str = ""
    # Run first, in the same sandbox. A step named "setup" is the project's setup command.
    before: Sequence[Step] = ()
    # Whose package cache it uses.
    cache: str = "coders"
    slash_commands: Mapping[str, str] = field(default_factory=dict)
    # For a reviewer: the files that the lane changed.
    changed: Sequence[str] = ()


def launch(run: Run, assignment: Assignment) -> None:
    project, checkout, home = run.project, assignment.checkout, settings.SENTINEL_HOME
    cache = checkout.recipe.cache(assignment.cache)
    variables = checkout.variables(cache, assignment.slot, assignment.port)
    variables |= {"SENTINEL_TICKET": str(run.ticket or ""), "SENTINEL_ROLE": run.role}
    if run.briefing.exists():
        remove_tree(run.briefing)
    run.briefing.mkdir()
    answer = witnessed_answer(run, assignment)
    prepared = AGENTS[run.agent].prepare(
        Launch(
            assignment.prompt,
            checkout.work,
            state=checkout.root / "agent",
            briefing=run.briefing,
            report=run.report_file,
            path=variables["PATH"],
            model=run.model,
            command=assignment.command,
            session=run.resumes.session if run.resumes else "",
            instructions=repository_instructions(project.repository, project.target_branch),
            use_api_key=project.use_api_key,
            guard=assignment.guard,
            tools=tools_for(run),
            mcp_servers=project.mcp_servers.get(run.role, {}),
            slash_commands=assignment.slash_commands,
            max_turns=project.max_turns,
            max_dollars=project.max_dollars,
            exclusive=home.exclusive,
        )
    )
    order = Order(
        [*assignment.before, *prepared.steps],
        checkout.work,
        variables,
        checkout.recipe.policy(checkout.root, cache, home.exclusive, readable=prepared.readable),
        time_limit=project.max_minutes * 60,
        output_limit=OUTPUT_LIMIT,
        clerk=clerk_for(run),
        silence_limit=run.silence_minutes * 60,
        answer=answer,
        private_server=prepared.private_server,
    )
    run.files.start(order, home.doorbell, str(run))
    run.prompt_file.write_text(assignment.prompt, errors="replace")


def witnessed_answer(run: Run, assignment: Assignment) -> Answer | None:
    """Any other reviewer answers in its own output, which the lane's code cannot reach."""
    if not run.reviews_by_file or why_no_sandbox() or not can_intercept():
        return None
    run.answer_folder.mkdir()
    work = assignment.checkout.work.resolve()
    return Answer(str(run.answer_folder), assignment.command, str(work), assignment.changed)


def clerk_for(run: Run) -> Clerk:
    """The run's number is on the clerk's command line, so a call can speak for no other run."""
    variables = {name: os.environ[name] for name in CLERK_VARIABLES if name in os.environ}
    variables |= {"SENTINEL_HOME": str(settings.SENTINEL_HOME.root), "PYTHONPATH": str(PACKAGES)}
    argv = [sys.executable, "-P", "-m", settings.CLERK_MODULE, str(run.pk)]
    return Clerk(argv, variables, run.briefing / LINE_FILE)
