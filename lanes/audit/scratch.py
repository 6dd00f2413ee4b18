"""Folders that last as long as one run, and the slots that limit how many run at once."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from lanes.workspace import locks
from lanes.workspace.home import Home
from lanes.workspace.untrusted import remove_tree

LOOK_AGAIN_SECONDS = 0.02


@contextmanager
def scratch_folder(home: Home, name: str = "") -> Iterator[Path]:
    """A `name` must be the caller's alone. What a killed process left under it is removed."""
    folder = home.checks / (name or secrets.token_hex(4))
    # Under the parent's lock, so that a sweep cannot see the folder before it is held.
    with locks.locked(home.state / "checks.lock"):
        if folder.exists():
            with locks.locked(folder):
                remove_tree(folder)
        folder.mkdir()
        held = locks.try_lock(folder)
    assert held is not None
    try:
        yield folder
    finally:
        remove_tree(folder)
        os.close(held)


def sweep_scratch_folders(home: Home) -> None:
    """Remove what a killed process left behind."""
    with locks.locked(home.state / "checks.lock"):
        for folder in home.checks.iterdir():
            try:
                held = locks.try_lock(folder)
            except OSError:
                continue
            if held is not None:
                remove_tree(folder)
                os.close(held)


@contextmanager
def free_slot(prefix: Path, count: int, cancel: Event) -> Iterator[int | None]:
    """Hold the first of `count` numbered slots to come free. None once `cancel` is set."""
    while not cancel.is_set():
        for number in range(1, count + 1):
            if (held := locks.try_lock(Path(f"{prefix}-{number}"))) is not None:
                try:
                    yield number
                finally:
                    os.close(held)
                return
        cancel.wait(LOOK_AGAIN_SECONDS)
    yield None
