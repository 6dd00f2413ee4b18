"""`sentinel audit`: one audit, with no server, database or project."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lanes.audit.job import Checker
from lanes.audit.scratch import scratch_folder, sweep_scratch_folders
from lanes.audit.standard import Standard
from lanes.audit.subject import Subject
from lanes.audit.verdict import Check, worst
from lanes.runners import Commands, Counts, detect_commands
from lanes.workspace.checkout import Checkout
from lanes.workspace.recipe import Recipe


@contextmanager
def subject_in(
    checker: Checker, standard: Standard, base: str, head: str, *, setup: str | None = None
) -> Iterator[Subject]:
    """With no test command, that and a missing `setup` are detected.

    Trial trees go to a scratch folder, so that the repository stays as it was.
    """
    recipe = checker.recipe
    target, commit = recipe.repository.commit_of(base), recipe.repository.commit_of(head)
    sweep_scratch_folders(recipe.home)
    with scratch_folder(recipe.home) as scratch:
        recipe = replace(recipe, repository=recipe.repository.writing_to(scratch / "objects"))
        if not standard.test_command:
            detected = detect_at(recipe, target, scratch / "target")
            standard = replace(standard, test_command=detected.test)
            setup = detected.setup if setup is None else setup
        checker = replace(checker, recipe=replace(recipe, setup=setup or ""))
        yield Subject(checker, standard, base, target, commit)


def detect_at(recipe: Recipe, target: str, scratch: Path) -> Commands:
    """In CI the working files are the lane's, and a lane must not choose how it is tested."""
    repository, folder = recipe.repository, recipe.repository.path
    changed = repository.git("diff-index", "--name-only", target, "--").data
    if changed:
        checkout = Checkout(recipe, scratch)
        checkout.create(target, "sentinel-detect", {})
        folder = checkout.work
        for source in recipe.dependency_folders():
            link = folder / source.name
            if not link.exists() and not link.is_symlink():
                link.symlink_to(source)
    return detect_commands(folder, repository.files(target))


def as_json(subject: Subject, checks: Sequence[Check]) -> dict[str, Any]:
    store = subject.checker.store
    runs = dict.fromkeys(run for check in checks for run in check.runs)
    return {
        "verdict": worst(check.verdict for check in checks),
        "commit": subject.commit,
        "base": subject.base,
        "target": subject.target,
        "claimed_success": subject.claimed_success,
        "setup": subject.checker.recipe.setup,
        "test": subject.standard.test_command,
        "suite": asdict(subject.lane_run.counts or Counts(0, 0, 0)),
        "checks": [asdict(check) for check in checks],
        "logs": {run: str(store.files(run).folder) for run in runs},
    }
