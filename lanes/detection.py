"""What a repository and this machine suggest for a new project. Nothing here is saved."""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from lanes.agents import AGENTS
from lanes.models import Project
from lanes.runners import Commands, detect_commands
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.repository import Repository
from lanes.workspace.upstream import Target, likely_target

LOCAL_SETTINGS = re.compile(
    r"(^|/)(\.env[^/]*|[^/]+\.env|[^/]*[._-]local\.\w+|local_settings\.py)$"
)
MAX_OFFERS = 12
REMOTE_ADDRESS = re.compile(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:")


def detect_project(typed_path: str, branch: str | None = None) -> Project:
    repository = repository_at(typed_path)
    branch = branch or likely_target(repository)
    Target(repository, branch).tip()
    commands = commands_for(repository, branch)
    project = Project(
        name=repository.path.name,
        path=str(repository.path),
        target_branch=branch,
        setup_command=commands.setup,
        test_command=commands.test,
    )
    project.use_for_every_role(next(iter(installed_agents()), ""))
    return project


def commands_for(repository: Repository, branch: str) -> Commands:
    return detect_commands(repository.path, repository.files(f"refs/heads/{branch}"))


def better_commands(project: Project) -> Commands | None:
    """The detected ones, if those in use differ from them and prove little or nothing."""
    if project.baseline.get("verdict") != "unknown" and not names_no_tests(project):
        return None
    try:
        found = commands_for(project.repository, project.target_branch)
    except WorkspaceError:
        return None
    # Where none is detected, a setup that the person wrote is still needed.
    found = Commands(setup=found.setup or project.setup_command, test=found.test)
    in_use = Commands(setup=project.setup_command, test=project.test_command)
    return found if found.test and found != in_use else None


def names_no_tests(project: Project) -> bool:
    """Its suite is green by its exit code alone."""
    return bool(project.baseline.get("summary", "").startswith("exit code 0"))


def repository_at(typed: str) -> Repository:
    # File managers and shells wrap a copied path in quotes.
    typed = typed.strip().strip("\"'")
    if REMOTE_ADDRESS.match(typed):
        raise WorkspaceError("Sentinel works on a local clone. Run git clone, and give its folder.")
    folder = Path(os.path.realpath(os.path.expanduser(typed)))
    try:
        return Repository.containing(folder)
    except WorkspaceError as error:
        if not (clones := clones_near(folder)):
            raise
        meant = " or ".join(map(str, clones))
        raise WorkspaceError(f"{folder} is not a git repository. Did you mean {meant}?") from error


def clones_near(folder: Path) -> list[Path]:
    """Those in it; or, if it is not there, those with a name like its own."""
    if os.path.exists(folder / ".git"):
        return []
    if os.path.isdir(folder):
        return sorted(found.parent for found in folder.glob("*/.git"))[:3]
    names = [found.parent.name for found in folder.parent.glob("*/.git")]
    return [folder.with_name(name) for name in get_close_matches(folder.name, names)]


def installed_agents() -> list[str]:
    return [name for name, a in AGENTS.items() if not a.needs_command and a.is_installed()]


def files_worth_copying(repository: Repository) -> list[str]:
    """Ignored files that look like local settings."""
    query = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return list(filter(LOCAL_SETTINGS.search, repository.git(*query).fields))[:MAX_OFFERS]
