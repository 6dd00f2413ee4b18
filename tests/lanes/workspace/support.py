import os
import secrets
import time
from typing import NamedTuple

from lanes.workspace.checkout import Checkout
from lanes.workspace.recipe import Recipe
from lanes.workspace.repository import Repository
from lanes.workspace.steps import Step
from lanes.workspace.supervised import Order, Supervised

PATH = {"PATH": os.environ["PATH"]}
BRANCH = "sentinel/T-1"


class Ran(NamedTuple):
    status: int
    output: str


def make_lane(home, repo, name="T-1", **settings):
    repository = Repository.containing(repo.path)
    base = repository.commit_of("HEAD")
    lane = Checkout(Recipe(home, repository, **settings), home.lanes / name)
    lane.create(base, f"sentinel/{name}", {"main": base})
    return lane


def attempt(lane, script, *, sandboxed=True, readable=()):
    """Run a shell script the way that an agent is run."""
    cache = lane.recipe.cache("coders")
    policy = lane.recipe.policy(lane.root, cache, readable=readable) if sandboxed else None
    job = Supervised(lane.recipe.home.state / "runs" / secrets.token_hex(4))
    steps = [Step.shell("script", script)]
    ended = job.run(Order(steps, lane.work, lane.variables(cache, 1, 4000), policy, 600))
    return Ran(ended.status, job.output("script") + job.output("supervisor"))


def inside(lane, script):
    ran = attempt(lane, f"set -e\n{script}")
    assert ran.status == 0, ran.output
    return ran.output.strip()


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def contents(folder, skip=".git"):
    """Every file beneath a folder, byte for byte."""
    files = (path for path in folder.rglob("*") if skip not in path.relative_to(folder).parts)
    return {path: path.read_bytes() for path in files if path.is_file()}
