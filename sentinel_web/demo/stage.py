import shlex
import sys
from dataclasses import asdict
from pathlib import Path

from lanes.actions.projects import add_project
from lanes.actions.tickets import add_ticket, start_ticket
from lanes.formats.brief import Brief
from lanes.models import Project, Run, Ticket
from lanes.workspace.git import run_git
from lanes.workspace.repository import SENTINEL_IDENTITY, authorship
from ledger.actors import COMMAND_LINE
from sentinel_web.demo.agent import write
from sentinel_web.demo.scripts import SCRIPTS, SHOP
from sentinel_web.demo.tour import AGENT

DONE = "full suite green; a test covers it"


def scripted(module: str) -> str:
    root = Path(__file__).parents[2]
    boot = f"import sys; sys.path.append({str(root)!r}); import {module} as m; m.main()"
    return shlex.join([sys.executable, "-IS", "-c", boot])


def set_the_stage(folder: Path) -> None:
    write(folder, SHOP)
    run_git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    run_git(folder, "config", "commit.gpgsign", "false")
    run_git(folder, "add", "--all")
    run_git(folder, "commit", "--message", "Open the shop", env=authorship(*SENTINEL_IDENTITY))
    project = Project(
        name="demo-shop",
        path=str(folder),
        target_branch="main",
        test_command=f"{shlex.quote(sys.executable)} -m unittest -v",
        coder_agent="command",
        coder_model="scripted",
        coder_command=scripted(AGENT),
        reviewer_agent="command",
        reviewer_model="scripted",
        reviewer_command=scripted("sentinel_web.demo.reviewer"),
        variables=f"PYTHON={sys.executable}",
        check_slots=2,
    )
    add_project(COMMAND_LINE, project)
    for script in SCRIPTS:
        brief = Brief(script.task, script.touch, "no new dependencies", DONE, script.about)
        ticket = add_ticket(COMMAND_LINE, Ticket(project=project, **asdict(brief)))
        start_ticket(COMMAND_LINE, ticket)


def stop_the_agents() -> None:
    for run in Run.objects.filter(ended_at=None):
        run.files.stop()
        run.files.wait()
