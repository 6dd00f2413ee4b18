"""Check runs as pure jobs: a tree and a command in, a result out, and equal jobs run only once."""

import hashlib
import json
import platform
import re
import secrets
import shutil
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import Event
from typing import NamedTuple

from lanes.audit.execution import CANCELLED, Execution
from lanes.audit.paths import DEPENDENCY_FILES
from lanes.audit.reuse.installs import Record
from lanes.audit.runs import CheckRun, RunStore
from lanes.audit.scratch import free_slot
from lanes.workspace import environment
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository

# Raise this whenever a change here could make the same tree give another result.
PROCEDURE = 3
DEFAULT_TIME_LIMIT = 30 * 60


class Merged(NamedTuple):
    """A commit that the target contains, and the command that tests it."""

    commit: str
    test_command: str


@dataclass(frozen=True)
class Checker:
    recipe: Recipe
    slots: int = 1
    time_limit: float = DEFAULT_TIME_LIMIT
    # Once set, the running job ends at once and later ones do not start. All have a problem.
    cancel: Event | None = None
    # Only runs of this commit may leave packages and installs for later runs.
    merged: Merged | None = None

    @property
    def store(self) -> RunStore:
        return RunStore(self.recipe.home)

    def run(
        self, commit: str, command: str, *, fresh: bool = False, is_suite: bool = True
    ) -> CheckRun:
        """Unless `fresh`, an earlier result for an equal tree is the answer."""
        job = CheckRun("", self.recipe.repository.tree_of(commit), command, is_suite=is_suite)
        return self.answer(job, commit, self.key(job), fresh)

    def rerun(self, commit: str, first: CheckRun) -> CheckRun:
        """The second attempt. It is kept beside the first, and never takes its place."""
        job = CheckRun("", first.tree, first.command, is_suite=first.is_suite)
        return self.answer(job, commit, f"after-{first.id}", fresh=False)

    def once(self, commit: str, command: str, is_suite: bool) -> CheckRun:
        """A run that is nobody's answer here, as a worker makes for its server."""
        job = CheckRun("", self.recipe.repository.tree_of(commit), command, is_suite=is_suite)
        return self.answer(job, commit, "", fresh=True)

    def latest(self, first: CheckRun) -> CheckRun:
        return self.store.known(f"after-{first.id}") or first

    def answer(self, job: CheckRun, commit: str, key: str, fresh: bool) -> CheckRun:
        if not fresh and (known := self.store.known(key)):
            return known
        slots = self.recipe.home.state / "slots" / self.recipe.key
        with free_slot(slots, self.slots, self.cancel or Event()) as slot:
            if slot is None:
                return self.saved(replace(job, id=secrets.token_hex(8), problem=CANCELLED), key)
            # Whoever held the slot may just have run the same job.
            if not fresh and (known := self.store.known(key)):
                return known
            self.fill_cache(slot, job, commit)
            return self.saved(self.execute(job, commit, slot), key)

    def fill_cache(self, slot: int, job: CheckRun, commit: str) -> None:
        """Run the merged commit first, if this slot has not yet seen its dependencies."""
        if self.merged is None:
            return
        repository = self.recipe.repository
        pins = pins_of(repository, self.merged.commit)
        if not pins and not self.recipe.setup:
            return
        seen = self.execution(slot).kept / f"seen-{digest([pins, self.recipe.setup])}"
        if seen.exists():
            if commit != self.merged.commit:
                self.renew_install(slot, job.tree, self.merged.commit)
            return
        if (commit, job.command) != self.merged:
            tree = repository.tree_of(self.merged.commit)
            first = CheckRun("", tree, self.merged.test_command)
            run, key = self.execute(first, self.merged.commit, slot), self.key(first)
            if run.problem == CANCELLED:
                return
            self.store.save(run, None if self.store.known(key) else key)
        seen.parent.mkdir(parents=True, exist_ok=True)
        seen.touch()

    def renew_install(self, slot: int, tree: str, merged: str) -> None:
        """Where the target has outgrown the kept install, make one there that `tree` can use."""
        kept, repository = self.execution(slot).kept, self.recipe.repository
        record = Record.load(kept / "cache")
        if not record or record.serves(repository, self.install_key, tree):
            return
        tried = kept / "renewed"
        attempt = f"{merged} {self.install_key}"
        if tried.exists() and tried.read_text() == attempt:
            return
        if not record.tells_apart(repository, merged, tree):
            tried.write_text(attempt)
            job = CheckRun("", repository.tree_of(merged), "true", is_suite=False)
            self.store.save(self.execute(job, merged, slot), None)

    @property
    def install_key(self) -> str:
        return self.key(CheckRun("", "", ""))

    def execution(self, slot: int) -> Execution:
        return Execution(self.recipe, slot, self.time_limit, self.cancel or Event())

    def execute(self, job: CheckRun, commit: str, slot: int) -> CheckRun:
        run = replace(job, id=secrets.token_hex(8))
        trusted = self.merged is not None and commit == self.merged.commit
        try:
            if not run.command:
                raise WorkspaceError("No test command is set, and none was detected.")
            install_key = self.install_key if self.recipe.setup else ""
            return self.execution(slot).run(run, commit, install_key, trusted)
        except (WorkspaceError, OSError) as error:
            return replace(run, problem=str(error))

    def saved(self, run: CheckRun, key: str) -> CheckRun:
        self.store.save(run, key if key and run.problem != CANCELLED else None)
        return run

    def key(self, job: CheckRun) -> str:
        recipe = self.recipe
        copied = {name: fingerprint(recipe.repository.path / name) for name in recipe.copied}
        settings = [recipe.key, recipe.setup, dict(recipe.variables), recipe.allowed, recipe.shown]
        machine = self.machine(job)
        return digest([PROCEDURE, job.tree, job.command, job.is_suite, settings, copied, machine])

    def machine(self, job: CheckRun) -> list[object]:
        recipe = self.recipe
        words = sorted(set(re.findall(r"[\w./+-]+", f"{recipe.setup} {job.command}")))
        programs = [program for word in words if (program := shutil.which(word))]
        toolchain = [(program, fingerprint(Path(program))) for program in programs]
        for folder in recipe.dependency_folders():
            holders = [folder, *folder.glob("lib/*/site-packages")]
            toolchain += [(str(path), fingerprint(path)) for path in holders]
        return [platform.release(), environment.inherited(), toolchain]


@lru_cache(maxsize=16)
def pins_of(repository: Repository, commit: str) -> tuple[str, ...]:
    """Git's entries for the manifests and lockfiles."""
    entries = repository.git("ls-tree", "-r", "-z", commit).fields
    return tuple(entry for entry in entries if entry.partition("\t")[2] in DEPENDENCY_FILES)


def digest(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def fingerprint(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None
