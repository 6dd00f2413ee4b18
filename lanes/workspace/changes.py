"""What differs between two commits, whatever any .gitattributes file says about it."""

from collections.abc import Iterable
from dataclasses import dataclass

from lanes.workspace.git import Output
from lanes.workspace.repository import Repository

ABSENT = "000000"
LINK = "120000"
SUBMODULE = "160000"


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    old_path: str
    old_mode: str
    mode: str
    old_blob: str
    blob: str
    # None for binary files.
    added: int | None
    removed: int | None

    @property
    def kind(self) -> str:
        if self.old_mode == ABSENT:
            return "added"
        if self.mode == ABSENT:
            return "deleted"
        return "renamed" if self.path != self.old_path else "modified"


def run_diff(repository: Repository, command: str, *arguments: str) -> Output:
    # A work tree and an index that hold no attributes file, so `* -diff` hides nothing.
    nowhere = repository.git_folder / "refs"
    env = {
        "GIT_DIR": str(repository.git_folder),
        "GIT_WORK_TREE": str(nowhere),
        "GIT_INDEX_FILE": str(nowhere / "no-index"),
    }
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules=none")
    return repository.git("-C", nowhere, command, *options, *arguments, env=env)


def changes_between(repository: Repository, base: str, head: str) -> list[Change]:
    options = ("-r", "-z", "-M", "--raw", "--numstat", "--no-abbrev")
    fields = iter(run_diff(repository, "diff-tree", *options, base, head).fields)
    # Git prints every raw record first, then the line counts in the same order.
    records: list[tuple[str, str, str, str, str, str]] = []
    changes: list[Change] = []
    for field in fields:
        if field.startswith(":"):
            old_mode, mode, old_blob, blob, status = field[1:].split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            records.append((path, old_path, old_mode, mode, old_blob, blob))
            continue
        added, removed, path = field.split("\t", 2)
        if not path:
            next(fields), next(fields)
        counts = (None, None) if added == "-" else (int(added), int(removed))
        changes.append(Change(*records[len(changes)], *counts))
    return changes


def touched_paths(changes: Iterable[Change]) -> list[str]:
    """Both ends of a rename count."""
    return sorted({path for change in changes for path in (change.old_path, change.path)})
