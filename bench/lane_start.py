"""From the order to start a lane until its agent's process runs, beside a bare `git worktree add`.

python -m bench.lane_start [--repo PATH]
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from bench.audit_overhead import FILES, git, prepare, worktree_seconds
from lanes.workspace import environment
from lanes.workspace.checkout import Checkout
from lanes.workspace.home import Home
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository
from lanes.workspace.steps import Clerk, Step
from lanes.workspace.supervised import Order, Supervised
from lanes.workspace.untrusted import remove_tree
from lanes.workspace.upstream import Target

ROUNDS = 15
BRANCH = "bench"


def start_seconds(folder: Path, home: Home, name: str) -> float:
    """All that the engine asks of the workspace, with no remote to fetch and no setup command."""
    job = Supervised(home.state / "runs" / name)
    started = time.time()
    recipe = Recipe(home, Repository(folder, folder / ".git"))
    target = Target(recipe.repository, BRANCH)
    target.fetch()
    base = target.newest()
    recipe.repository.keep(name, base)
    lane, cache = Checkout(recipe, home.lanes / name), recipe.cache("coders")
    lane.create(base, f"sentinel/{name}", {BRANCH: base})
    order = Order(
        [Step("agent", ["sh", "-c", "echo running"])],
        lane.work,
        lane.variables(cache, 1, environment.free_port()),
        recipe.policy(lane.root, cache, home.exclusive),
        time_limit=60,
        clerk=Clerk(["true"], {}, home.briefings / name),
    )
    job.start(order, home.doorbell, name)
    if not job.wait().succeeded or job.output("agent") != "running\n":
        raise RuntimeError(f"The agent did not run: {job.output('supervisor')}")
    seconds = job.log("agent").stat().st_mtime - started
    remove_tree(lane.root)
    return seconds


def measure(repo: Path | None = None) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        folder, home = root / "project", Home(root / "home").create()
        base = prepare(folder, repo)
        git(folder, "branch", "--force", BRANCH, base)
        ours, peer = [], []
        for number in range(ROUNDS):
            ours.append(start_seconds(folder, home, f"T-{number}"))
            peer.append(worktree_seconds(folder, base))
    return [{"name": "lane-start", "ours": median(ours), "peer": median(peer)}]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", type=Path, help=f"default: {FILES:,} generated files")
    print(json.dumps(measure(parser.parse_args().repo)))
