"""The files of a change, in the order in which they are read."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from lanes.diffs.generated import generated_paths
from lanes.diffs.objects import sizes_and_attributes
from lanes.workspace.changes import ABSENT, LINK, SUBMODULE, Change, changes_between
from lanes.workspace.repository import Repository

MODES = {"100644": "file", "100755": "executable", LINK: "symbolic link", SUBMODULE: "submodule"}
IMAGE_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    ".jpg": "image/jpeg",
    ".ico": "image/x-icon",
    ".svg": "image/svg+xml",
}


@dataclass(frozen=True, slots=True)
class File(Change):
    number: int
    old_size: int
    size: int
    is_generated: bool

    @property
    def contents(self) -> tuple[str, str]:
        """The old and the new blob. Empty for a side that has none."""
        return content_of(self.old_mode, self.old_blob), content_of(self.mode, self.blob)

    @property
    def version(self) -> str:
        return f"{self.mode} {self.old_blob if self.mode == ABSENT else self.blob}"

    @property
    def changed_lines(self) -> int:
        return (self.added or 0) + (self.removed or 0)

    @property
    def image_type(self) -> str:
        return IMAGE_TYPES.get(PurePosixPath(self.path).suffix.lower(), "")

    @property
    def is_image(self) -> bool:
        """Not so for a link or an LFS pointer that has an image's name."""
        return bool(self.image_type) and (self.added is None or "svg" in self.image_type)

    @property
    def mode_remark(self) -> str:
        old, new = MODES.get(self.old_mode), MODES.get(self.mode)
        if old and new and old != new:
            return f"{old} → {new}"
        usual = ("file", "executable") if old == new else ("file",)
        return "" if (new or old) in usual else new or old or ""


def content_of(mode: str, blob: str) -> str:
    return "" if mode in (ABSENT, SUBMODULE) else blob


def folders_first(change: Change) -> list[tuple[bool, str, str]]:
    *folders, name = change.path.split("/")
    return [*((False, part.casefold(), part) for part in folders), (True, name.casefold(), name)]


def list_files(repository: Repository, old: str, new: str, rules_from: str) -> list[File]:
    changes = sorted(changes_between(repository, old, new), key=folders_first)
    sides = [(content_of(c.old_mode, c.old_blob), content_of(c.mode, c.blob)) for c in changes]
    blobs = (blob for pair in sides for blob in pair if blob)
    sizes, attributes = sizes_and_attributes(repository, blobs, rules_from)
    sizes[""] = 0
    generated = generated_paths(attributes, changes)
    return [
        File(
            *(c.path, c.old_path, c.old_mode, c.mode, c.old_blob, c.blob, c.added, c.removed),
            *(number, sizes[before], sizes[after], c.path in generated),
        )
        for number, (c, (before, after)) in enumerate(zip(changes, sides, strict=True))
    ]
