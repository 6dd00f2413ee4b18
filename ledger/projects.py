"""What the ledger asks about projects. It cannot import them, so a setting names who answers."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from django.conf import settings


class Projects(Protocol):
    def names(self) -> dict[int, str]: ...

    def read_patterns(self, text: str) -> list[str]:
        """Paths and globs, read as TOUCH is. Raises Refusal."""

    def unmatched(self, project_id: int | None, patterns: Sequence[str]) -> list[str]:
        """The patterns that match no file on the project's target, or on any project's."""

    def files_named(self, project_id: int, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        """The path and content of each file on the target that has one of these names."""

    def merge_notes(self, project_id: int) -> str:
        """The git notes of the project's merges, one after another. Raises Refusal."""


def projects() -> Projects:
    return cast(Projects, import_module(settings.LEDGER_PROJECTS))
