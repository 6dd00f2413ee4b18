"""Where an action runs: a checkout in which the target branch is the approved commit.

So `git push origin main` sends that commit, however far the real branch has moved since.
"""

import os
from pathlib import Path

from lanes.models import Release
from lanes.workspace import environment
from lanes.workspace.checkout import Checkout
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import run_git
from lanes.workspace.supervised import Order
from lanes.workspace.untrusted import remove_tree

# Set for lanes, which have no signing key and no remote.
LANE_SETTINGS = ("commit.gpgsign", "tag.gpgsign", "lfs.url")
# No lane or check has this one.
SLOT = 0


def checkout_of(release: Release) -> Checkout:
    return Checkout(release.project.recipe, release.root)


def prepare(release: Release) -> None:
    checkout = checkout_of(release)
    if release.attempts.exists():
        if not checkout.work.exists():
            raise WorkspaceError("Its checkout is gone. Propose it again.")
        return
    remove_tree(release.root)
    checkout.create(release.commit, release.project.target_branch, {})
    if not release.is_sandboxed:
        lend_git_settings(checkout)


def lend_git_settings(checkout: Checkout) -> None:
    """The user's remotes, credential helpers, signing key, hooks and large files."""
    repository = checkout.recipe.repository
    settings = {
        "core.hooksPath": repository.git_folder / "hooks",
        "include.path": repository.git_folder / "config",
    }
    relative = {
        f"url.{(repository.path / url).resolve()}.insteadOf": Path(url)
        for url in repository.settings(r"^remote\..*\.(push)?url$").values()
        if url.startswith(("./", "../"))
    }
    if (large_files := repository.git_folder / "lfs").is_dir():
        (checkout.git_folder / "lfs").symlink_to(large_files)
    config = ("config", "--file", checkout.git_folder / "config")
    for name in LANE_SETTINGS:
        run_git(checkout.root, *config, "--unset-all", name)
    for name, value in (settings | relative).items():
        run_git(checkout.root, *config, name, value)


def bring_back_refs(release: Release) -> None:
    """New tags, and what a push learned of the remote. Nothing of the user's is overwritten."""
    refspecs = ("refs/tags/*:refs/tags/*", "refs/remotes/*:refs/remotes/*")
    options = ("--quiet", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
    source = checkout_of(release).git_folder
    release.project.repository.git("fetch", *options, source, *refspecs, check=False)


def keys_of(release: Release) -> dict[str, str]:
    names = release.keys.split()
    if missing := [name for name in names if not os.environ.get(name)]:
        raise WorkspaceError(f"Sentinel was started without {', '.join(missing)}.")
    return {name: os.environ[name] for name in names}


def order_for(release: Release) -> Order:
    """Without its step. Only merged code is ever run outside the sandbox."""
    checkout, seconds = checkout_of(release), release.minutes * 60
    recipe = checkout.recipe
    own = {"SENTINEL_COMMIT": release.commit, "SENTINEL_PROJECT": str(recipe.repository.path)}
    if not release.is_sandboxed:
        variables = {**os.environ, "GIT_TERMINAL_PROMPT": "0", **own}
        # Sentinel's own, which would point a project's manage.py at the wrong database.
        variables.pop("DJANGO_SETTINGS_MODULE", None)
        return Order([], checkout.work, variables, None, seconds)
    # Of its own, so that a lane cannot doctor the tools that are handed a key.
    cache = release.root / "cache"
    cache.mkdir(exist_ok=True)
    variables = checkout.variables(cache, SLOT, environment.free_port()) | keys_of(release) | own
    return Order([], checkout.work, variables, recipe.policy(release.root), seconds)
