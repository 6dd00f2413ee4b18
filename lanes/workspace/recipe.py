"""How one project's code is made ready to run, and what that code may reach."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.home import Home
from lanes.workspace.policy import Policy, is_public, why_no_sandbox
from lanes.workspace.private_paths import private_paths, trusted_code
from lanes.workspace.repository import Repository

DEPENDENCY_FOLDERS = (".venv", "venv", "node_modules")
DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")
SOCKET_NAME = re.compile(r"sock|PGSQL")


@dataclass(frozen=True)
class Recipe:
    home: Home
    repository: Repository
    setup: str = ""
    # Ignored files to copy from the user's checkout.
    copied: tuple[str, ...] = ()
    # Values may hold {port} and {slot}.
    variables: Mapping[str, str] = field(default_factory=dict)
    # Further files, folders and sockets that the person has opened. Folders may end in a slash.
    allowed: tuple[str, ...] = ()
    # Private files that the person lets it read, such as a package registry's login.
    shown: tuple[str, ...] = ()
    may_run_unsandboxed: bool = False

    @property
    def key(self) -> str:
        return hashlib.sha256(bytes(self.repository.path)).hexdigest()[:12]

    def cache(self, users: str) -> Path:
        """Coders and checks get separate caches, so that a coder cannot doctor a check's tools."""
        folder = self.home.caches / self.key / users
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def file_to_copy(self, name: str) -> Path:
        source = self.repository.path / name
        if not source.is_file():
            raise WorkspaceError(f"{source} is on the list of files to copy, but is missing.")
        return source

    def guarded(self) -> list[Path]:
        """What no setting can open."""
        checkouts = [folder.resolve() for folder in self.repository.worktrees()]
        return [self.home.root, self.repository.path, self.repository.git_folder, *checkouts]

    def private(self) -> set[Path]:
        return set(private_paths()) - {real(path) for path in self.shown}

    def why_not_allow(self, path: Path) -> str:
        """Empty if `path` can be made writable without opening anything that must stay hidden."""
        if not os.path.isabs(os.path.expanduser(path)):
            return f"{path} cannot be allowed, because it does not start with / or ~/."
        path = real(path)
        for kept in (*self.guarded(), *sorted(private_paths()), *trusted_code()):
            if kept.is_relative_to(path) or path.is_relative_to(kept):
                return f"{path} cannot be allowed, because {kept} must stay out of reach."
        return ""

    def allowed_paths(self) -> list[Path]:
        """Checked for every run, since what lies beneath a path can change after it was allowed."""
        paths = {Path(os.path.expanduser(line)): line.endswith("/") for line in self.allowed}
        for path, is_folder in paths.items():
            if refusal := self.why_not_allow(path):
                raise WorkspaceError(f"{refusal} Take it off the project's allowed paths.")
            make_if_missing(path, is_folder)
        # A link inside an allowed folder may be a lane's own, so it opens nothing further.
        return [
            path
            for path in paths
            if not any(
                path.is_relative_to(other) and real(path) != real(other) / path.relative_to(other)
                for other in paths
            )
        ]

    def policy(self, *writable: Path, readable: Iterable[Path] = ()) -> Policy | None:
        """None where there is no sandbox and the person has accepted that."""
        if reason := why_no_sandbox():
            if self.may_run_unsandboxed:
                return None
            raise WorkspaceError(f"{reason} Nothing runs until you accept that in Settings.")
        git_folder = self.repository.git_folder
        readable = [
            *map(Path.resolve, readable),
            self.repository.objects,
            *self.dependency_folders(),
        ]
        readable += object_stores(git_folder)
        devices = [Path("/dev", name) for name in DEVICES]
        opened = [*writable, *devices, *self.allowed_paths()]
        return Policy(
            hidden=[str(path) for path in (*self.guarded(), *self.private(), "/dev")],
            readable=[str(path) for path in readable],
            writable=[os.path.realpath(path) for path in opened],
        )

    def dependency_folders(self) -> list[Path]:
        checkout = self.repository.path
        folders = [checkout / name for name in DEPENDENCY_FOLDERS]
        folders += [marker.parent for marker in checkout.glob("*/pyvenv.cfg")]
        # A link is left out: a merged lane could have pointed it anywhere.
        return [folder for folder in folders if folder.is_dir() and not folder.is_symlink()]


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def make_if_missing(path: Path, is_folder: bool) -> None:
    """The kernel can allow only what exists. A missing socket is left for its server to make."""
    with suppress(OSError):
        if is_folder:
            path.mkdir(parents=True)
        elif is_public(str(path.parent)) and not SOCKET_NAME.search(path.name):
            path.touch(exist_ok=False)


def object_stores(git_folder: Path) -> Iterator[Path]:
    """Those of submodules too, but not their config, whose addresses may hold passwords."""
    if (git_folder / "HEAD").is_file():
        yield from (git_folder / "objects", git_folder / "lfs" / "objects")
        git_folder /= "modules"
    for inner in git_folder.glob("*/"):
        yield from object_stores(inner)
