"""Reusing installed dependencies, for trees that differ in nothing that the installer looked at.

An install may build the project itself, so equal lockfiles alone do not make it the same install.
Access times tell which files it read and which folders it listed.
"""

import filecmp
import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from posixpath import dirname

from lanes.audit.paths import DEPENDENCY_FILES, RUNNER_CONFIG
from lanes.audit.reuse.packages import FOLDER, copy, differing, survey
from lanes.workspace.checkout import Checkout
from lanes.workspace.repository import Repository
from lanes.workspace.untrusted import remove_tree
from ledger.files import replacing

# Other commands may start a server or fill a database, which no copy of files brings back.
INSTALLER = re.compile(
    r"""(?:\w+=\S+\ )*(?:corepack\ |npx\ (?:-y\ )?)?"?(?:[^\s"]*/)?
    (?: (?:npm|pnpm|yarn|bun)\ (?:ci|install)
      | python[\d.]*"?\ -m\ (?:venv|pip\ install)
      | (?:uv\ pip|pip3?|poetry|pdm|bundle|composer|playwright)\ install
      | uv\ (?:sync|venv)
      | printf\ .*\.pth
    )(?:\ .*)?""",
    re.X,
)
# Where installers write: the checkout and the run's own home folder.
PLACES = ("work", "home")
NEVER_READ = 1
RECORD = "install.json"


def split_setup(setup: str) -> tuple[str, str]:
    """The leading commands that only install dependencies, and the rest."""
    if re.search(r"[;|\n`(#]|(?<!&)&(?!&)", setup):
        return "", setup
    steps = [step.strip() for step in setup.split("&&")]
    for number, step in enumerate(steps):
        if not INSTALLER.fullmatch(step) or step.count('"') % 2 or step.count("'") % 2:
            return " && ".join(steps[:number]), " && ".join(steps[number:])
    return setup, ""


@dataclass(frozen=True)
class Record:
    """What the kept install was made from, what it looked at, and what it wrote."""

    key: str
    tree: str
    made: list[str]
    read: list[str]
    unread_folders: list[str]

    @classmethod
    def load(cls, kept: Path) -> Record | None:
        return cls(**json.loads((kept / RECORD).read_text())) if (kept / RECORD).exists() else None

    def save(self, kept: Path) -> None:
        with replacing(kept / RECORD) as file:
            file.write(json.dumps(asdict(self)).encode())

    def serves(self, repository: Repository, key: str, tree: str) -> bool:
        return key == self.key and not self.tells_apart(repository, self.tree, tree)

    def tells_apart(self, repository: Repository, one: str, other: str) -> bool:
        """Whether two trees differ in something that the installer looked at."""
        options = ("-r", "-z", "--name-status", "--no-renames", one, other)
        difference = repository.git("diff-tree", *options, check=False)
        read, unread = set(self.read), set(self.unread_folders)
        fields = difference.fields
        for status, path in zip(fields[::2], fields[1::2], strict=True):
            if f"work/{path}" in read or path in DEPENDENCY_FILES or path in RUNNER_CONFIG:
                return True
            folder = dirname(f"work/{path}")
            while folder not in read and folder not in unread:
                folder = dirname(folder)
            if status != "M" and folder in read:
                return True
        return difference.status != 0


@dataclass
class Install:
    """One checkout's dealings with the kept install. `key` stands for all but the tree."""

    checkout: Checkout
    tree: str
    key: str
    kept: Path

    def restore(self) -> bool:
        record = Record.load(self.kept)
        if not record or not record.serves(self.checkout.recipe.repository, self.key, self.tree):
            return False
        root, made = self.checkout.root, set(record.made)
        for path in (root / name for name in made if dirname(name) not in made):
            # The tree under audit may have put a file there, or a link on the way.
            if os.path.lexists(path) or not path.parent.is_dir() or path != path.resolve():
                return False
        copy(self.kept / "install", root, record.made)
        return True

    def watch(self) -> None:
        for name in self.watched():
            path = self.checkout.root / name
            os.utime(path, ns=(NEVER_READ, path.lstat().st_mtime_ns), follow_symlinks=False)
        self.before = self.watched()
        # Surveying has just listed every folder.
        self.times_work = self.was_read("work")
        for name in (name for name, stamp in self.before.items() if stamp == FOLDER):
            path = self.checkout.root / name
            os.utime(path, ns=(NEVER_READ, path.stat().st_mtime_ns))

    def keep(self) -> None:
        """Call this once the installer and all that it started have ended."""
        root = self.checkout.root
        read = {name for name in self.before if self.was_read(name)} | {"work"}
        after = self.watched()
        # Through git, the installer could have read anything.
        if not self.times_work or "work/.git" in read or differing(self.before, after):
            return
        made = differing(after, self.before)
        (self.kept / RECORD).unlink(missing_ok=True)
        remove_tree(self.kept / "install")
        for name in (name for name, stamp in self.before.items() if stamp == FOLDER):
            (self.kept / "install" / name).mkdir(parents=True)
        copy(root, self.kept / "install", made)
        read |= self.cloned([name for name in made if after[name] != FOLDER])
        unread = [name for name in self.before.keys() - read if self.before[name] == FOLDER]
        Record(self.key, self.tree, made, sorted(read), unread).save(self.kept)

    def watched(self) -> dict[str, int]:
        stamps: dict[str, int] = {}
        for place in PLACES:
            found = survey(self.checkout.root / place)
            stamps |= {place: FOLDER} | {f"{place}/{name}": found[name] for name in found}
        return stamps

    def was_read(self, name: str) -> bool:
        path = self.checkout.root / name
        return not os.path.lexists(path) or path.lstat().st_atime_ns != NEVER_READ

    def cloned(self, made: list[str]) -> set[str]:
        """Some file systems copy a file without reading it."""
        root = self.checkout.root
        by_size: dict[int, list[str]] = {}
        for name in (name for name, stamp in self.before.items() if stamp != FOLDER):
            by_size.setdefault((root / name).lstat().st_size, []).append(name)
        by_size.pop(0, None)
        return {
            name
            for output in (root / each for each in made)
            for name in by_size.get(output.lstat().st_size, ())
            if output.is_file() and (root / name).is_file()
            if filecmp.cmp(output, root / name, shallow=False)
        }
