"""Starting a supervisor's interpreter, which can be done before its run is known."""

import socket
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

PACKAGES = Path(__file__).parents[2]
# The supervisor skips Python's site set-up, which is slow, so it is told where libraries are.
LIBRARIES = Path(getattr(find_spec("psutil"), "origin", __file__)).parents[1]
BOOT = "import sys; sys.path += sys.argv[1:]; import lanes.workspace.supervisor as s; s.main()"


class Interpreter:
    """Waits for one order on its standard input, and ends if this process ends first."""

    def __init__(self, log: int = subprocess.DEVNULL) -> None:
        self.link, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-IS", "-c", BOOT, PACKAGES, LIBRARIES],
                cwd="/",
                env={},
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def hand_over(self, order: bytes, descriptors: Sequence[int]) -> None:
        """Through a socket, so that no secret is ever on disk or on a command line."""
        # If it has died, the run is found to be lost.
        with suppress(ConnectionError):
            socket.send_fds(self.link, [b"\0"], descriptors)
            self.link.sendall(order + b"\n")

    def close(self) -> None:
        """The process that was started forks the supervisor and exits, so this is quick."""
        self.link.close()
        self.process.wait()


spares: deque[Interpreter] = deque()


def warm_up() -> None:
    """Let Python start while the caller does something slow. The next run takes it."""
    if not spares:
        spares.append(Interpreter())


@contextmanager
def interpreter(log: int) -> Iterator[Interpreter]:
    taken = living_spare() or Interpreter(log)
    try:
        yield taken
    finally:
        taken.close()


def living_spare() -> Interpreter | None:
    with suppress(IndexError):
        while (spare := spares.popleft()).process.poll() is not None:
            spare.close()
        return spare
    return None
