"""A worker doing one job: fetch what it lacks, run the server's own job function, and answer."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from lanes.audit.job import Checker, Merged
from lanes.audit.runs import LOGS, RunStore
from lanes.audit.scratch import free_slot, scratch_folder, sweep_scratch_folders
from lanes.workers.line import Line, LineDeadError
from lanes.workers.mirror import Mirror, mirrors_of
from lanes.workers.orders import recipe_from
from lanes.workers.seals import Message
from lanes.workspace.home import Home
from lanes.workspace.untrusted import remove_tree


class Workshop:
    def __init__(self, home: Home, slots: int, may_run_unsandboxed: bool) -> None:
        self.home, self.slots, self.may_run_unsandboxed = home, slots, may_run_unsandboxed
        self.desks = home.state / "desks"
        self.users: Counter[str] = Counter()
        self.counting = Lock()
        # A killed worker leaves copied files in both.
        remove_tree(self.desks)
        sweep_scratch_folders(home)

    def do(self, order: Message, line: Line) -> None:
        project = order["project"]
        with self.turn("worker", self.slots, line), self.desk(project) as desk:
            mirrors = mirrors_of(order["parts"], self.home.caches / "mirrors" / project, desk)
            with self.turn(f"mirror-{project}", 1, line):
                self.fetch(mirrors, line)
                repository, seal = mirrors[0].repository, line.broker.seal
                recipe = recipe_from(order, seal, self.home, repository, self.may_run_unsandboxed)
            merged = order["merged"] and Merged(*order["merged"])
            checker = Checker(recipe, order["slots"], order["time_limit"], line.dead, merged)
            # Whether an earlier result will do is the server's to say.
            run = checker.once(order["commit"], order["command"], order["is_suite"])
        files = RunStore(self.home).files(run.id)
        try:
            # A machine that is going down kills the run too, which says nothing about the tree.
            was_killed = files.started("supervisor") and not files.record.exists()
            if was_killed or not line.is_alive:
                raise LineDeadError(line.why)
            for step in filter(files.started, LOGS):
                line.send_file(files.log(step).name, files.log(step))
            line.send("result", run=run.as_fields())
        finally:
            remove_tree(files.folder)

    def fetch(self, mirrors: list[Mirror], line: Line) -> None:
        for mirror in mirrors:
            mirror.open()
        lacks = [mirror.lack() for mirror in mirrors]
        with scratch_folder(self.home) as delivery:
            if any(lack["objects"] or lack["large_files"] for lack in lacks):
                line.send("lack", parts=lacks)
                line.receive(delivery)
            for number, mirror in enumerate(mirrors):
                mirror.take(delivery / str(number))

    @contextmanager
    def turn(self, name: str, at_once: int, line: Line) -> Iterator[None]:
        with free_slot(self.home.state / "slots" / name, at_once, line.dead) as slot:
            if slot is None:
                raise LineDeadError(line.why)
            yield

    @contextmanager
    def desk(self, project: str) -> Iterator[Path]:
        """It stands for the user's checkout, and so holds secrets. The last job removes it."""
        with self.counting:
            self.users[project] += 1
        try:
            yield self.desks / project
        finally:
            with self.counting:
                self.users[project] -= 1
                if not self.users[project]:
                    remove_tree(self.desks / project)
