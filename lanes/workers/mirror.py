"""A worker's copy of one repository. Objects only ever arrive with all that they refer to."""

from dataclasses import dataclass
from pathlib import Path

from lanes.audit.job import digest
from lanes.workers.cargo import present
from lanes.workers.seals import Message
from lanes.workspace.checkout import config_entry, init_options
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import run_git
from lanes.workspace.repository import Repository
from ledger.files import replacing

REMEMBERED_COMMITS, MOST_PACKS = 200, 50


@dataclass(frozen=True)
class Mirror:
    repository: Repository
    # As `Part.describe` gave it.
    part: Message

    @property
    def git_folder(self) -> Path:
        return self.repository.git_folder

    def open(self) -> None:
        git_folder, work = self.git_folder, self.repository.path
        if not (git_folder / "received").exists():
            git_folder.mkdir(parents=True, exist_ok=True)
            run_git(git_folder, "init", "--bare", *init_options(self.part["commits"][0]))
            run_git(git_folder, "config", "core.bare", "false")
            run_git(git_folder, "config", "include.path", "settings")
            (git_folder / "received").touch()
        settings = "".join(config_entry(*setting) for setting in self.part["settings"].items())
        put(git_folder / "settings", settings.encode())
        if self.part["shallow"]:
            put(git_folder / "shallow", self.part["shallow"].encode())
        put(work / ".git", b"gitdir: " + bytes(git_folder) + b"\n")
        if self.part["large_files"] and not self.repository.settings(r"^filter\.lfs\."):
            raise WorkspaceError("The project uses Git LFS. Run `git lfs install` on the worker.")

    def lack(self) -> Message:
        wanted = {*self.part["commits"], *(tag.split()[0] for tag in self.part["tags"])}
        held = present(self.repository, wanted)
        large = [name for name in self.part["large_files"] if not (self.git_folder / name).exists()]
        has = [*held, *self.received()]
        return {"objects": sorted(wanted - held), "has": has, "large_files": large}

    def received(self) -> list[str]:
        return (self.git_folder / "received").read_text().split()

    def take(self, delivery: Path) -> None:
        # Git sees a pack once it has its index, so that goes last.
        for path in sorted(delivery.rglob("*"), key=lambda path: path.suffix == ".idx"):
            if path.is_file():
                place = self.git_folder / path.relative_to(delivery)
                place.parent.mkdir(parents=True, exist_ok=True)
                path.replace(place)
        put(self.git_folder / "packed-refs", "".join(f"{t}\n" for t in self.part["tags"]).encode())
        recent = list(dict.fromkeys([*self.part["commits"], *self.received()]))
        put(self.git_folder / "received", "\n".join(recent[:REMEMBERED_COMMITS]).encode())
        if len(list(self.git_folder.glob("objects/pack/*.idx"))) > MOST_PACKS:
            # This kind of repack keeps objects that no ref leads to.
            self.repository.git("repack", "--geometric=2", "-d", "-q", check=False)


def mirrors_of(parts: list[Message], store: Path, work: Path) -> list[Mirror]:
    """A clone that is deepened gets a new mirror, since the old one lacks the added history."""
    top = store / f"{digest(parts[0]['shallow'])[:12]}.git"
    # The sandbox may read the objects of whatever lies under `modules`.
    inner = [top / "modules" / digest([part["path"], part["shallow"]])[:12] for part in parts[1:]]
    return [
        Mirror(Repository(work / part["path"], git_folder), part)
        for part, git_folder in zip(parts, [top, *inner], strict=True)
    ]


def put(path: Path, content: bytes) -> None:
    """At one stroke, since another job may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
