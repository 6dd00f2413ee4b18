"""Options that several commands share."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lanes.models import Project
from ledger.actors import Refusal

NO_PROJECT = "There is no project yet. Add one with `sentinel project add PATH`."


def add_project_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project",
        metavar="NAME",
        help="its name or path; default: the one that holds the current folder, or the only one",
    )


def project_in(arguments: Namespace) -> Project | None:
    """The project that the option names, or else the one that the current folder implies."""
    projects = list(Project.objects.all())
    named = [project for project in projects if project.name == arguments.project]
    folder = Path(os.path.expanduser(arguments.project or ".")).resolve()
    holding = [p for p in projects if folder.exists() and folder.is_relative_to(p.path)]
    if found := named or sorted(holding, key=lambda project: -len(project.path)):
        return found[0]
    if arguments.project:
        known = ", ".join(project.name for project in projects) or "none yet"
        raise Refusal(f"There is no project {arguments.project}. Projects: {known}.")
    return projects[0] if len(projects) == 1 else None


def chosen_project(arguments: Namespace) -> Project:
    if project := project_in(arguments):
        return project
    if names := ", ".join(Project.objects.values_list("name", flat=True)):
        raise Refusal(f"Say which project with --project: {names}.")
    raise Refusal(NO_PROJECT)
