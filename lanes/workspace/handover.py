"""Taking a lane's work into the user's repository, as a bundle made inside the sandbox."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lanes.workspace import environment
from lanes.workspace.checkout import Checkout
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.landing import checkout_of
from lanes.workspace.repository import SENTINEL_IDENTITY, Repository, authorship
from lanes.workspace.steps import Step
from lanes.workspace.supervised import Order, Supervised
from lanes.workspace.untrusted import UnreadableError, open_plain_file
from lanes.workspace.upstream import FETCH_OPTIONS
from ledger.files import replacing

MAX_BUNDLE_BYTES = 2_000_000_000
SNAPSHOT_REF = "refs/sentinel-snapshot"
# One commit holds it all: its tree is the working files, its first parent is the lane's head, and
# its other parents are the lane's other branches and stashes.
SNAPSHOT = f"""
set -e
git() {{ command git -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }}
rm -rf "$2" "$2.lock" "$2.index" "$2.index.lock" "$3/{SNAPSHOT_REF}.lock"
git rev-parse --git-dir >/dev/null || export GIT_DIR="$3/worktrees/work"
export GIT_WORK_TREE="$PWD"
cp -p "$(git rev-parse --git-path index)" "$2.index" || true
export GIT_INDEX_FILE="$2.index"
head=$(git rev-parse --quiet --verify 'HEAD^{{commit}}') || head=$1
git ls-files >/dev/null || {{ rm "$2.index"; git read-tree "$head"; }}
git add --all --ignore-errors || true
parents=$(
    {{ git for-each-ref --format='%(objectname)' refs/heads; git stash list --format=%H; }} |
    git cat-file --batch-check='-p %(objectname)' | grep '^-p' || true
)
tree=$(git write-tree)
commit=$(git commit-tree -m "Everything that the lane held" -p "$head" $parents "$tree")
git update-ref {SNAPSHOT_REF} "$commit"
git bundle create --quiet "$2" {SNAPSHOT_REF} "^$1"
"""


@dataclass(frozen=True)
class Handover:
    head: str
    snapshot: str
    has_uncommitted_work: bool


def take_work(checkout: Checkout, owner: str, base: str) -> Handover:
    """Everything in the lane, committed or not, ends up under `refs/sentinel/<owner>/`."""
    recipe, made_inside = checkout.recipe, checkout.root / "lane.bundle"
    repository = recipe.repository
    with tempfile.TemporaryDirectory(dir=recipe.home.state) as folder:
        job = Supervised(Path(folder))
        step = Step(
            "snapshot",
            ["sh", "-c", SNAPSHOT, "sh", base, *map(str, (made_inside, checkout.git_folder))],
        )
        variables = environment.inherited() | authorship(*SENTINEL_IDENTITY)
        variables |= {"HOME": str(checkout.root / "home"), "TMPDIR": str(checkout.root / "tmp")}
        variables["GIT_CEILING_DIRECTORIES"] = str(checkout.root)
        order = Order([step], checkout.work, variables, recipe.policy(checkout.root), 600)
        if not job.run(order).succeeded:
            cause = job.output("snapshot").strip()[-1000:]
            raise WorkspaceError(f"The lane's repository cannot be read: {cause}")
        bundle = Path(folder, "lane.bundle")
        try:
            copy_out(made_inside, bundle)
        except UnreadableError as error:
            raise WorkspaceError(f"The bundle of the lane's work {error}.") from error
        snapshot = repository.git("bundle", "list-heads", bundle, SNAPSHOT_REF).text.split(" ")[0]
        if not snapshot:
            raise WorkspaceError("The bundle of the lane's work holds no snapshot.")
        kept = f"refs/sentinel/{owner}/{snapshot}"
        repository.git("fetch", *FETCH_OPTIONS, bundle, f"{SNAPSHOT_REF}:{kept}")
    take_large_files(checkout)
    names = (f"{snapshot}{suffix}" for suffix in ("^1", "^1^{tree}", "^{tree}"))
    head, committed, held = repository.git("rev-parse", *names).text.split()
    return Handover(head, snapshot, committed != held)


def copy_out(source: Path, destination: Path) -> None:
    with open_plain_file(source, MAX_BUNDLE_BYTES) as original, destination.open("wb") as copy:
        shutil.copyfileobj(original, copy)


def take_large_files(checkout: Checkout) -> None:
    """Git LFS keeps contents outside the objects, each named by its hash."""
    store = checkout.recipe.repository.git_folder / "lfs" / "objects"
    for source in (checkout.git_folder / "lfs" / "objects").glob("??/??/" + "[0-9a-f]" * 64):
        destination = store / source.name[:2] / source.name[2:4] / source.name
        if destination.exists():
            continue
        with suppress(UnreadableError), open_plain_file(source, MAX_BUNDLE_BYTES) as content:
            if hashlib.file_digest(content, "sha256").hexdigest() != source.name:
                continue
            destination.parent.mkdir(parents=True, exist_ok=True)
            content.seek(0)
            with replacing(destination) as file:
                shutil.copyfileobj(content, file)


def publish(repository: Repository, owner: str, branch: str, head: str) -> None:
    """Point the lane's branch at its head, unless the user has that branch checked out."""
    ref = f"refs/heads/{branch}"
    repository.keep(owner, head)
    if checkout_of(repository, branch):
        return
    if previous := repository.resolve(ref):
        repository.keep(owner, previous)
    repository.git("update-ref", ref, head, previous or "")


def catch_up(branches: dict[str, str], lane_branch_tip: str | None) -> Step:
    """Show a returning lane where the target is now, and commits that the user added to it."""
    lines = [
        f'git update-ref "refs/heads/${n}" {tip}' for n, tip in enumerate(branches.values(), 1)
    ]
    if lane_branch_tip:
        lines.append(f"git merge --quiet --no-edit {lane_branch_tip} || true")
    return Step("catch-up", ["sh", "-c", "\n".join(lines), "sh", *branches])
