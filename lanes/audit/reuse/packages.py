"""The package cache of check runs: each run starts from the same kept state, whatever came before.

Runs write to a live folder. A pristine twin lies out of their reach, and only what a run changed
is copied back. Changes show in the inode's change time, which no program can set.
"""

import json
import os
import shutil
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace.untrusted import remove_tree
from ledger.files import replacing

FOLDER = 0
Stamps = dict[str, int]


@dataclass(frozen=True)
class PackageCache:
    live: Path
    kept: Path

    @property
    def pristine(self) -> Path:
        return self.kept / "packages"

    @property
    def record(self) -> Path:
        return self.kept / "packages.json"

    def restore(self) -> None:
        """Undo whatever has been done to the live folder since `keep`."""
        if not self.record.exists():
            remove_tree(self.kept)
            self.pristine.mkdir(parents=True)
            self.remember({})
        known, found = json.loads(self.record.read_text()), survey(self.live)
        if found != known:
            remove(self.live, differing(found, known))
            copy(self.pristine, self.live, differing(known, found))
            self.remember(survey(self.live))

    def keep(self) -> None:
        known, found = json.loads(self.record.read_text()), survey(self.live)
        if found != known:
            # If this is cut short, the next run starts from nothing rather than from half.
            self.record.unlink()
            remove(self.pristine, differing(known, found))
            copy(self.live, self.pristine, differing(found, known))
            self.remember(found)

    def remember(self, stamps: Stamps) -> None:
        with replacing(self.record) as file:
            file.write(json.dumps(stamps).encode())


def survey(root: Path) -> Stamps:
    """Everything beneath `root`, each folder before its contents. Links are not followed."""
    stamps: Stamps = {}
    pending = [""]
    while pending:
        prefix = pending.pop()
        folder = f"{root}/{prefix}"
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            os.chmod(folder, 0o700)
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    stamps[prefix + entry.name] = FOLDER
                    pending.append(f"{prefix}{entry.name}/")
                else:
                    status = entry.stat(follow_symlinks=False)
                    stamps[prefix + entry.name] = status.st_ino << 64 | status.st_ctime_ns
    return stamps


def differing(stamps: Stamps, others: Stamps) -> list[str]:
    return [name for name, stamp in stamps.items() if others.get(name) != stamp]


def remove(root: Path, names: list[str]) -> None:
    for path in (root / name for name in reversed(names)):
        if path.is_dir() and not path.is_symlink():
            path.rmdir()
        else:
            path.unlink(missing_ok=True)


def copy(source: Path, destination: Path, names: Iterable[str]) -> None:
    """Pipes and sockets are left out."""
    for name in names:
        mode = os.lstat(source / name).st_mode if os.path.lexists(source / name) else 0
        if stat.S_ISDIR(mode):
            (destination / name).mkdir()
        elif stat.S_ISREG(mode) or stat.S_ISLNK(mode):
            shutil.copy2(source / name, destination / name, follow_symlinks=False)
