"""A check's working files, of which only those that differ from the last run's are written.

Whatever a run added or changed is taken out before the rest is kept. Changes show in the inode's
change time, which no program can set.
"""

import json
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lanes.workspace.checkout import Checkout
from lanes.workspace.git import GitError, run_git
from lanes.workspace.untrusted import remove_tree

Stamps = dict[str, tuple[object, ...]]


@dataclass(frozen=True)
class RecycledCheckout(Checkout):
    # In Sentinel's state, out of every sandbox's reach.
    spare: Path
    as_checked_out: Stamps = field(default_factory=dict)

    @property
    def index(self) -> Path:
        return self.git_folder / "worktrees/work/index"

    def add_worktree(self, commit: str, branch: str) -> None:
        if not self.recycle(commit, branch):
            super().add_worktree(commit, branch)
            self.take_stock()
        self.spare.mkdir(parents=True, exist_ok=True)
        # With its time, by which git knows the entries that it must not take on trust.
        shutil.copy2(self.index, self.spare / "index")
        (self.spare / "conversions").write_text(self.conversions())

    def recycle(self, commit: str, branch: str) -> bool:
        files = self.spare / "work"
        if not files.exists():
            return False
        adding = ("worktree", "add", "--quiet", "--no-checkout", "-B", branch, self.work, commit)
        with suppress(GitError, OSError):
            run_git(self.root, *adding, env={"GIT_DIR": str(self.git_folder)})
            (self.work / ".git").replace(files / ".git")
            files.replace(self.work)
            shutil.copy2(self.spare / "index", self.index)
            run_git(self.work, "read-tree", "--reset", "-u", commit)
            self.take_stock()
            # Git LFS's store needs the care that a full checkout takes of it.
            is_plain = not (self.git_folder / "lfs").exists()
            if is_plain and self.conversions() == (self.spare / "conversions").read_text():
                return True
        for folder in (files, self.work, self.git_folder / "worktrees"):
            remove_tree(folder)
        return False

    def take_stock(self) -> None:
        self.as_checked_out.clear()
        pending = [str(self.work)]
        while pending:
            path = pending.pop()
            self.as_checked_out[path] = stamp = stamp_of(path)
            if stamp[0] == stat.S_IFDIR:
                pending += (f"{path}/{name}" for name in os.listdir(path) if name != ".git")

    def conversions(self) -> str:
        """What decides how git writes a file. If it changes, so may files that the diff omits."""
        stamps = self.as_checked_out.items()
        attributes = sorted(each for each in stamps if each[0].endswith("/.gitattributes"))
        return json.dumps([(self.git_folder / "config").read_text(), attributes])

    def put_away(self) -> None:
        """Call this once every process of the run has ended."""
        known, work = self.as_checked_out, str(self.work)
        # Where times are whole seconds, a quick change would not show.
        if self.root.stat().st_ctime_ns % 10**9 == 0:
            return
        with suppress(OSError):
            if stamp_of(work) != known[work]:
                return
            bin_, pending = tempfile.mkdtemp(dir=self.root), [work]
            while pending:
                folder = pending.pop()
                for path in (f"{folder}/{name}" for name in os.listdir(folder)):
                    if (stamp := stamp_of(path)) != known.get(path):
                        os.rename(path, f"{bin_}/{os.urandom(8).hex()}")
                    elif stamp[0] == stat.S_IFDIR:
                        pending.append(path)
            self.work.rename(self.spare / "work")


def stamp_of(path: str) -> tuple[object, ...]:
    status = os.lstat(path)
    kind = stat.S_IFMT(status.st_mode)
    if kind != stat.S_IFDIR:
        return kind, status.st_ino, status.st_ctime_ns
    # A folder's times move whenever a file is made in it, and its contents are looked at anyway.
    extended = os.listxattr(path) if hasattr(os, "listxattr") else []
    return kind, status.st_mode, status.st_gid, getattr(status, "st_flags", 0), extended
