"""The commands with which a person repeats a check run in their own repository."""

import shlex

from lanes.workspace.recipe import Recipe


def run_by_hand(recipe: Recipe, commit: str, command: str, then: str = "") -> str:
    """It works in a folder of its own. `then` turns the commit into the tree that was tested."""
    steps = [
        'export SENTINEL_PROJECT="$PWD"',
        'cd "$(mktemp -d)"',
        'git clone -qsn "$SENTINEL_PROJECT" .',
        f"git checkout -q {commit[:12]}",
        then,
        *(f'cp "$SENTINEL_PROJECT"/{name} {name}' for name in map(shlex.quote, recipe.copied)),
        *(f"sh -c {shlex.quote(setup)}" for setup in [recipe.setup] if setup),
        command.replace("{junit}", "results.xml"),
    ]
    return f"({' && '.join(filter(None, steps))})"
