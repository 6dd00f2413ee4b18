"""Answers what the ledger asks about projects. `ledger.projects.Projects` is the contract."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from lanes.formats.brief import BriefError
from lanes.formats.touch import Touch
from lanes.models import Project
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.repository import Repository
from ledger.actors import Refusal


def names() -> dict[int, str]:
    return dict(Project.objects.values_list("pk", "name"))


def read_patterns(text: str) -> list[str]:
    try:
        return list(Touch(text).patterns)
    except BriefError as error:
        raise Refusal(str(error).replace("TOUCH", "This list")) from error


def unmatched(project_id: int | None, patterns: Sequence[str]) -> list[str]:
    chosen = Project.objects.filter(pk=project_id) if project_id else Project.objects.all()
    try:
        targets = [(project.repository, project.target.tip()) for project in chosen]
    except WorkspaceError:
        # A repository that is out of reach says nothing about its files.
        return []
    return [p for p in patterns if targets and not any(matches(*target, p) for target in targets)]


@lru_cache(maxsize=1024)
def matches(repository: Repository, commit: str, pattern: str) -> bool:
    quote = "`" if '"' in pattern else '"'
    return any(map(Touch(f"{quote}{pattern}{quote}").allows, files(repository, commit)))


@lru_cache(maxsize=4)
def files(repository: Repository, commit: str) -> list[str]:
    return repository.files(commit)


def files_named(project_id: int, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    project = Project.objects.get(pk=project_id)
    tree = project.repository.git("ls-tree", "-r", "-z", project.target.tip())
    for line in tree.fields:
        facts, _, path = line.partition("\t")
        mode, _, blob = facts.split()
        # CLAUDE.md is often a link to AGENTS.md, and git holds only the name that a link points to.
        if mode.startswith("100") and PurePosixPath(path).name in names:
            yield path, project.repository.git("cat-file", "blob", blob).data


def merge_notes(project_id: int) -> str:
    from lanes.gate.merges import NOTES_REF

    try:
        repository = Project.objects.get(pk=project_id).repository
        listing = repository.git("notes", "--ref", NOTES_REF, "list").text
        blobs = "".join(f"{line.split()[0]}\n" for line in listing.splitlines())
        return repository.git("cat-file", "--batch=", stdin=blobs.encode()).text
    except WorkspaceError as error:
        raise Refusal(str(error)) from error
