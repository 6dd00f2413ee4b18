"""Ending every process of a run. psutil checks start times, so a reused id is never signalled."""

import os
import resource
import sys
import time
from contextlib import suppress

import psutil

from lanes.workspace.steps import FILE_LOCKS_LIMIT, MARKER, brand

GRACE_SECONDS = 1.0
PATIENCE_SECONDS = 30


def end_all(marker: str, ancestor: int | None = None) -> None:
    """End the descendants of `ancestor`, and any process that carries the run's marker."""
    asked: set[psutil.Process] = set()
    deadline = time.monotonic() + GRACE_SECONDS
    # One that runs as another user, or is stuck in the kernel, must not hold up the record.
    while (remaining := find(marker, ancestor)) and time.monotonic() < deadline + PATIENCE_SECONDS:
        # Parents first, or a shell would see its command end and go on to the next.
        for process in sorted(remaining, key=start_of):
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= remaining
        time.sleep(0.01)


def start_of(process: psutil.Process) -> tuple[float, int]:
    with suppress(psutil.Error):
        return process.create_time(), process.pid
    return 0, process.pid


def find(marker: str, ancestor: int | None) -> set[psutil.Process]:
    descendants = set(psutil.Process(ancestor).children(recursive=True)) if ancestor else set()
    found = set()
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            ours = process in descendants or is_marked(process, marker)
            if ours and process.status() != psutil.STATUS_ZOMBIE:
                found.add(process)
    return found


def is_marked(process: psutil.Process, marker: str) -> bool:
    if sys.platform == "linux" and resource.prlimit(process.pid, FILE_LOCKS_LIMIT)[0] == brand(
        marker
    ):
        return True
    return bool(process.environ().get(MARKER) == marker)
