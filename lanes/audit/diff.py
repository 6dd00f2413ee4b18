"""The text of a lane's changes, read once for all checks."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lanes.workspace.changes import ABSENT, SUBMODULE, Change, changes_between, run_diff
from lanes.workspace.errors import WorkspaceError
from lanes.workspace.repository import Repository

# As text, since one NUL byte in a comment would make git hide a whole file.
PATCH = ("-r", "-p", "-U0", "-M", "--text", "--full-index")
BLOBS = re.compile(r"^index (\w+)\.\.(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Edit:
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


@dataclass
class Diff:
    repository: Repository
    base: str
    commit: str

    @cached_property
    def changes(self) -> list[Change]:
        return changes_between(self.repository, self.base, self.commit)

    @cached_property
    def base_files(self) -> list[str]:
        return self.repository.files(self.base)

    def edit(self, change: Change) -> Edit:
        # Git shows a file that becomes a link as one removed and one added.
        as_new = ("0" * len(change.blob), change.blob)
        own = self._edits.get((change.old_blob, change.blob))
        return own or (change.old_mode != change.mode and self._edits.get(as_new)) or Edit()

    def before(self, change: Change) -> str:
        return self._texts.get(change.old_blob, "")

    def after(self, change: Change) -> str:
        return self._texts.get(change.blob, "")

    def command(self, paths: Iterable[str] = ()) -> str:
        named = list(dict.fromkeys(paths))
        limit = f" -- {shlex.join(named)}" if 0 < len(named) <= 20 else ""
        return f"git diff --text {self.base[:12]} {self.commit[:12]}{limit}"

    @cached_property
    def _edits(self) -> dict[tuple[str, str], Edit]:
        patch = run_diff(self.repository, "diff-tree", *PATCH, self.base, self.commit).text
        edits = {}
        for section in patch.split("\ndiff --git "):
            header, _, hunks = section.partition("\n@@ ")
            if blobs := BLOBS.search(header):
                edits[blobs[1], blobs[2]] = read_hunks(hunks)
        return edits

    @cached_property
    def _texts(self) -> dict[str, str]:
        ends = [end for c in self.changes for end in ((c.old_mode, c.old_blob), (c.mode, c.blob))]
        blobs = [blob for mode, blob in ends if mode not in (ABSENT, SUBMODULE)]
        return read_blobs(self.repository, blobs)


def read_hunks(hunks: str) -> Edit:
    # The first line is the rest of a hunk's header.
    lines = hunks.split("\n")[1:]
    added, removed = (tuple(line[1:] for line in lines if line[:1] == sign) for sign in "+-")
    return Edit(added, removed)


def read_blobs(repository: Repository, blobs: Iterable[str]) -> dict[str, str]:
    wanted = list(dict.fromkeys(blobs))
    if not wanted:
        return {}
    data = repository.git("cat-file", "--batch", stdin="\n".join(wanted).encode()).data
    texts, start = {}, 0
    for blob in wanted:
        body = data.index(b"\n", start) + 1
        size = data[start:body].split()[-1]
        if not size.isdigit():
            raise WorkspaceError(f"The repository lacks the object {blob[:12]}. Fetch it in full.")
        start = body + int(size) + 1
        texts[blob] = data[body : start - 1].decode("utf-8-sig", "replace")
    return texts
