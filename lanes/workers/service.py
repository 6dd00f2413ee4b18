"""The worker's process: Celery takes its jobs, and it shows its card until it is stopped."""

import logging
import os
import platform
import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event, Lock, Thread

from lanes.audit.job import digest, fingerprint
from lanes.workers.broker import BEAT_SECONDS, TASK, UNREACHABLE, Broker, Card, queue_of
from lanes.workers.line import Line, LineDeadError
from lanes.workers.seals import BadSealError, Message
from lanes.workers.workshop import Workshop
from lanes.workspace import environment
from lanes.workspace.errors import WorkspaceError

log = logging.getLogger(__name__)
# Beyond the slots, so that a job which has to wait can still tell its server that it has arrived.
SPARE_THREADS = 32


class Service:
    def __init__(self, broker: Broker, workshop: Workshop, name: str) -> None:
        self.broker, self.workshop = broker, workshop
        system = f"{platform.system()} {platform.release()} {platform.machine()}"
        cores = os.cpu_count() or 1
        self.card = Card(secrets.token_hex(8), name, system, toolchain(), workshop.slots, cores)
        self.seen: set[str] = set()
        self.running: dict[str, str] = {}
        self.finished = 0
        self.stopping, self.showing = Event(), Lock()

    def serve(self) -> None:
        """Until SIGTERM or Ctrl-C. Running jobs are then given up, and the server moves them."""
        celery = self.broker.celery
        # Its threads look tasks up in the default app.
        celery.set_default()

        def check(signed: object) -> None:
            self.take(str(signed).encode(errors="replace"))

        celery.task(check, name=TASK, shared=False)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self.stop)
        celery.WorkController(
            hostname=self.card.id,
            queues=[queue_of(self.card.id)],
            ready_callback=self.begin_showing,
            pool_cls="threads",
            concurrency=self.card.slots + SPARE_THREADS,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()

    def stop(self, *_: object) -> None:
        self.stopping.set()
        with self.showing, suppress(*UNREACHABLE):
            self.broker.withdraw(self.card.id)
        sys.exit()

    def begin_showing(self, _: object) -> None:
        self.show()
        log.info("%s is ready for jobs from %s.", self.card.name, self.broker.config.address)
        Thread(target=self.keep_showing, daemon=True).start()

    def keep_showing(self) -> None:
        while not self.stopping.wait(BEAT_SECONDS):
            self.show()

    def show(self) -> None:
        jobs, load = tuple(self.running.values()), round(os.getloadavg()[0], 1)
        with self.showing, suppress(*UNREACHABLE):
            if not self.stopping.is_set():
                self.broker.show(replace(self.card, jobs=jobs, load=load, finished=self.finished))

    def take(self, signed: bytes) -> None:
        try:
            order = self.broker.seal.verify(f"job for {self.card.id}", signed)
        except BadSealError:
            log.warning("Refused a job that was not signed with this worker's key.")
            return
        if order["id"] in self.seen:
            log.warning("Refused a job that had been sent before.")
            return
        self.seen.add(order["id"])
        try:
            with Line(self.broker, order["id"], "worker", self.stopping).open() as line:
                self.do(order, line)
        except (LineDeadError, *UNREACHABLE):
            log.info("Dropped %s.", order["title"])

    def do(self, order: Message, line: Line) -> None:
        try:
            with self.listed(order):
                self.workshop.do(order, line)
        except (WorkspaceError, OSError) as error:
            log.warning("Could not run %s: %s", order["title"], error)
            line.send("problem", text=str(error))

    @contextmanager
    def listed(self, order: Message) -> Iterator[None]:
        log.info("Running %s.", order["title"])
        self.running[order["id"]] = order["title"]
        try:
            yield
        finally:
            del self.running[order["id"]]
        self.finished += 1
        log.info("Finished %s.", order["title"])


def toolchain() -> str:
    """A folder's time moves when a program in it is installed or upgraded."""
    folders = [fingerprint(Path(folder)) for folder in os.get_exec_path()]
    return digest([platform.platform(), environment.inherited(), folders])[:16]
