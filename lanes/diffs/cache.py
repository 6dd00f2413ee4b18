"""Rendered diffs on disk. Keys name git objects, so an entry is never out of date."""

import hashlib
import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pygments

from ledger.files import replacing

MOST_BYTES = 256 * 1024 * 1024
BLOCK = 4096
written_since_trim: dict[Path, int] = {}


@cache
def renderer_version() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    return f"{pygments.__version__} {digest.hexdigest()}"


class Cache:
    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self.folder, self.most_bytes = folder, most_bytes

    def path(self, key: object) -> Path:
        return self.folder / hashlib.sha256(ascii((renderer_version(), key)).encode()).hexdigest()

    def get(self, key: object) -> Any:
        path = self.path(key)
        try:
            os.utime(path)
            return json.loads(path.read_bytes())
        except OSError, ValueError:
            return None

    def put(self, key: object, value: object) -> None:
        data = json.dumps(value).encode()
        # A full disk makes diffs slower to open, and no more than that.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.path(key)) as file:
                file.write(data)
        written_since_trim[self.folder] = written_since_trim.get(self.folder, 0) + len(data) + BLOCK
        if written_since_trim[self.folder] > self.most_bytes // 16:
            self.trim()

    def trim(self) -> None:
        """Drop the entries that have gone unread the longest, until the rest fit."""
        written_since_trim[self.folder] = 0
        entries = []
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, status.st_size + BLOCK, path))
        total = 0
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > self.most_bytes:
                path.unlink(missing_ok=True)
