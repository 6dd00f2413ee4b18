"""A read-only view of the user's checkout, for detection."""

import json
import tomllib
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

_READ_LIMIT = 4_000_000


class Project:
    """Only tracked files count, since a fresh checkout has no others."""

    def __init__(self, root: Path, tracked: Sequence[str]) -> None:
        self.root = root
        self.tracked = frozenset(tracked)

    def has(self, *paths: str) -> bool:
        return not self.tracked.isdisjoint(paths)

    def named(self, *patterns: str) -> list[str]:
        """The paths, at any depth, whose last part matches a pattern."""
        return sorted(
            path
            for path in self.tracked
            if any(fnmatchcase(path.rpartition("/")[2], pattern) for pattern in patterns)
        )

    def text(self, path: str) -> str:
        if path not in self.tracked or not (self.root / path).is_file():
            return ""
        try:
            with (self.root / path).open(encoding="utf-8-sig", errors="replace") as file:
                return file.read(_READ_LIMIT)
        except OSError:
            return ""

    def manifest(self, path: str) -> dict[str, Any]:
        """A TOML or JSON file. A broken one reads as empty: its own tool explains it better."""
        parse = tomllib.loads if path.endswith(".toml") else json.loads
        try:
            return table(parse(self.text(path)))
        except ValueError, RecursionError:
            return {}


def table(document: Any, *keys: str) -> dict[str, Any]:
    """The table under those keys; empty if anything else is there."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}
