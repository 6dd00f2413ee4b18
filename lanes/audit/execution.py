"""One command, on one tree, in a clean sandboxed checkout."""

import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Thread

from lanes.audit.reading import read_run
from lanes.audit.reuse.installs import Install, split_setup
from lanes.audit.reuse.packages import PackageCache
from lanes.audit.reuse.worktrees import RecycledCheckout
from lanes.audit.runs import CheckRun, RunStore
from lanes.audit.scratch import LOOK_AGAIN_SECONDS, scratch_folder
from lanes.workspace import environment
from lanes.workspace.checkout import Checkout
from lanes.workspace.recipe import Recipe
from lanes.workspace.steps import Exit, How, Step
from lanes.workspace.supervised import Order, Supervised

CANCELLED = "The check was cancelled."
REUSED = "[Sentinel reused the install of `{}`, as nothing that it read has changed]\n"


@dataclass(frozen=True)
class Execution:
    """The caller holds the slot."""

    recipe: Recipe
    slot: int
    time_limit: float
    cancel: Event

    @property
    def name(self) -> str:
        """A slot's runs all have one path, since installed dependencies hold absolute paths."""
        return f"{self.recipe.key}-{self.slot}"

    @property
    def kept(self) -> Path:
        return self.recipe.home.state / "kept" / self.name

    def run(self, run: CheckRun, commit: str, install_key: str, trusted: bool) -> CheckRun:
        cache = PackageCache(self.recipe.cache(f"checks-{self.slot}"), self.kept / "cache")
        cache.restore()
        files = RunStore(self.recipe.home).files(run.id)
        with scratch_folder(self.recipe.home, self.name) as root:
            checkout = RecycledCheckout(self.recipe, root, self.kept / "files")
            policy = self.recipe.policy(root, cache.live)
            checkout.create(commit, "sentinel-check", {})
            order = Order(
                [], checkout.work, self.variables(checkout, cache), policy, self.time_limit
            )
            install = Install(checkout, run.tree, install_key, self.kept / "cache")
            results = root / "results.xml"
            test = Step.shell("test", with_results_path(run.command, results))
            ended = self.set_up_and_test(files, order, test, install, trusted)
            if self.cancel.is_set():
                return replace(run, problem=CANCELLED)
            if trusted and ended.how == How.EXITED:
                cache.keep()
            run = read_run(run, ended, files, checkout, results)
            if ended.how == How.EXITED:
                checkout.put_away()
            return run

    def variables(self, checkout: Checkout, cache: PackageCache) -> dict[str, str]:
        # Programs under test keep their own state in the XDG cache, so no two runs share that.
        own = {
            "XDG_CACHE_HOME": str(checkout.root / "home/.cache"),
            "POETRY_CACHE_DIR": str(cache.live / "poetry"),
            "COREPACK_HOME": str(cache.live / "corepack"),
        }
        usual = checkout.variables(cache.live, self.slot, environment.free_port())
        return usual | {name: own[name] for name in own.keys() - self.recipe.variables.keys()}

    def set_up_and_test(
        self, files: Supervised, order: Order, test: Step, install: Install, trusted: bool
    ) -> Exit:
        setup = self.recipe.setup
        installer, rest = split_setup(setup)
        files.folder.mkdir(exist_ok=True)
        earlier_output, seconds = "", 0.0
        if installer and install.restore():
            setup, earlier_output = rest, REUSED.format(installer)
        elif installer and trusted:
            install.watch()
            first = Supervised(files.folder / "install")
            ended = self.supervise(first, replace(order, steps=[Step.shell("setup", installer)]))
            setup, earlier_output, seconds = (
                rest,
                first.output("setup"),
                sum(ended.seconds.values()),
            )
            if not ended.succeeded:
                files.log("setup").write_text(earlier_output)
                return ended
            install.keep()
        steps = [Step.shell("setup", setup), test] if setup else [test]
        order = replace(order, steps=steps, time_limit=order.time_limit - seconds)
        ended = self.supervise(files, order)
        if earlier_output:
            files.log("setup").write_text(earlier_output + files.output("setup"))
        return ended._replace(seconds={**ended.seconds, "install": seconds})

    def supervise(self, files: Supervised, order: Order) -> Exit:
        ended = Event()

        def stop_when_cancelled() -> None:
            while not ended.wait(LOOK_AGAIN_SECONDS):
                if self.cancel.is_set():
                    files.stop()

        Thread(target=stop_when_cancelled, daemon=True).start()
        try:
            return files.run(order)
        finally:
            ended.set()


def with_results_path(command: str, results: Path) -> str:
    """`{junit}` may stand bare or in quotes, and the path may hold a space."""

    def quoted(place: re.Match[str]) -> str:
        quote = ""
        for character in re.sub(r"\\.", "", command[: place.start()]):
            if character in "'\"" and quote in ("", character):
                quote = "" if quote else character
        path = shlex.quote(str(results))
        return path if path == str(results) else f"{quote}{path}{quote}"

    return re.sub(r"\{junit\}", quoted, command)
