"""Reading and removing what sandboxed code left behind, without following where it points."""

import errno
import os
import stat
import subprocess
from io import BufferedReader
from pathlib import Path

from lanes.workspace.errors import WorkspaceError


class UnreadableError(WorkspaceError):
    """The message completes a sentence that starts with the file's name."""


def open_plain_file(path: Path, limit: int) -> BufferedReader:
    """Only the last part of `path` may be under the sandboxed code's control."""
    try:
        # O_NONBLOCK, because opening a named pipe would otherwise wait for ever.
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        causes = {errno.ENOENT: "was not written", errno.ELOOP: "is a link, not a file"}
        cause = causes.get(error.errno or 0, f"cannot be opened: {error.strerror}")
        raise UnreadableError(cause) from error
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
        os.close(descriptor)
        raise UnreadableError("is not a plain file")
    if status.st_size > limit:
        os.close(descriptor)
        raise UnreadableError(f"has {status.st_size:,} bytes; the limit is {limit:,}")
    return os.fdopen(descriptor, "rb")


def read_plain_file(path: Path, limit: int) -> bytes:
    with open_plain_file(path, limit) as file:
        return file.read(limit)


def remove_tree(folder: Path) -> None:
    """Links are removed, never followed. Unlike shutil.rmtree, rm copes with any depth."""
    # Read-only folders, as Go leaves them, must be opened up first.
    script = 'rm -rf -- "$1" || { chmod -R -- u+rwX "$1"; rm -rf -- "$1"; }'
    command = ["/bin/sh", "-c", script, "sh", str(folder)]
    done = subprocess.run(command, capture_output=True, errors="replace")
    if done.returncode:
        raise WorkspaceError(f"{folder} cannot be removed: {done.stderr.strip()[-300:]}")
