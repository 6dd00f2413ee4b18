"""What a file in `supported/` provides. Every part but the name is optional."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from lanes.runners.cases import Case, Counts
from lanes.runners.junit import Entry, Report
from lanes.runners.project import Project


@dataclass(frozen=True)
class Commands:
    setup: str = ""
    test: str = ""


@dataclass(frozen=True)
class Runner:
    name: str

    # Gitignore-style patterns.
    test_paths: tuple[str, ...] = ()
    config_paths: tuple[str, ...] = ()

    # Where several runners fit a project, the one with the most source files is chosen.
    source_suffixes: tuple[str, ...] = ()
    detect: Callable[[Project], Commands | None] | None = None

    # JUnit XML: whether this runner wrote the report, and how it spells an entry.
    wrote: Callable[[Report], bool] | None = None
    read_entry: Callable[[Entry], Case] | None = None
    # The other sources of results. Both return nothing for what another runner wrote.
    read_json: Callable[[Any], list[Case] | None] | None = None
    read_output: Callable[[str], list[Case]] | None = None

    # One tally for each part of the run that the runner sums up separately.
    read_tallies: Callable[[str], list[Counts]] | None = None
    # Whether the runner's way of counting accounts for a total that differs from its cases.
    explains: Callable[[Counts, Sequence[Case]], bool] | None = None
    # For a summary with no counts: whether each thing that it names passed.
    read_verdicts: Callable[[str], dict[str, bool]] | None = None

    # Whether a load error's id stands for a case's id, other than by being its prefix.
    covers: Callable[[str, str], bool] | None = None
    # The definition of a test, given its title and the text of a file with a source suffix.
    find_definitions: Callable[[str, str], list[tuple[int, str]]] | None = None
