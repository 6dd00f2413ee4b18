"""The reconciler. Each tick reads the database and starts what is due, so a crash loses nothing."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import closing
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from lanes.engine import bell
from lanes.engine.due import due_jobs
from lanes.engine.job import Job
from lanes.engine.scheduler import start_what_is_ready
from lanes.workspace import doorbell
from ledger.actors import Refusal

log = logging.getLogger(__name__)
LONGEST_WAIT = 60.0
REST_AFTER_ERROR = 5.0
REST_AFTER_REFUSAL = 0.2


class Running(NamedTuple):
    job: Job
    cancel: Event
    thread: Thread


class Rest(NamedTuple):
    job: Job
    until: float


class Engine:
    def __init__(self) -> None:
        # Only the ticking thread touches these two. Others write to the inbox.
        self.running: dict[str, Running] = {}
        self.resting: dict[str, Rest] = {}
        self.inbox: SimpleQueue[Rest | None] = SimpleQueue()
        self.stopping = Event()
        self.ticker = Thread(target=self.keep_ticking, name="engine", daemon=True)

    def start(self, tell_browsers: Callable[[set[str]], object]) -> None:
        pipe = doorbell.open_pipe(settings.SENTINEL_HOME.doorbell)
        Thread(target=self.answer_the_door, args=(pipe, tell_browsers), daemon=True).start()
        self.ticker.start()

    def stop(self) -> None:
        """Agents run on. The next engine finds them."""
        self.stopping.set()
        self.inbox.put(None)
        bell.announce()
        if self.ticker.is_alive():
            self.ticker.join()

    def answer_the_door(self, pipe: int, tell_browsers: Callable[[set[str]], object]) -> None:
        for topics in doorbell.listen(pipe):
            if self.stopping.is_set():
                break
            if bell.CHANGE in topics:
                self.inbox.put(None)
            for event in filter(None, map(bell.listeners.get, topics)):
                event.set()
            tell_browsers(topics)
        os.close(pipe)

    def keep_ticking(self) -> None:
        with closing(connection):
            while not self.stopping.is_set():
                try:
                    wait = self.tick()
                except Exception:
                    log.exception("The engine could not read or write its database.")
                    wait = REST_AFTER_ERROR
                self.await_news(wait)
        self.wind_down()

    def tick(self) -> float:
        """Returns the seconds until the clock alone could make something due."""
        wait = start_what_is_ready() or LONGEST_WAIT
        due = {job.key: job for job in due_jobs()}

        def is_due(job: Job) -> bool:
            return job.key in due and due[job.key].aim == job.aim

        for running in self.running.values():
            if not is_due(running.job):
                running.cancel.set()
        now = time.monotonic()
        self.resting = {k: r for k, r in self.resting.items() if r.until > now and is_due(r.job)}
        for key, job in due.items():
            if key not in self.running and key not in self.resting:
                self.begin(job)
        return min([wait, *(rest.until - now for rest in self.resting.values())])

    def begin(self, job: Job) -> None:
        cancel = Event()
        thread = Thread(target=self.perform, args=(job, cancel), name=job.key, daemon=True)
        thread.start()
        self.running[job.key] = Running(job, cancel, thread)

    def perform(self, job: Job, cancel: Event) -> None:
        try:
            with closing(connection):
                rest = job.work(cancel) or 0
        except Refusal:
            # It lost a race with another change. The next tick sees how things stand.
            rest = REST_AFTER_REFUSAL
        except Exception:
            log.exception("%s failed, and will be tried again.", job.key)
            rest = REST_AFTER_ERROR
        self.inbox.put(Rest(job, time.monotonic() + rest))

    def await_news(self, seconds: float) -> None:
        try:
            news = [self.inbox.get(timeout=seconds)]
        except Empty:
            return
        news += [self.inbox.get() for _ in range(self.inbox.qsize())]
        for rest in filter(None, news):
            del self.running[rest.job.key]
            self.resting[rest.job.key] = rest

    def wind_down(self) -> None:
        for running in self.running.values():
            running.cancel.set()
        for event in list(bell.listeners.values()):
            event.set()
        deadline = time.monotonic() + 3
        for running in self.running.values():
            running.thread.join(max(deadline - time.monotonic(), 0))
