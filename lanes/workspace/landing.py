"""Moving a branch in the user's repository without harming anything of theirs."""

import os
from pathlib import Path

from lanes.workspace.changes import changes_between, touched_paths
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import run_git
from lanes.workspace.repository import Repository

FAST_FORWARD = (
    "--ff-only",
    "--quiet",
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-verify-signatures",
    "--no-squash",
    "--commit",
)
UNFINISHED_OPERATIONS = {
    "rebase-merge/head-name": "rebased",
    "rebase-apply/head-name": "rebased",
    "BISECT_START": "bisected",
}


class BranchMovedError(WorkspaceError):
    pass


class InTheWayError(WorkspaceError):
    """The user's own work is in the way, until they move it."""


def move_branch(repository: Repository, branch: str, old: str, new: str) -> None:
    """Compare and swap. Where the branch is checked out, its index and files move with it."""
    ref = f"refs/heads/{branch}"
    refuse_if_being_rewritten(repository, branch)
    checkout = checkout_of(repository, branch)
    if repository.resolve(ref) != old:
        raise BranchMovedError(f"{branch} has moved.")
    if checkout:
        refuse_if_overlapping(repository, checkout, old, new)
        # git merge cannot compare and swap, and looking at a large checkout takes a while.
        now = run_git(checkout, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD").text
        if now != f"{old}\n{ref}":
            raise BranchMovedError(f"{branch} has moved.")
        moved = run_git(checkout, "merge", *FAST_FORWARD, new, check=False)
    else:
        moved = repository.git("update-ref", "-m", "sentinel: merge", ref, new, old, check=False)
    tip = repository.commit_of(ref)
    if repository.contains(tip, new):
        return
    if tip != old:
        raise BranchMovedError(f"{branch} has moved.")
    raise InTheWayError(f"git would not move {branch}: {moved.complaint}")


def checkout_of(repository: Repository, branch: str) -> Path | None:
    for folder, ref in repository.worktrees().items():
        if ref == f"refs/heads/{branch}" and folder.is_dir():
            return folder
    return None


def refuse_if_being_rewritten(repository: Repository, branch: str) -> None:
    for folder in (repository.git_folder, *repository.git_folder.glob("worktrees/*")):
        for name, operation in UNFINISHED_OPERATIONS.items():
            marker = folder / name
            if marker.exists() and marker.read_text().strip() in (branch, f"refs/heads/{branch}"):
                raise InTheWayError(f"{branch} is being {operation}. Finish or abort that first.")


def refuse_if_overlapping(repository: Repository, checkout: Path, old: str, new: str) -> None:
    changes = changes_between(repository, old, new)
    status = run_git(checkout, "status", "--porcelain", "-z", "--no-renames", "-uno")
    overlap = {line[3:] for line in status.fields} & set(touched_paths(changes))
    arriving = [change.path for change in changes if change.kind in ("added", "renamed")]
    # A folder in the way may hold only tracked files, which git itself sorts out.
    overlap |= {
        path
        for path in arriving
        if os.path.lexists(checkout / path) and not (checkout / path).is_dir()
    }
    if overlap:
        raise InTheWayError(
            f"The merge would overwrite your uncommitted {', '.join(sorted(overlap)[:20])} in "
            f"{checkout}. Commit or move that work, and the merge goes on by itself."
        )
