"""Blobs and the edits between them, many to a git call. No lane's path is ever handed to git."""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.git import run_git
from lanes.workspace.repository import Repository

FILE_START = re.compile(rb"^diff --git a/old/(\d+) ", re.MULTILINE)
HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
SIDES = ("old", "new")
DIFF = ["diff", "--no-index", "-U0", "--text", "--no-renames"]
# With no repository, settings or attributes, the edits depend on the bytes alone.
UNCONFIGURED = {
    **dict.fromkeys(("GIT_DIR", "GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME"), os.devnull),
    **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM"), "1"),
}


class Edit(NamedTuple):
    """These old lines became these new ones. Lines count from zero."""

    old: range
    new: range


def size_in(header: bytes) -> int:
    name, *_, size = header.decode().split()
    if not size.isdigit():
        raise WorkspaceError(f"The repository no longer holds the object {name[:7]}.")
    return int(size)


def sizes_and_attributes(
    repository: Repository, blobs: Iterable[str], commit: str
) -> tuple[dict[str, int], bytes]:
    """Each blob's size and the commit's .gitattributes, together since git is slow to start."""
    names = list(set(blobs))
    asked = "".join(f"info {name}\n" for name in names) + f"contents {commit}:.gitattributes\n"
    found = repository.git("cat-file", "--batch-command", "--buffer", stdin=asked.encode())
    *sizes, header, content = found.data.split(b"\n", len(names) + 1)
    attributes = content if b" blob " in header else b""
    return dict(zip(names, map(size_in, sizes), strict=True)), attributes


def read_blobs(repository: Repository, blobs: Iterable[str]) -> dict[str, bytes]:
    if not (names := list(set(blobs))):
        return {}
    found = repository.git("cat-file", "--batch", "--buffer", stdin="\n".join(names).encode())
    stream = BytesIO(found.data)
    return {name: stream.read(size_in(stream.readline()) + 1)[:-1] for name in names}


def edits_between(
    pairs: Sequence[tuple[bytes, bytes]], ignore_whitespace: bool
) -> list[list[Edit]]:
    """Git compares two throwaway folders, in which each pair is named by its number."""
    if not pairs:
        return []
    options = [*DIFF, *(["-w"] if ignore_whitespace else [])]
    try:
        with tempfile.TemporaryDirectory() as folder:
            write_sides(Path(folder), pairs)
            found = run_git(Path(folder), *options, *SIDES, env=UNCONFIGURED, check=False)
    except OSError as error:
        raise WorkspaceError(f"The files cannot be compared: {error}") from error
    # A status of 1 is also how git says that they differ.
    if found.status not in (0, 1) or (found.status and found.complaint and not found.data):
        raise WorkspaceError(f"git diff failed: {found.complaint}")
    _, *parts = FILE_START.split(found.data)
    patches = {int(number): patch for number, patch in zip(parts[::2], parts[1::2], strict=True)}
    return [edits_in(patches.get(number, b"")) for number in range(len(pairs))]


def write_sides(folder: Path, pairs: Sequence[tuple[bytes, bytes]]) -> None:
    for side, name in enumerate(SIDES):
        (folder / name).mkdir()
        for number, pair in enumerate(pairs):
            (folder / name / str(number)).write_bytes(pair[side])


def edits_in(patch: bytes) -> list[Edit]:
    return [Edit(span(*hunk[:2]), span(*hunk[2:])) for hunk in HUNK.findall(patch)]


def span(first: bytes, count: bytes) -> range:
    length = int(count or 1)
    # An empty span is given by the line before it.
    start = int(first) - bool(length)
    return range(start, start + length)
