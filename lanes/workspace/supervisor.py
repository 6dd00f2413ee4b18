"""The small detached process that sandboxes a run, owns its descendants and records its end.

It is started by `launcher.py`. It imports little, since a run may have to wait for it.
"""

import ctypes
import json
import math
import os
import resource
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

from lanes.workspace import doorbell, policy, switchboard
from lanes.workspace.steps import (
    CALL_BEGAN,
    FILE_LOCKS_LIMIT,
    MARKER,
    Clerk,
    Exit,
    How,
    Step,
    brand,
)
from ledger.files import replacing

if TYPE_CHECKING:
    from lanes.workspace.interception import Interceptor

SET_CHILD_SUBREAPER = 36
KEPT_TAIL_BYTES = 1 << 16
COMMAND_NOT_FOUND = 127
RING_SECONDS = 0.03
# Below this, a gap between the clocks is only the wall clock being corrected.
SHORTEST_SLEEP = 1


def in_background(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class Bell:
    """Thins rings, but there is always one after the last piece of news."""

    def __init__(self, path: str, topic: str) -> None:
        self.path, self.topic = path, topic
        self.news = threading.Event()
        if topic:
            in_background(self.ring_on_news)

    def ring(self) -> None:
        if self.topic:
            doorbell.ring(self.path, self.topic)

    def ring_on_news(self) -> None:
        while self.news.wait():
            self.news.clear()
            self.ring()
            time.sleep(RING_SECONDS)


class Supervisor:
    """Limits are measured with time.monotonic, which stands still while the machine sleeps."""

    def __init__(self, order: dict[str, Any]) -> None:
        self.order = order
        self.confine = policy.prepare(policy.Policy(*order["policy"])) if order["policy"] else None
        self.events: SimpleQueue[int | None] = SimpleQueue()
        self.copiers: list[threading.Thread] = []
        self.bell = Bell(order.get("doorbell", ""), order["topic"])
        self.heard: dict[str, float] = {}
        self.calls, self.last_call = 0, 0.0
        self.interceptor = interceptor_for(order)
        if self.interceptor:
            in_background(self.interceptor.attend)

    def run(self) -> Exit:
        in_background(self.stop_when_readable, self.order["stop_pipe"])
        if not self.order["detached"]:
            in_background(self.stop_when_readable, sys.stdin.fileno())
        clock_gap = time.time() - time.monotonic()
        deadline = time.monotonic() + self.order["time_limit"]
        seconds: dict[str, float] = {}
        steps = [Step(*fields) for fields in self.order["steps"]]
        for step in steps:
            started = self.heard[step.name] = time.monotonic()
            self.start(step, is_last=step is steps[-1])
            silence_limit = self.order["silence_limit"] if step is steps[-1] else None
            how, status = self.await_end(step, deadline, silence_limit or math.inf)
            seconds[step.name] = time.monotonic() - started
            if status != 0:
                break
        self.end_descendants()
        for copier in self.copiers:
            copier.join(timeout=5)
        slept = time.time() - time.monotonic() - clock_gap
        if self.interceptor and self.interceptor.doubt:
            with open("doubt.log", "w", errors="replace") as doubt:
                doubt.write(self.interceptor.doubt)
        return Exit(how, step.name, status, seconds, slept if slept >= SHORTEST_SLEEP else 0)

    def await_end(self, step: Step, deadline: float, silence: float) -> tuple[How, int | None]:
        while (now := time.monotonic()) < deadline:
            heard = now if self.calls else max(self.heard[step.name], self.last_call)
            if now >= heard + silence:
                return How.STALLED, None
            with suppress(Empty):
                status = self.events.get(timeout=min(deadline - now, heard + silence - now, 3600))
                return How.STOPPED if status is None else How.EXITED, status
        return How.TIMED_OUT, None

    def count_calls(self, link: int) -> None:
        """Returns once the switchboard has answered its last call and ended."""
        while news := os.read(link, 1):
            self.last_call = time.monotonic()
            self.calls += 1 if news == CALL_BEGAN else -1
        self.calls = 0

    def stop_when_readable(self, descriptor: int) -> None:
        os.read(descriptor, 1)
        self.events.put(None)

    def confine_and_enlist(self) -> None:
        if self.confine:
            self.confine()
        if self.interceptor:
            self.interceptor.enlist()

    def start(self, step: Step, *, is_last: bool) -> None:
        log = open(f"{step.name}.log", "wb", buffering=0)  # noqa: SIM115
        self.bell.news.set()
        pipes = {name: pipe_holding(secret) for name, secret in step.secrets.items()}
        variables = {**self.order["variables"], **step.variables, MARKER: self.order["marker"]}
        try:
            process = subprocess.Popen(
                step.argv,
                cwd=self.order["folder"],
                env=variables | {name: str(pipe) for name, pipe in pipes.items()},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=list(pipes.values()),
                start_new_session=True,
                preexec_fn=self.confine_and_enlist
                if is_last and self.interceptor
                else self.confine,
            )
        except (OSError, subprocess.SubprocessError) as error:
            log.write(f"Could not start {step.argv[0]}: {error}\n".encode(errors="replace"))
            self.events.put(COMMAND_NOT_FOUND)
            return
        in_background(feed, process.stdin, step.stdin)
        in_background(self.reap_until, process)
        self.copiers.append(in_background(self.copy_output, step, process.stdout, log))

    def reap_until(self, process: subprocess.Popen[bytes]) -> None:
        """Orphans are handed to this process, and must be reaped like the step itself."""
        with suppress(ChildProcessError):
            while (ended := os.wait())[0] != process.pid:
                pass
            process.returncode = os.waitstatus_to_exitcode(ended[1])
            self.events.put(process.returncode)

    def copy_output(self, step: Step, output: IO[bytes], log: IO[bytes]) -> None:
        """Past the limit only the end is kept, as that is where runners put their summary."""
        room, tail, past_limit = self.order["output_limit"], b"", 0
        with log:
            while chunk := os.read(output.fileno(), 1 << 16):
                self.heard[step.name] = time.monotonic()
                kept, rest = chunk[:room], chunk[room:]
                room -= log.write(kept)
                tail, past_limit = (tail + rest)[-KEPT_TAIL_BYTES:], past_limit + len(rest)
                if kept:
                    self.bell.news.set()
            if past_limit > len(tail):
                log.write(f"\n[Sentinel left out {past_limit - len(tail):,} bytes here]\n".encode())
            log.write(tail)

    def end_descendants(self) -> None:
        if sys.platform == "linux":
            try:
                os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                # A subreaper with no child has no descendant.
                return
        from lanes.workspace.processes import end_all

        end_all(self.order["marker"], os.getpid())
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def interceptor_for(order: dict[str, Any]) -> Interceptor | None:
    if order["answer"]:
        from lanes.workspace.authorship import Answer
        from lanes.workspace.witness import Witness

        return Witness(Answer(*order["answer"]))
    if order["private_server"]:
        from lanes.workspace.doorman import Doorman

        return Doorman(order["private_server"])
    return None


def feed(pipe: IO[bytes], text: str) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write(text.encode(errors="replace"))


def pipe_holding(secret: str) -> int:
    reading, writing = os.pipe()
    os.write(writing, secret.encode())
    os.close(writing)
    return reading


def await_order() -> dict[str, Any]:
    with socket.socket(fileno=os.dup(0)) as caller:
        descriptors = socket.recv_fds(caller, 1, 3)[1]
    if not descriptors:
        sys.exit()
    lock, stop_pipe, log = descriptors
    os.dup2(log, 1)
    os.dup2(log, 2)
    order: dict[str, Any] = json.loads(sys.stdin.buffer.readline())
    os.chdir(order["files"])
    return order | {"lock": lock, "stop_pipe": stop_pipe}


def main() -> None:
    order = await_order()
    link = None
    if order["clerk"]:
        link = switchboard.start(Clerk(*order["clerk"]), [order["lock"], order["stop_pipe"]])
    if os.fork():
        os._exit(0)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        with suppress(ValueError):
            resource.setrlimit(FILE_LOCKS_LIMIT, (brand(order["marker"]), resource.RLIM_INFINITY))
    supervisor = Supervisor(order)
    calls = link and in_background(supervisor.count_calls, link.fileno())
    ended = supervisor.run()
    if link and calls:
        with suppress(OSError):
            link.shutdown(socket.SHUT_WR)
        calls.join()
    with replacing("exit.json") as record:
        record.write(json.dumps(ended).encode())
    os.close(order["lock"])
    supervisor.bell.ring()
    os._exit(0)
