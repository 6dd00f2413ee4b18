"""Starting, stopping and waiting for a supervised run, from any process and after any restart."""

import fcntl
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace import doorbell
from lanes.workspace.authorship import Answer
from lanes.workspace.launcher import PACKAGES, interpreter
from lanes.workspace.locks import is_held, locked
from lanes.workspace.policy import Policy
from lanes.workspace.steps import Clerk, Exit, How, Step

__all__ = ["PACKAGES", "Clerk", "Order", "Supervised"]


@dataclass(frozen=True)
class Order:
    steps: Sequence[Step]
    folder: Path
    variables: Mapping[str, str]
    policy: Policy | None
    time_limit: float
    output_limit: int = 16_000_000
    clerk: Clerk | None = None
    # How long the last step may go without output or a tool call.
    silence_limit: float | None = None
    # Either of these two needs `can_intercept`.
    answer: Answer | None = None
    # A program of the last step that is to take connections only from itself.
    private_server: Path | None = None


@dataclass(frozen=True)
class Supervised:
    """`folder` is in Sentinel's state, out of the sandboxed code's reach."""

    folder: Path

    @property
    def marker(self) -> str:
        return hashlib.sha256(bytes(self.folder)).hexdigest()[:24]

    @property
    def record(self) -> Path:
        return self.folder / "exit.json"

    def log(self, step: str) -> Path:
        return self.folder / f"{step}.log"

    def output(self, step: str) -> str:
        return self.log(step).read_bytes().decode(errors="replace") if self.started(step) else ""

    def doubt(self) -> str:
        """Why the `Answer` of a run that has ended may not be its own."""
        return self.output("doubt")

    def started(self, step: str) -> bool:
        return self.log(step).exists()

    def run(self, order: Order) -> Exit:
        """Run to the end. If this process dies first, the run ends with it."""
        with self._launch(order, detached=False, topic=""):
            return self.wait()

    def start(self, order: Order, bell: Path, topic: str) -> None:
        """Start a run that outlives this process. Each step, output and the end ring `topic`."""
        with self._launch(order, detached=True, topic=topic, doorbell=str(bell)):
            pass

    @contextmanager
    def _launch(self, order: Order, **options: object) -> Iterator[None]:
        self.folder.mkdir(exist_ok=True)
        fields = vars(order) | options | {"marker": self.marker, "files": self.folder.absolute()}
        with ExitStack() as launched:
            # The supervisor is handed this lock, and so holds it for exactly as long as it lives.
            with locked(self.folder / "alive") as lock, self.log("supervisor").open("wb") as log:
                self.record.unlink(missing_ok=True)
                supervisor = launched.enter_context(interpreter(log.fileno()))
                with open(doorbell.open_pipe(self.folder / "stop"), "rb", buffering=0) as stop:
                    descriptors = (lock, stop.fileno(), log.fileno())
                    supervisor.hand_over(json.dumps(fields, default=str).encode(), descriptors)
            yield

    def stop(self) -> None:
        doorbell.ring(self.folder / "stop", "stop")

    def is_alive(self) -> bool:
        """Never blocks. Once it is false, `wait` says how the run ended, and clears up after it."""
        return not self.record.exists() and is_held(self.folder / "alive")

    def wait(self) -> Exit:
        self.folder.mkdir(exist_ok=True)
        with locked(self.folder / "alive", fcntl.LOCK_SH):
            if self.record.exists():
                how, *rest = json.loads(self.record.read_text())
                return Exit(How(how), *rest)
        from lanes.workspace.processes import end_all

        end_all(self.marker)
        return Exit(How.LOST)
