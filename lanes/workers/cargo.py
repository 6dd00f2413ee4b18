"""The server's side of sending a repository: what a job needs, and of that what a worker lacks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lanes.workers.seals import Message
from lanes.workspace.repository import IDENTITY_SETTINGS, Repository
from lanes.workspace.submodules import pinned_submodules, users_copy

SENT_SETTINGS = rf"{IDENTITY_SETTINGS}|^core\.(autocrlf|eol)$"


@dataclass(frozen=True)
class Part:
    """The project's repository or a submodule's, and the commits that will be checked out."""

    path: str
    repository: Repository
    commits: Sequence[str]

    def describe(self) -> Message:
        repository, shallow = self.repository, self.repository.git_folder / "shallow"
        tags = repository.git("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        return {
            "path": self.path,
            "commits": self.commits,
            "tags": tags.text.splitlines(),
            "shallow": shallow.read_text() if shallow.exists() else "",
            "settings": repository.settings(SENT_SETTINGS),
            "large_files": sorted(self.large_files()),
        }

    def large_files(self) -> set[str]:
        if not (self.repository.git_folder / "lfs/objects").exists():
            return set()
        listings = [self.repository.git("lfs", "ls-files", "-l", c).text for c in self.commits]
        ids = {line.split()[0] for listing in listings for line in listing.splitlines()}
        names = {f"lfs/objects/{id_[:2]}/{id_[2:4]}/{id_}" for id_ in ids}
        return {name for name in names if (self.repository.git_folder / name).exists()}

    def files_for(self, lack: Message, scratch: Path) -> Iterator[tuple[str, Path]]:
        """Each with its name in a git folder."""
        for name in self.large_files() & set(lack["large_files"]) if lack["large_files"] else ():
            yield name, self.repository.git_folder / name
        if not lack["objects"]:
            return
        shared = present(self.repository, lack["has"])
        revisions = "".join(f"{r}\n" for r in [*lack["objects"], *(f"^{c}" for c in shared)])
        self.repository.writing_to(scratch).git(
            "pack-objects", "--revs", "--quiet", scratch / "pack", stdin=revisions.encode()
        )
        for path in [*scratch.glob("*.pack"), *scratch.glob("*.idx")]:
            yield f"objects/pack/{path.name}", path


def parts_of(repository: Repository, commits: Iterable[str], path: str = ".") -> list[Part]:
    """As in a checkout here, the submodules are those that the user has checked out."""
    part = Part(path, repository, list(dict.fromkeys(commits)))
    pins: dict[str, list[str]] = {}
    for commit in part.commits:
        for name, pinned in pinned_submodules(repository, commit):
            pins.setdefault(name, []).append(pinned)
    parts = [part]
    for name, pinned_commits in pins.items():
        submodule = users_copy(repository, name, pinned_commits)
        parts += parts_of(submodule, pinned_commits, f"{path}/{name}")
    return parts


def present(repository: Repository, ids: Iterable[str]) -> set[str]:
    asked = "".join(f"{id_}\n" for id_ in ids).encode()
    found = repository.git("cat-file", "--batch-check=%(objectname)", stdin=asked)
    return {line for line in found.text.splitlines() if not line.endswith(" missing")}
