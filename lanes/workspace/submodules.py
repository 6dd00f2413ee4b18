"""Submodules come from the user's own copies, and never from a remote."""

from collections.abc import Iterable, Iterator

from lanes.workspace.changes import SUBMODULE
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.repository import Repository


def pinned_submodules(repository: Repository, commit: str) -> Iterator[tuple[str, str]]:
    """The path and the commit of each one that the user has checked out."""
    for line in repository.git("ls-tree", "-r", "-d", "-z", commit).fields:
        details, _, path = line.partition("\t")
        mode, _, pinned = details.split()
        if mode == SUBMODULE and (repository.path / path / ".git").exists():
            yield path, pinned


def users_copy(repository: Repository, path: str, needed: Iterable[str]) -> Repository:
    submodule = Repository.containing(repository.path / path)
    for commit in sorted(set(needed)):
        if not submodule.resolve(commit):
            raise WorkspaceError(
                f"Your copy of the submodule {path} lacks commit {commit[:7]}. Fetch it there."
            )
    return submodule
