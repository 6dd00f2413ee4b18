"""Two versions of a project, compared. The way into this package."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path

from lanes.diffs.bodies import LARGEST_FILE, Body, Options, render_bodies
from lanes.diffs.cache import Cache
from lanes.diffs.files import File, list_files
from lanes.diffs.objects import read_blobs
from lanes.diffs.sides import Side, both_sides
from lanes.workspace.repository import Repository

BYTES_PER_BATCH = 16_000_000
WARMED_FILES = 600
WARMED_LINES = 30_000


class Comparison:
    def __init__(
        self, repository: Repository, old: str, new: str, cache_folder: Path, target: str = ""
    ) -> None:
        """Each is a full object name. `target` says which files are generated, if not `old`."""
        self.repository, self.cache = repository, Cache(cache_folder)
        self.ends = (old, new, target or old)

    @cached_property
    def files(self) -> list[File]:
        if (known := self.cache.get(self.ends)) is not None:
            return [File(*values) for values in known]
        files = list_files(self.repository, *self.ends)
        names = [field.name for field in fields(File)]
        self.cache.put(self.ends, [[getattr(file, name) for name in names] for file in files])
        return files

    def bodies(self, files: Sequence[File], options: Options) -> list[Body]:
        found = {file: self.cache.get(body_key(file, options)) for file in files}
        for batch in batches([file for file in files if found[file] is None]):
            rendered = render_bodies(self.repository, batch, options)
            for file, body in zip(batch, rendered, strict=True):
                self.cache.put(body_key(file, options), body)
                found[file] = body
        return [Body(*found[file]) for file in files]

    def content(self, blob: str) -> bytes:
        return read_blobs(self.repository, [blob])[blob]

    def sides(self, file: File) -> tuple[Side, Side]:
        blobs = read_blobs(self.repository, filter(None, file.contents))
        before, after = (blobs.get(blob, b"") for blob in file.contents)
        return both_sides(file.old_path, before, file.path, after)


def body_key(file: File, options: Options) -> object:
    """No commit is part of it, so a resubmission renders only the files that it changed."""
    before, after = (file.old_path, file.old_mode, file.old_blob), (file.path, file.version)
    return before, after, file.is_generated, options


def batches(files: Sequence[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += min(file.old_size + file.size, 2 * LARGEST_FILE)
        if size > BYTES_PER_BATCH or file is files[-1]:
            yield batch
            batch, size = [], 0


def leading(files: Sequence[File], most_files: int, most_lines: int) -> Sequence[File]:
    """The first files, up to and including the one that reaches a limit."""
    lines = 0
    for count, file in enumerate(files, 1):
        lines += file.changed_lines
        if count >= most_files or lines >= most_lines:
            return files[:count]
    return files


def warm(repository: Repository, base: str, commit: str, cache_folder: Path) -> None:
    """Render ahead of time what the person will open first."""
    comparison = Comparison(repository, base, commit, cache_folder)
    comparison.bodies(leading(comparison.files, WARMED_FILES, WARMED_LINES), Options())
    comparison.cache.trim()
