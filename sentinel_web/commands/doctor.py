"""Checks what Sentinel needs of this machine, and says how to mend what is missing."""

import shutil
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings

from lanes.agents import AGENTS
from lanes.agents.executables import resolve_command
from lanes.audit.terminal import inert
from lanes.detection import installed_agents
from lanes.disk import GIGABYTE, measure_use, why_no_room
from lanes.models import Fleet, Project, Role
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.locks import is_held
from lanes.workspace.policy import Policy, why_no_sandbox
from lanes.workspace.repository import OLDEST_GIT
from lanes.workspace.steps import Step
from lanes.workspace.supervised import Order, Supervised
from sentinel_web import address

GOOD, NOTE, BAD = "ok", "note", "FIX"


class Finding(NamedTuple):
    mark: str
    subject: str
    text: str


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Exits 1 if something must be fixed."


def run(arguments: Namespace) -> int:
    marks = set()
    for check in (git, sandbox, disk, agents, projects, server):
        for finding in check():
            marks.add(finding.mark)
            print(inert(f"{finding.mark:<5}{finding.subject}: {finding.text}"), flush=True)
    return int(BAD in marks)


def git() -> Iterator[Finding]:
    if not shutil.which("git"):
        yield Finding(BAD, "git", f"It is not on PATH. Install git {OLDEST_GIT} or later.")
        return
    version = subprocess.run(["git", "version"], capture_output=True, text=True).stdout.split()[2]
    found, oldest = ([int(part) for part in v.split(".")[:2]] for v in (version, OLDEST_GIT))
    if found < oldest:
        yield Finding(
            BAD, "git", f"{version} cannot merge off-tree. Install {OLDEST_GIT} or later."
        )
    else:
        yield Finding(GOOD, "git", version)


def sandbox() -> Iterator[Finding]:
    """Tried for real, on a file that must stay hidden."""
    from lanes.audit.scratch import scratch_folder

    if reason := why_no_sandbox():
        yield Finding(BAD, "sandbox", f"{reason} Mend that, or accept the risk in Settings.")
        return
    home = settings.SENTINEL_HOME
    with scratch_folder(home) as folder:
        script = 'echo >allowed && ! head -c0 "$0" && ! echo >"$0.planted"'
        step = Step("probe", ["/bin/sh", "-c", script, str(home.state / "secret-key")])
        policy = Policy([str(home.root)], [], [str(folder)])
        probe = Supervised(folder / "run")
        held = probe.run(Order([step], folder, {"PATH": "/usr/bin:/bin"}, policy, 30)).succeeded
        complaint = (probe.output("probe") + probe.output("supervisor")).strip()[-300:]
    if held:
        yield Finding(GOOD, "sandbox", "A test process could not read or write Sentinel's state.")
    else:
        yield Finding(BAD, "sandbox", f"A test process was not confined as it must be. {complaint}")


def disk() -> Iterator[Finding]:
    fleet, root = Fleet.load(), settings.SENTINEL_HOME.root
    fleet.disk_use = measure_use()
    used, free = sum(fleet.disk_use.values()) / GIGABYTE, shutil.disk_usage(root).free / GIGABYTE
    problem = why_no_room(fleet)
    text = f"{root} holds {used:.1f} GB, and {free:.0f} GB are free. {problem}".strip()
    yield Finding(BAD if problem else GOOD, "disk", text)


def agents() -> Iterator[Finding]:
    """An agent that no project uses is only noted."""
    used = {
        (p.agent_for(role).agent, p.use_api_key) for p in Project.objects.all() for role in Role
    }
    for name, agent in AGENTS.items():
        ways = sorted(by_key for chosen, by_key in used if chosen == name)
        try:
            if agent.program and agent.is_installed():
                resolve_command(agent.program)
        except WorkspaceError as error:
            yield Finding(BAD if ways else NOTE, agent.label, str(error))
            continue
        for by_key in [] if agent.needs_command else ways or [False]:
            billing = agent.billing(by_key)
            mark = GOOD if not billing.problem else BAD if ways else NOTE
            text = billing.short_problem or billing.problem or billing.label
            yield Finding(mark, agent.label, text)
    if not installed_agents() and not any(chosen for chosen, _ in used):
        yield Finding(
            NOTE, "agents", "Lanes need one of these, or any command. `sentinel demo` does not."
        )


def projects() -> Iterator[Finding]:
    for project in Project.objects.all():
        yield Finding(*health_of(project))
    if not Project.objects.exists():
        yield Finding(NOTE, "projects", "None yet. Run `sentinel`, and its first page adds one.")


def health_of(project: Project) -> tuple[str, str, str]:
    subject, baseline = f"project {project}", project.baseline
    try:
        project.target.newest()
    except WorkspaceError as error:
        return BAD, subject, str(error)
    if not project.coder_agent:
        return BAD, subject, "It has no agent. Choose one in Settings, under Agents."
    if not baseline:
        return NOTE, subject, "Its baseline runs once the server does."
    if baseline["verdict"] == "unknown" or project.new_baseline_failures:
        causes = [hint["cause"] for hint in baseline["hints"]]
        return (
            BAD,
            subject,
            " ".join([f"Baseline: {baseline['summary']}", *causes, "See Settings."]),
        )
    return GOOD, subject, f"Baseline: {baseline['summary']}"


def server() -> Iterator[Finding]:
    if is_held(settings.SENTINEL_HOME.state / "server.lock"):
        yield Finding(GOOD, "server", f"Running at {address.origin()}. `sentinel open` signs in.")
    else:
        yield Finding(NOTE, "server", "Not running. Start it with `sentinel`.")
