"""A check job as JSON: written by the server, and made into the same job again by a worker."""

import base64
import os
import socket
from dataclasses import dataclass
from pathlib import Path

from lanes.audit.job import Checker, digest
from lanes.audit.runs import CheckRun
from lanes.workers.mirror import put
from lanes.workers.seals import Message, Seal
from lanes.workspace.home import Home
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository


def order_for(checker: Checker, job: CheckRun, commit: str, seal: Seal) -> Message:
    recipe = checker.recipe
    files = {name: packed(recipe.file_to_copy(name)) for name in recipe.copied}
    return {
        "project": digest([socket.gethostname(), str(recipe.home.root), recipe.key])[:12],
        "title": f"{recipe.repository.path.name} {commit[:7]}",
        "commit": commit,
        "command": job.command,
        "is_suite": job.is_suite,
        "merged": checker.merged,
        "slots": checker.slots,
        "time_limit": checker.time_limit,
        "setup": recipe.setup,
        "allowed": recipe.allowed,
        "shown": recipe.shown,
        "guarded": [str(path) for path in recipe.guarded()],
        "may_run_unsandboxed": recipe.may_run_unsandboxed,
        "secrets": seal.encrypt({"files": files, "variables": dict(recipe.variables)}),
    }


def packed(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return base64.b64encode(path.read_bytes()).decode(), status.st_mode, status.st_mtime_ns


@dataclass(frozen=True)
class WorkersRecipe(Recipe):
    # A worker may be on the server's machine, where its state and the user's checkout are.
    servers_guarded: tuple[Path, ...] = ()

    def guarded(self) -> list[Path]:
        return [*super().guarded(), *filter(os.path.exists, self.servers_guarded)]


def recipe_from(
    order: Message, seal: Seal, home: Home, repository: Repository, may_run_unsandboxed: bool
) -> Recipe:
    """It puts the files to copy where a recipe looks for them."""
    secrets = seal.decrypt(order["secrets"])
    for name, (content, mode, changed) in secrets["files"].items():
        path = repository.path / name
        put(path, base64.b64decode(content))
        path.chmod(mode & 0o777)
        # By its time, a kept install is known to have been made with this very file.
        os.utime(path, ns=(changed, changed))
    return WorkersRecipe(
        home,
        repository,
        setup=order["setup"],
        copied=tuple(secrets["files"]),
        variables=secrets["variables"],
        allowed=tuple(order["allowed"]),
        shown=tuple(order["shown"]),
        may_run_unsandboxed=may_run_unsandboxed and order["may_run_unsandboxed"],
        servers_guarded=tuple(map(Path, order["guarded"])),
    )
