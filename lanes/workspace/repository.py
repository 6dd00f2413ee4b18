"""The user's repository, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import Output, run_git

OLDEST_GIT = "2.38"
IDENTITY_SETTINGS = r"^user\.(name|email)$"
SENTINEL_IDENTITY = ("Sentinel", "sentinel@localhost")


@dataclass(frozen=True)
class Merge:
    tree: str
    conflicts: tuple[str, ...]


@dataclass(frozen=True)
class Repository:
    path: Path
    git_folder: Path
    # When set, new objects go here, and the repository itself is never written to.
    scratch_objects: Path | None = None

    @classmethod
    def containing(cls, folder: Path) -> Repository:
        if not folder.is_dir():
            raise WorkspaceError(f"There is no folder {folder}.")
        query = ("--path-format=absolute", "--git-common-dir", "--show-toplevel")
        found = run_git(folder, "rev-parse", *query, check=False)
        if "not a git repository" in found.complaint:
            raise WorkspaceError(f"{folder} is not in a git repository. Run git init there first.")
        if "must be run in a work tree" in found.complaint:
            raise WorkspaceError(f"{folder} has no working files. Give the folder of a clone.")
        if found.status:
            raise WorkspaceError(f"git cannot open {folder}: {found.complaint}")
        git_folder, path = found.text.split("\n")[-2:]
        return cls(Path(path).resolve(), Path(git_folder).resolve())

    def writing_to(self, scratch: Path) -> Repository:
        (scratch / "info").mkdir(parents=True, exist_ok=True)
        (scratch / "info" / "alternates").write_text(f"{self.objects}\n")
        return replace(self, scratch_objects=scratch)

    @property
    def objects(self) -> Path:
        return self.scratch_objects or self.git_folder / "objects"

    def git(
        self,
        *arguments: str | Path,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        check: bool = True,
        timeout: float | None = None,
    ) -> Output:
        scratch = {"GIT_OBJECT_DIRECTORY": str(self.objects)} if self.scratch_objects else {}
        env = scratch | dict(env or {})
        return run_git(self.path, *arguments, stdin=stdin, env=env, check=check, timeout=timeout)

    def setting(self, name: str, *options: str) -> str:
        return self.git("config", *options, "--get", name, check=False).text

    def resolve(self, name: str) -> str | None:
        """The commit that `name` stands for, if there is exactly one."""
        query = ("--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return self.git("rev-parse", *query, check=False).text or None

    def commit_of(self, name: str) -> str:
        if commit := self.resolve(name):
            return commit
        raise WorkspaceError(f"{self.path} has no branch or commit named {name}.")

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}").text

    def contains(self, tip: str, commit: str) -> bool:
        return self.git("merge-base", "--is-ancestor", commit, tip, check=False).status == 0

    def merge_base(self, one: str, other: str) -> str:
        if base := self.git("merge-base", one, other, check=False).text:
            return base
        shallow = (self.git_folder / "shallow").exists()
        hint = " This clone is shallow: run git fetch --unshallow." if shallow else ""
        raise WorkspaceError(f"{one[:7]} and {other[:7]} share no history.{hint}")

    def branches(self) -> list[str]:
        listing = self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
        return listing.text.split()

    def files(self, commit: str) -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", commit).fields

    def read(self, commit: str, path: str) -> bytes | None:
        found = self.git("cat-file", "blob", f"{commit}:{path}", check=False)
        return None if found.status else found.data

    def worktrees(self) -> dict[Path, str]:
        """Every checkout of this repository, with the ref that it has checked out, if any."""
        found: dict[Path, str] = {}
        for line in self.git("worktree", "list", "--porcelain", "-z").fields:
            label, _, value = line.partition(" ")
            if label == "worktree":
                folder = Path(value)
                found[folder] = ""
            elif label == "branch":
                found[folder] = value
        return found

    def merge(self, ours: str, theirs: str) -> Merge:
        """Merge two commits without touching any checkout."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        merged = self.git("merge-tree", *options, ours, theirs, check=False)
        if not merged.data:
            raise WorkspaceError(
                f"git could not merge (Sentinel needs git {OLDEST_GIT} or later): "
                f"{merged.complaint}"
            )
        tree, *paths = merged.fields
        conflicts = tuple(dict.fromkeys(filter(None, paths)))
        # Some conflicts, such as a folder renamed two ways, belong to no single file.
        return Merge(tree, conflicts or (("(renamed folders)",) if merged.status else ()))

    def settings(self, pattern: str) -> dict[str, str]:
        found = self.git("config", "-z", "--get-regexp", pattern, check=False)
        # A name without a value means true.
        return {
            name: value if has else "true"
            for name, has, value in (field.partition("\n") for field in found.fields)
        }

    def identity(self) -> tuple[str, str]:
        return identity_in(self.settings(IDENTITY_SETTINGS))

    def make_commit(
        self, tree: str, parents: Sequence[str], message: str, *, as_user: bool = False
    ) -> str:
        env = authorship(*(self.identity() if as_user else SENTINEL_IDENTITY))
        options = [part for parent in parents for part in ("-p", parent)]
        # commit-tree ignores commit.gpgsign by itself.
        if as_user and self.setting("commit.gpgsign", "--type=bool") == "true":
            options.append("-S")
        return self.git(
            "commit-tree", *options, tree, stdin=message.encode(), env=env, timeout=120
        ).text

    def keep(self, owner: str, commit: str) -> None:
        """Pin a commit under a private ref, so that no reset or prune can take it away."""
        self.git("update-ref", f"refs/sentinel/{owner}/{commit}", commit)


def identity_in(settings: Mapping[str, str]) -> tuple[str, str]:
    """The user's name and address, or Sentinel's where git has none."""
    name, address = SENTINEL_IDENTITY
    return settings.get("user.name") or name, settings.get("user.email") or address


def authorship(name: str, address: str) -> dict[str, str]:
    variables = {f"GIT_{who}_NAME": name for who in ("AUTHOR", "COMMITTER")}
    return variables | {f"GIT_{who}_EMAIL": address for who in ("AUTHOR", "COMMITTER")}
