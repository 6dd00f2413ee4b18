"""A worktree of a small private repository that borrows the project's objects read-only.

Once sandboxed code has run in a checkout, its config and links are that code's. From then on,
git is run in it only from inside the sandbox.
"""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace import environment, launcher
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import GitError, run_git
from lanes.workspace.recipe import DEPENDENCY_FOLDERS, Recipe
from lanes.workspace.repository import IDENTITY_SETTINGS, Repository, identity_in
from lanes.workspace.submodules import pinned_submodules, users_copy
from lanes.workspace.untrusted import remove_tree

# With these, files look in a lane as they do in the user's checkout.
SHARED_SETTINGS = rf"{IDENTITY_SETTINGS}|^core\.(autocrlf|eol)$|^filter\.lfs\."


@dataclass(frozen=True)
class Checkout:
    recipe: Recipe
    root: Path

    @property
    def work(self) -> Path:
        return self.root / "work"

    @property
    def git_folder(self) -> Path:
        return self.root / "repo.git"

    def create(self, commit: str, branch: str, other_branches: Mapping[str, str]) -> None:
        repository = self.recipe.repository
        if self.root.is_relative_to(repository.path):
            raise WorkspaceError(
                f"SENTINEL_HOME lies inside {repository.path}, which lanes cannot read. "
                "Choose a folder outside the repository."
            )
        # Something is about to run here, and its supervisor can start while git writes the files.
        launcher.warm_up()
        for folder in (self.git_folder, self.root / "tmp"):
            folder.mkdir(mode=0o700, parents=True)
        run_git(self.git_folder, "init", "--bare", *init_options(commit))
        borrow_objects(self.git_folder, repository)
        self.configure()
        # Tags come along because many builds derive their version from them.
        refs = repository.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags").data
        refs += "".join(f"{tip} refs/heads/{n}\n" for n, tip in other_branches.items()).encode()
        (self.git_folder / "packed-refs").write_bytes(refs)
        self.add_worktree(commit, branch)
        check_out_submodules(repository, self.work, commit)
        self.copy_ignored_files()
        environment.make_private_home(self.root / "home", self.recipe.private())
        # Cargo's own folder is redirected, but it also looks for settings above the work folder.
        if (cargo := Path.home() / ".cargo").is_dir():
            (self.root / ".cargo").symlink_to(cargo)

    def add_worktree(self, commit: str, branch: str) -> None:
        adding = ("worktree", "add", "--quiet", "-B", branch, self.work, commit)
        added = run_git(self.root, *adding, env={"GIT_DIR": str(self.git_folder)}, check=False)
        if added.status:
            raise GitError(f"{commit[:7]} cannot be checked out. {self.lack(added.complaint)}")
        # Git LFS makes hard links to the user's copies, through which a lane could change them.
        if (self.git_folder / "lfs").exists():
            remove_tree(self.git_folder / "lfs")

    def lack(self, complaint: str) -> str:
        if "filter lfs failed" in complaint:
            return f"Your clone may lack large files: run git lfs fetch there. {complaint}"
        if self.recipe.repository.settings(r"^remote\..*\.promisor$"):
            return f"Your clone is partial: bring its checkout up to date. {complaint}"
        return complaint

    def configure(self) -> None:
        repository = self.recipe.repository
        settings = repository.settings(SHARED_SETTINGS)
        settings["user.name"], settings["user.email"] = identity_in(settings)
        # The signing key is out of reach in the sandbox. Sentinel signs the merge instead.
        settings |= {"commit.gpgsign": "false", "tag.gpgsign": "false"}
        settings["checkout.workers"] = str(idle_cores())
        # Otherwise a lane's .lfsconfig could send the next checkout, made outside, to any host.
        settings["lfs.url"] = repository.git_folder.as_uri()
        with (self.git_folder / "config").open("a", encoding="utf-8") as config:
            config.writelines(config_entry(*setting) for setting in settings.items())
        users = repository.git_folder / "info" / "exclude"
        ours = [f"{name}/" for name in (*DEPENDENCY_FOLDERS, "__pycache__", "*.egg-info")]
        ours += ["/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path) for path in self.recipe.copied]
        (self.git_folder / "info").mkdir(exist_ok=True)
        (self.git_folder / "info" / "exclude").write_bytes(
            "\n".join([*ours, ""]).encode() + (users.read_bytes() if users.exists() else b"")
        )

    def copy_ignored_files(self) -> None:
        for name in self.recipe.copied:
            source, copy = self.recipe.file_to_copy(name), self.work / name
            if not copy.parent.resolve().is_relative_to(self.work):
                raise WorkspaceError(f"{name} cannot be copied: its folder is a link to elsewhere.")
            if not os.path.lexists(copy):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, copy)

    def variables(self, cache: Path, slot: int, port: int) -> dict[str, str]:
        home, temporary = self.root / "home", self.root / "tmp"
        own = {
            "HOME": home,
            "TMPDIR": temporary,
            # zsh ignores TMPDIR, and writes here-documents to /tmp/zsh* by default.
            "TMPPREFIX": temporary / "zsh",
            # Without it, pnpm keeps its locks in /tmp whatever TMPDIR says.
            "XDG_RUNTIME_DIR": temporary,
            "JAVA_TOOL_OPTIONS": environment.java_options(home, temporary, cache),
            "TERM": "dumb",
            "PORT": port,
            "SENTINEL_PORT": port,
            "SENTINEL_SLOT": slot,
            "SENTINEL_PROJECT": self.recipe.repository.path,
        }
        configured = {
            name: value.replace("{port}", str(port)).replace("{slot}", str(slot))
            for name, value in self.recipe.variables.items()
        }
        return (
            environment.inherited()
            | environment.get_mise_variables()
            | environment.cache_variables(cache)
            | {name: str(value) for name, value in own.items()}
            | configured
        )


def idle_cores() -> int:
    """Writing files in parallel is a third more work, which only pays on cores that are free."""
    return max(1, round((os.cpu_count() or 1) - os.getloadavg()[0]))


def config_entry(name: str, value: str) -> str:
    section, _, key = name.rpartition(".")
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'[{section}]\n{key} = "{escaped}"\n'


def init_options(commit: str) -> tuple[str, ...]:
    return (
        "--quiet",
        "--template=",
        f"--object-format={'sha1' if len(commit) == 40 else 'sha256'}",
    )


def borrow_objects(git_folder: Path, lender: Repository) -> None:
    lent = dict.fromkeys([lender.objects, lender.git_folder / "objects"])
    (git_folder / "objects/info/alternates").write_text("".join(f"{path}\n" for path in lent))
    if (lender.git_folder / "shallow").exists():
        shutil.copy(lender.git_folder / "shallow", git_folder)


def check_out_submodules(repository: Repository, work: Path, commit: str) -> None:
    if not (work / ".gitmodules").exists():
        return
    for path, pinned in pinned_submodules(repository, commit):
        folder = work / path
        if folder.resolve() != folder:
            continue
        submodule = users_copy(repository, path, [pinned])
        run_git(folder, "init", *init_options(pinned))
        borrow_objects(folder / ".git", submodule)
        run_git(folder, "checkout", "--quiet", "--detach", pinned)
        check_out_submodules(submodule, folder, pinned)
