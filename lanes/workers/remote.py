"""A checker whose runs happen on workers."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from threading import Event

from lanes.audit.execution import CANCELLED
from lanes.audit.job import Checker
from lanes.audit.runs import CheckRun
from lanes.audit.scratch import scratch_folder
from lanes.workers.broker import BEAT_SECONDS, UNREACHABLE, Card
from lanes.workers.cargo import Part, parts_of
from lanes.workers.line import Line, LineDeadError
from lanes.workers.orders import order_for
from lanes.workers.pool import Pool
from lanes.workers.seals import Message
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.untrusted import remove_tree

# A job may be what kills its workers.
MOST_ATTEMPTS = 3


@dataclass(frozen=True, kw_only=True)
class RemoteChecker(Checker):
    pool: Pool
    # Takes the kind and the summary of a ledger entry.
    record: Callable[[str, str], None]
    # Asked until a job leaves, since the person may change their mind. If not, it runs here.
    may_send: Callable[[], bool]

    def machine(self, job: CheckRun) -> list[object]:
        """Which worker will run it is not known yet, so `known` looks at that."""
        return ["workers"]

    def known(self, key: str) -> CheckRun | None:
        """A result stands while a worker has the toolchain that gave it, or none can say."""
        if run := self.store.known(key):
            toolchains = {worker.toolchain for worker in self.pool.roster().workers}
            return run if run.toolchain in toolchains or not toolchains else None
        return None

    def answer(self, job: CheckRun, commit: str, key: str, fresh: bool) -> CheckRun:
        def work(cancel: Event) -> CheckRun:
            # An equal job may have ended since the look below.
            known = None if fresh else self.known(key)
            return known or self.send_out(job, commit, key, cancel)

        cancel = self.cancel or Event()
        if fresh:
            return work(cancel)
        run = self.known(key)
        if not run and not cancel.is_set():
            run = self.pool.flights.share(key, work, cancel)
        return run or self.without_result(job, key, CANCELLED)

    def send_out(self, job: CheckRun, commit: str, key: str, cancel: Event) -> CheckRun:
        def is_wanted() -> bool:
            return not cancel.is_set() and self.may_send()

        losses: list[str] = []
        while len(losses) < MOST_ATTEMPTS:
            try:
                with self.pool.seat(self.recipe.key, self.slots, is_wanted) as worker:
                    if worker:
                        return self.saved(self.attempt(job, commit, worker, cancel), key)
                here = Checker(self.recipe, self.slots, self.time_limit, cancel, self.merged)
                return here.answer(job, commit, here.key(job), fresh=True)
            except LineDeadError as error:
                if cancel.is_set():
                    return self.without_result(job, key, CANCELLED)
                assert worker
                losses.append(f"{worker.name} {error}")
                then = "It runs again." if len(losses) < MOST_ATTEMPTS else "It is unknown."
                self.record(
                    "worker_lost", f"Worker {losses[-1]} while checking {commit[:7]}. {then}"
                )
            except UNREACHABLE:
                cancel.wait(BEAT_SECONDS)
            except (WorkspaceError, OSError) as error:
                return self.without_result(job, key, str(error))
            self.pool.doubt_roster()
        return self.without_result(job, key, f"No worker finished it: {'; '.join(losses)}.")

    def without_result(self, job: CheckRun, key: str, problem: str) -> CheckRun:
        return self.saved(replace(job, id=secrets.token_hex(8), problem=problem), key)

    def attempt(self, job: CheckRun, commit: str, worker: Card, cancel: Event) -> CheckRun:
        """Each has an id of its own, so a late answer to an earlier one is never heard."""
        run_id, broker = secrets.token_hex(8), self.pool.broker
        parts = parts_of(self.recipe.repository, [commit, *(self.merged or ())[:1]])
        order = order_for(self, job, commit, broker.seal)
        order |= {"id": run_id, "parts": [part.describe() for part in parts]}
        refusal = f"Refused a result for {commit[:7]}, sent as {worker.name}: it did not verify"
        refuse_once = cache(partial(self.record, "refused", refusal))
        folder = self.store.files(run_id).folder
        try:
            with Line(broker, run_id, "server", cancel, refuse_once).open() as line:
                broker.send_job(worker.id, order)
                while (answer := line.receive(folder))["kind"] == "lack":
                    self.supply(line, parts, answer["parts"])
        except BaseException:
            remove_tree(folder)
            raise
        run = replace(result_in(answer, job), id=run_id, toolchain=worker.toolchain)
        return replace(run, worker=worker.name, platform=worker.platform)

    def supply(self, line: Line, parts: list[Part], lacks: list[Message]) -> None:
        for number, (part, lack) in enumerate(zip(parts, lacks, strict=True)):
            with scratch_folder(self.recipe.home) as scratch:
                for name, path in part.files_for(lack, scratch):
                    line.send_file(f"{number}/{name}", path)
        line.send("supplied")


def result_in(answer: Message, job: CheckRun) -> CheckRun:
    if answer["kind"] == "problem":
        return replace(job, problem=answer["text"])
    run = CheckRun.from_fields(answer["run"])
    if (run.tree, run.command, run.is_suite) != (job.tree, job.command, job.is_suite):
        return replace(job, problem="The worker ran another tree or command than it was given.")
    return run
