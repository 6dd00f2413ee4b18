"""A small, a medium and a large change, each as two commits in a repository of its own."""

import random
import subprocess
import sysconfig
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

from lanes.workspace.changes import changes_between
from lanes.workspace.repository import Repository

# Files and changed lines, and the range of sphinx-doc/sphinx that has them.
SIZES = {
    "small": (5, 139, "c384ab96c..b9641ae82"),
    "medium": (56, 2072, "42aa5114b..8923f0867"),
    "large": (525, 26525, "3cfccf3f1..1b607502d"),
}


class Sample(NamedTuple):
    folder: Path
    base: str
    head: str


def make_sample(folder: Path, size: str, source: Path | None) -> Sample:
    """Without any history, which only makes a peer's work lighter."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    repository = Repository.containing(folder)
    files, lines, known = SIZES[size]
    if source:
        origin = Repository.containing(source)
        (repository.objects / "info/alternates").write_text(f"{origin.objects}\n")
        trees = [origin.tree_of(commit) for commit in real_range(origin, files, known)]
    else:
        trees = generated_trees(repository, files, lines)
    base = repository.make_commit(trees[0], [], "Base")
    head = repository.make_commit(trees[1], [base], "Change")
    repository.git("update-ref", "refs/heads/main", base)
    repository.git("update-ref", "refs/heads/change", head)
    repository.git("repack", "-adq")
    return Sample(folder, base, head)


def real_range(origin: Repository, files: int, known: str) -> list[str]:
    """The known range, or else the fewest recent commits that change so many files."""
    if all(map(origin.resolve, known.split(".."))):
        return known.split("..")
    head, *earlier = origin.git("rev-list", "--first-parent", "-n2000", "HEAD").text.split()
    at = bisect_left(earlier, files, key=lambda base: len(changes_between(origin, base, head)))
    return [earlier[min(at, len(earlier) - 1)], head]


def generated_trees(repository: Repository, files: int, lines: int) -> list[str]:
    """Modules of Python's own library, with seeded edits."""
    chance = random.Random(files)
    library = Path(sysconfig.get_path("stdlib"))
    found = sorted([*library.glob("*.py"), *library.glob("[a-s]*/*.py")])
    modules = [path for path in found if 4000 < path.stat().st_size < 60_000]
    texts = [path.read_bytes().splitlines(True) for path in chance.choices(modules, k=files)]
    trees = []
    for edits in (0, lines // files // 6):
        for number, text in enumerate(texts):
            for at in chance.sample(range(len(text) - 3), edits):
                text[at : at + 3] = [line.rstrip() + b"  # seen\n" for line in text[at : at + 3]]
            path = repository.path / f"part{number % 12}" / f"module{number}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(b"".join(text))
        repository.git("add", "--all")
        trees.append(repository.git("write-tree").text)
    return trees
