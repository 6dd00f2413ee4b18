"""A named pipe through which any process tells the server that something changed."""

import os
from collections.abc import Iterator
from contextlib import suppress


def ring(doorbell: os.PathLike[str] | str, topic: str) -> None:
    """Never blocks. With no server listening the ring is lost, and the server rereads on start."""
    with suppress(OSError):
        pipe = os.open(doorbell, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, f"{topic}\n".encode())
        finally:
            os.close(pipe)


def open_pipe(path: os.PathLike[str]) -> int:
    with suppress(FileExistsError):
        os.mkfifo(path, 0o600)
    # Holding the writing end too keeps reads from seeing an end of file between ringers.
    return os.open(path, os.O_RDWR)


def listen(pipe: int) -> Iterator[set[str]]:
    """Yield the topics rung since the last look, merged."""
    while rung := os.read(pipe, 1 << 16):
        yield set(rung.decode().split())
